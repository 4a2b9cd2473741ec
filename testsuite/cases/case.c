#include "case.h"

#include "support/support.h"

#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>

struct trial {
    const char *label;
    const char *words;
    yajl_val wanted;
    const char *functions; /* the program's own, each between newlines */
};

static const struct function_counter {
    const char *key, *word, *name;
    bool is_complete; /* whether a function that is not listed must have none */
} function_counters[] = {
    {"calls", "calls", "CALL_COUNT", false}, {"fd_used", "fd", "FD_USED", true},
    {"fd_live", "fd", "FD_LIVE", true},      {"mem_total", "mem", "MEM_TOTAL", false},
    {"mem_live", "mem", "MEM_LIVE", false},
};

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

static bool records(const struct trial *trial, const char *word) {
    return strstr(trial->words, word) || strncmp(trial->words, "all", 3) == 0 ||
           (strcmp(word, "calls") == 0 && strstr(trial->words, "time"));
}

static void expect_figure(const struct trial *trial, const char *what, int64_t got,
                          int64_t wanted) {
    check_number((struct expectation){__FILE__, __LINE__, formatted("%s: %s", trial->label, what)},
                 got, wanted);
}

/* Cuts each path after its innermost frame of the program's own, and starts it with ";". */
static char *without_library_frames(const struct trial *trial, char *lines) {
    char *result = "";
    for (char *line; (line = strsep(&lines, "\n")) && *line;) {
        char *path = formatted(";%s", line);
        char *value = strrchr(path, ' ');
        *value++ = '\0';
        for (char *last; (last = strrchr(path, ';')) != path; *last = '\0')
            if (!trial->functions || strstr(trial->functions, formatted("\n%s\n", last + 1)))
                break;
        result = formatted("%s%s %s\n", result, path, value);
    }
    return result;
}

static void compare_functions(struct trial trial, const struct function_counter *counter) {
    yajl_val wanted = value_at(trial.wanted, "%s", counter->key);
    if (!wanted || !records(&trial, counter->word))
        return;
    if (strcmp(counter->key, "calls") == 0)
        trial.functions = NULL;
    const char *lines = without_library_frames(&trial, folded("rec", counter->name));
    int64_t total = 0;
    for (size_t i = 0; i < wanted->u.object.len; i++) {
        const char *function = wanted->u.object.keys[i];
        int64_t count = YAJL_GET_INTEGER(wanted->u.object.values[i]);
        expect_figure(&trial, formatted("%s of %s", counter->name, function),
                      folded_total(lines, formatted("*;%s", function)), count);
        total += count;
    }
    if (counter->is_complete)
        expect_figure(&trial, counter->name, folded_total(lines, "*"), total);
}

static void compare_paths(const struct trial *trial) {
    yajl_val wanted = value_at(trial->wanted, "paths");
    if (!wanted || !records(trial, "calls"))
        return;
    const char *lines = folded("rec", "CALL_COUNT");
    for (size_t i = 0; i < wanted->u.object.len; i++)
        expect_figure(trial, wanted->u.object.keys[i],
                      folded_total(lines, wanted->u.object.keys[i]),
                      YAJL_GET_INTEGER(wanted->u.object.values[i]));
}

static void compare_locks(const struct trial *trial, yajl_val report) {
    yajl_val wanted = value_at(trial->wanted, "locks");
    for (size_t i = 0; wanted && records(trial, "lock") && i < wanted->u.object.len; i++) {
        yajl_val fields = wanted->u.object.values[i];
        for (size_t j = 0; j < fields->u.object.len; j++) {
            const char *query =
                formatted("locks[name=%s].%s", wanted->u.object.keys[i], fields->u.object.keys[j]);
            expect_figure(trial, query, number_at(report, "%s", query),
                          YAJL_GET_INTEGER(fields->u.object.values[j]));
        }
    }
}

static void compare_problems(const struct trial *trial, yajl_val report) {
    if (!records(trial, "fd") || !records(trial, "lock"))
        return;
    int64_t foreseen = 0;
    for (int i = 0; i < count_at(trial->wanted, "problems[*]"); i++) {
        const char *kind = text_at(trial->wanted, "problems[%d]", i);
        int64_t count = count_at(report, "problems[kind=%s]", kind);
        expect_figure(trial, formatted("whether there is %s", kind), count > 0, true);
        foreseen += count;
    }
    expect_figure(trial, "problems", count_at(report, "problems[*]"), foreseen);
}

static int64_t number_or(yajl_val object, const char *key, int64_t otherwise) {
    return value_at(object, "%s", key) ? number_at(object, "%s", key) : otherwise;
}

static void compare_recording(const struct trial *trial) {
    for (size_t i = 0; i < COUNT_OF(function_counters); i++)
        compare_functions(*trial, &function_counters[i]);
    compare_paths(trial);
    yajl_val report = report_of("rec");
    expect_figure(trial, "processes", count_at(report, "processes[*]"),
                  number_or(trial->wanted, "processes", 1));
    compare_locks(trial, report);
    compare_problems(trial, report);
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
    if (strstr(flags, "-O0") && value_at(wanted, "needs_tail_calls"))
        cr_skip_test("%s overflows its stack without tail calls, plugin or not", name);
    if (getenv("EMULATOR") && value_at(wanted, "forks_while_threads_open"))
        cr_skip_test("%s can leave qemu-user's own lock on paths held in the child", name);
}

void check_case(const char *name, const char *flags, const char *values) {
    struct trial trial = {0};
    trial.wanted = parse_json(run_ok("cat $SOURCE/testsuite/cases/%s/expect.json", name));
    skip_if_unfit(name, flags, trial.wanted);
    for (int i = 0; value_at(trial.wanted, "flags[%d]", i); i++)
        flags = formatted("%s %s", text_at(trial.wanted, "flags[%d]", i), flags);
    build_case("plain", name, flags, "");
    build_case("probed", name, flags, getenv("PLUGIN"));
    trial.functions = run_ok("echo; nm --defined-only plain/program $(ls plain/module.so) | "
                             "sed -n 's/^[^ ]* [Tt] \\([^.]*\\).*/\\1/p'");

    struct outcome plain = run("cd plain && exec $EMULATOR ./program");
    int64_t signal = number_or(trial.wanted, "signal", 0);
    if (getenv("EMULATOR") && !signal && plain.status)
        cr_skip_test("%s does not run under the emulator, plugin or not", name);
    cr_assert(plain.status == (signal ? 128 + signal : 0), "%s: status %d: %s", name, plain.status,
              plain.err);
    expect_behaviour(formatted("%s, dormant", name), run("cd probed && exec $EMULATOR ./program"),
                     plain);
    expect_text(run_ok("ls probed"), run_ok("ls plain"));

    char *rest = formatted("%s", values);
    for (const char *words; (words = strsep(&rest, " "));) {
        trial.words = words;
        /* qemu-user aborts if a threaded process's child starts a thread, as the sampler does. */
        if (getenv("EMULATOR") && value_at(trial.wanted, "processes") && records(&trial, "cpu"))
            continue;
        trial.label = formatted("%s %s, PROFPLUG=%s", name, flags, words);
        expect_behaviour(trial.label, record(words, "cd probed && exec $EMULATOR ./program"),
                         plain);
        compare_recording(&trial);
    }
}
