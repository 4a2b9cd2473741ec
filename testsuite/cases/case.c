#include "case.h"

#include "expected.h"

#include <glob.h>
#include <libgen.h>
#include <libiberty/hashtab.h>
#include <stdio.h>
#include <string.h>

#define CHECKED_RUNTIME "$BUILD/testsuite/libprofplug-checked.so"

/* Each word alone, then each setting with words whose events have paths to check. */
static const char *const every_word[] = {
    "fd",
    "lock",
    "lock:contended",
    "mem",
    "mem:sample=4K",
    "mem:lost",
    "cpu",
    "wall",
    "slow",
    "track",
    "calls",
    "time",
    "trace",
    "light",
    "on",
    "all",
    "paused",
    "paused,all,trace",
    "control,all",
    "throttle,on",
    "trace,on,mem",
    "trace:nocalls,on",
    "control,throttle,trace,all",
};

struct criterion_test_params cases_in(const char *folder) {
    static struct case_name *names;
    glob_t found = {0};
    const char *chosen = getenv("CASES") ? getenv("CASES") : "*";
    glob(formatted("%s/testsuite/cases/%s%s/expect.json", getenv("SOURCE"), folder, chosen),
         GLOB_BRACE, NULL, &found);
    if (!found.gl_pathc)
        abort();
    names = cr_calloc(found.gl_pathc, sizeof *names);
    for (size_t i = 0; i < found.gl_pathc; i++)
        snprintf(names[i].text, sizeof names[i].text, "%s%s", folder,
                 basename(dirname(found.gl_pathv[i])));
    return cr_make_param_array(struct case_name, names, found.gl_pathc);
}

struct criterion_test_params all_cases(void) {
    return cases_in("");
}

static void build_case(const char *folder, const char *name, const char *flags,
                       const char *plugin) {
    expect_outcome(run("mkdir %s && cd %s && sh $SOURCE/testsuite/cases/build.sh %s '%s' '%s'",
                       folder, folder, name, flags, plugin),
                   SILENT_SUCCESS);
}

static void expect_behaviour(const char *label, struct outcome got, struct outcome plain) {
    check_outcome((struct expectation){__FILE__, __LINE__, label}, got, plain);
}

static void skip_if_unfit(const char *name, const char *flags, yajl_val wanted) {
    bool has_tail_calls = !strstr(flags, "-O0") && !strstr(flags, "-fno-optimize-sibling-calls");
    if (!has_tail_calls && value_at(wanted, "needs_tail_calls"))
        cr_skip_test("%s overflows its stack without tail calls, plugin or not", name);
    if (!strstr(flags, "-O2") && value_at(wanted, "shares"))
        cr_skip_test("%s divides its time as expected only at -O2", name);
    if (value_at(wanted, "processor") &&
        !strstr(run_ok("$CC -dumpmachine"), text_at(wanted, "processor")))
        cr_skip_test("%s is written for %s", name, text_at(wanted, "processor"));
    if (getenv("EMULATOR") && value_at(wanted, "beyond_emulator"))
        cr_skip_test("%s: %s", name, text_at(wanted, "beyond_emulator"));
}

static const char *with_own_flags(yajl_val wanted, const char *flags) {
    for (int i = 0; value_at(wanted, "flags[%d]", i); i++)
        flags = formatted("%s %s", text_at(wanted, "flags[%d]", i), flags);
    return flags;
}

static const char *functions_built_in(const char *folder) {
    return run_ok("cd %s && echo && nm --defined-only program $(ls module.so) | "
                  "sed -n 's/^[^ ]* [Tt] \\([^.]*\\).*/\\1/p'",
                  folder);
}

/* Builds and runs the case in ./plain, and notes its functions. */
static struct outcome run_plain(const char *name, const char *flags, struct trial *trial) {
    build_case("plain", name, flags, "");
    trial->functions = functions_built_in("plain");
    struct outcome plain = run("cd plain && exec $EMULATOR ./program");
    int64_t signal = number_or(trial->wanted, "signal", 0);
    if (getenv("EMULATOR") && !signal && plain.status)
        cr_skip_test("%s does not run under the emulator, plugin or not", name);
    cr_assert(plain.status == (signal ? 128 + signal : 0), "%s: status %d: %s", name, plain.status,
              plain.err);
    return plain;
}

/* Returns PROFPLUG values for strsep to split at ";" or " ". */
static char *values_to_try(yajl_val wanted, const char *usual) {
    return value_at(wanted, "words") ? text_at(wanted, "words[*]") : formatted("%s", usual);
}

/* Takes out the checked runtime's count of paths. Any difference that it told of stays. */
static char *without_path_counts(const char *err) {
    write_file("err", err);
    return run_ok("sed -z 's/profplug: checked [0-9]* paths, 0 differences\\n//g' err");
}

static bool starts_thread(const char *words) {
    return counts(words, "paused") || counts(words, "control") || counts(words, "wall") ||
           counts(words, "slow");
}

static bool is_fit(yajl_val wanted, const char *words) {
    /* qemu-user aborts if a threaded process's child starts a thread, as `wall` does too. */
    if (getenv("EMULATOR") && value_at(wanted, "processes"))
        return !starts_thread(words) && !counts(words, "wall");
    return !value_at(wanted, "has_last_thread_killed") || !starts_thread(words);
}

static void try_words(struct trial trial, const char *words, const char *command,
                      struct outcome plain) {
    if (!is_fit(trial.wanted, words))
        return;
    trial.words = words;
    trial.label = formatted("%s, PROFPLUG=%s", trial.label, words);
    struct outcome outcome = record(words, command);
    if (trial.checks_paths)
        outcome.err = without_path_counts(outcome.err);
    expect_behaviour(trial.label, outcome, plain);
    compare_recording(&trial);
}

/* Unless EVERY_WORD is set, a case and its flags choose just one of the values. */
static void try_every_word(struct trial trial, const char *command, struct outcome plain) {
    size_t chosen = htab_hash_string(trial.label) % COUNT_OF(every_word);
    trial.checks_paths = true;
    for (size_t i = 0; i < COUNT_OF(every_word); i++)
        if (i == chosen || getenv("EVERY_WORD"))
            try_words(trial, every_word[i], command, plain);
}

void check_case(const char *name, const char *flags, const char *values) {
    const char *command = "cd probed && exec $EMULATOR ./program";
    struct trial trial = {.recordings = "rec", .wanted = read_expected(name)};
    skip_if_unfit(name, flags, trial.wanted);
    flags = with_own_flags(trial.wanted, flags);
    trial.label = formatted("%s %s", name, flags);
    struct outcome plain = run_plain(name, flags, &trial);
    build_case("probed", name, flags, getenv("PLUGIN"));
    expect_behaviour(formatted("%s, dormant", trial.label), run("%s", command), plain);
    expect_text(run_ok("ls probed"), run_ok("ls plain"));

    char *rest = values_to_try(trial.wanted, values);
    for (const char *words; (words = strsep(&rest, "; "));)
        try_words(trial, words, command, plain);
    if (!getenv("EMULATOR"))
        try_every_word(trial, "cd probed && PROFPLUG_RUNTIME=" CHECKED_RUNTIME " exec ./program",
                       plain);
}

void skip_unless_in_half(const char *name, unsigned half) {
    if (!getenv("CASES") && htab_hash_string(name) % 2 != half)
        cr_skip_test("%s has its turn in the other build; CASES='*' runs it in both", name);
}

void check_verdict(const char *name) {
    struct trial trial = {.recordings = "rec", .wanted = read_expected(name), .label = name};
    build_case("probed", name, "", getenv("PLUGIN"));
    trial.functions = functions_built_in("probed");
    trial.words = text_at(trial.wanted, "words[0]");
    expect_number(record(trial.words, "cd probed && exec ./program").status, 0);
    compare_recording(&trial);
}

void check_unbuilt_case(const char *name, const char *values) {
    const char *flags = "-O2 -g -fno-optimize-sibling-calls";
    /* The programs that a case starts are recorded too. */
    struct trial trial = {.recordings = "--process program rec", .wanted = read_expected(name)};
    skip_if_unfit(name, flags, trial.wanted);
    trial.label = formatted("%s unbuilt", name);
    struct outcome plain = run_plain(name, with_own_flags(trial.wanted, flags), &trial);

    char *rest = values_to_try(trial.wanted, values);
    for (const char *words; (words = strsep(&rest, "; "));)
        if (!counts(words, "calls"))
            try_words(trial, words, "cd plain && exec profplug run --quiet ./program", plain);
}
