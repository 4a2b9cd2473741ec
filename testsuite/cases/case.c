#include "case.h"

#include "expected.h"

#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>

struct criterion_test_params all_cases(void) {
    static struct case_name *names;
    glob_t found = {0};
    glob(formatted("%s/testsuite/cases/*/expect.json", getenv("SOURCE")), 0, NULL, &found);
    if (!found.gl_pathc)
        abort();
    names = cr_calloc(found.gl_pathc, sizeof *names);
    for (size_t i = 0; i < found.gl_pathc; i++)
        snprintf(names[i].text, sizeof names[i].text, "%s", basename(dirname(found.gl_pathv[i])));
    return cr_make_param_array(struct case_name, names, found.gl_pathc);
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
        cr_skip_test("%s has assembly for %s", name, text_at(wanted, "processor"));
    if (getenv("EMULATOR") && value_at(wanted, "beyond_emulator"))
        cr_skip_test("%s: %s", name, text_at(wanted, "beyond_emulator"));
}

static const char *with_own_flags(yajl_val wanted, const char *flags) {
    for (int i = 0; value_at(wanted, "flags[%d]", i); i++)
        flags = formatted("%s %s", text_at(wanted, "flags[%d]", i), flags);
    return flags;
}

/* Builds and runs the case in ./plain, and notes its functions. */
static struct outcome run_plain(const char *name, const char *flags, struct trial *trial) {
    build_case("plain", name, flags, "");
    trial->functions = run_ok("echo; nm --defined-only plain/program $(ls plain/module.so) | "
                              "sed -n 's/^[^ ]* [Tt] \\([^.]*\\).*/\\1/p'");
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

static void try_words(struct trial trial, const char *words, const char *command,
                      struct outcome plain) {
    trial.words = words;
    trial.label = formatted("%s, PROFPLUG=%s", trial.label, words);
    expect_behaviour(trial.label, record(words, command), plain);
    compare_recording(&trial);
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
    for (const char *words; (words = strsep(&rest, "; "));) {
        /* qemu-user aborts if a threaded process's child starts a thread, as the runtime does. */
        bool starts_thread = counts(words, "paused") || counts(words, "control");
        if (!getenv("EMULATOR") || !value_at(trial.wanted, "processes") || !starts_thread)
            try_words(trial, words, command, plain);
    }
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
