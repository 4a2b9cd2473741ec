#include "expected.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char known_keys[] =
    " beyond_emulator calls counters culprit fd_live fd_used finds flags "
    "frames has_last_thread_killed locks mem_live mem_total needs_tail_calls paths problems "
    "processes processor shares signal warnings words ";

static const struct function_counter {
    const char *key, *word, *name;
    bool is_complete; /* whether a function that is not listed must have none */
} function_counters[] = {
    {"calls", "calls", "CALL_COUNT", false}, {"fd_used", "fd", "FD_USED", true},
    {"fd_live", "fd", "FD_LIVE", true},      {"mem_total", "mem", "MEM_TOTAL", false},
    {"mem_live", "mem", "MEM_LIVE", false},
};

static const struct {
    const char *word, *implied;
} implications[] = {
    {"on", " fd lock cpu "}, {"all", " fd lock cpu mem calls wall "},
    {"light", " fd cpu "},   {"time", " calls "},
    {"throttle", " calls "}, {"mem:lost", " mem "},
};

static bool lists(const char *list, const char *word) {
    return strstr(list, formatted(" %s ", word));
}

const char *unknown_key_in(yajl_val wanted) {
    for (size_t i = 0; i < wanted->u.object.len; i++)
        if (strchr(wanted->u.object.keys[i], ' ') || !lists(known_keys, wanted->u.object.keys[i]))
            return wanted->u.object.keys[i];
    return NULL;
}

yajl_val read_expected(const char *name) {
    yajl_val wanted = parse_json(run_ok("cat $SOURCE/testsuite/cases/%s/expect.json", name));
    const char *key = unknown_key_in(wanted);
    cr_assert(!key, "%s/expect.json has the unknown key \"%s\"", name, key);
    return wanted;
}

int64_t number_or(yajl_val object, const char *key, int64_t otherwise) {
    return value_at(object, "%s", key) ? number_at(object, "%s", key) : otherwise;
}

bool counts(const char *words, const char *word) {
    bool is_counted = false;
    if (strstr(words, "paused"))
        return strcmp(word, "paused") == 0;
    char *rest = formatted("%s", words);
    for (const char *given; (given = strsep(&rest, ","));) {
        is_counted |= strcmp(given, word) == 0;
        for (size_t i = 0; i < COUNT_OF(implications); i++)
            is_counted |=
                strcmp(given, implications[i].word) == 0 && lists(implications[i].implied, word);
    }
    return is_counted;
}

static struct expectation about(const struct trial *trial, const char *what) {
    return (struct expectation){__FILE__, __LINE__, formatted("%s: %s", trial->label, what)};
}

static void expect_figure(const struct trial *trial, const char *what, int64_t got,
                          int64_t wanted) {
    check_number(about(trial, what), got, wanted);
}

/* An amount is a number or [least, most]. */
static void expect_amount(const struct trial *trial, const char *what, int64_t got,
                          yajl_val amount) {
    if (YAJL_IS_ARRAY(amount))
        check_range(about(trial, what), got, number_at(amount, "[0]"), number_at(amount, "[1]"));
    else
        expect_figure(trial, what, got, YAJL_GET_INTEGER(amount));
}

/* Cuts each path after its innermost frame of the program's own, and starts it with ";". */
static char *without_library_frames(const struct trial *trial, char *lines) {
    char *result = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&result, &size);
    for (char *line; (line = strsep(&lines, "\n")) && *line;) {
        char *path = formatted(";%s", line);
        char *value = strrchr(path, ' ');
        *value++ = '\0';
        for (char *last; (last = strrchr(path, ';')) != path; *last = '\0')
            if (!trial->functions || strstr(trial->functions, formatted("\n%s\n", last + 1)))
                break;
        fprintf(stream, "%s %s\n", path, value);
    }
    fclose(stream);
    return result;
}

static void compare_functions(struct trial trial, const struct function_counter *counter) {
    yajl_val wanted = value_at(trial.wanted, "%s", counter->key);
    if (!wanted || !counts(trial.words, counter->word))
        return;
    if (strcmp(counter->key, "calls") == 0)
        trial.functions = NULL;
    const char *lines = without_library_frames(&trial, folded(trial.recordings, counter->name));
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
    if (!wanted || !counts(trial->words, "calls"))
        return;
    const char *lines = folded(trial->recordings, "CALL_COUNT");
    for (size_t i = 0; i < wanted->u.object.len; i++)
        expect_figure(trial, wanted->u.object.keys[i],
                      folded_total(lines, wanted->u.object.keys[i]),
                      YAJL_GET_INTEGER(wanted->u.object.values[i]));
}

static void compare_locks(const struct trial *trial, yajl_val report) {
    yajl_val wanted = value_at(trial->wanted, "locks");
    for (size_t i = 0; wanted && counts(trial->words, "lock") && i < wanted->u.object.len; i++) {
        yajl_val fields = wanted->u.object.values[i];
        for (size_t j = 0; j < fields->u.object.len; j++) {
            const char *query =
                formatted("locks[name=%s].%s", wanted->u.object.keys[i], fields->u.object.keys[j]);
            expect_figure(trial, query, number_at(report, "%s", query),
                          YAJL_GET_INTEGER(fields->u.object.values[j]));
        }
    }
}

/* Whether a path has the frames "outer;inner" in that order, with any others between. */
static bool passes_through(char *path, const char *frames) {
    char *rest = formatted("%s", frames);
    const char *next = strsep(&rest, ";");
    for (const char *frame; next && (frame = strsep(&path, ";"));)
        if (strcmp(frame, next) == 0)
            next = strsep(&rest, ";");
    return !next;
}

static int64_t total_through(const char *lines, const char *frames) {
    int64_t total = 0;
    char *rest = formatted("%s", lines);
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        char *value = strrchr(line, ' ');
        *value++ = '\0';
        total += passes_through(line, frames) ? strtoll(value, NULL, 10) : 0;
    }
    return total;
}

/* The word under which a counter is the same in every run. */
static const char *word_for_exact(const char *counter) {
    for (size_t i = 0; i < COUNT_OF(function_counters); i++)
        if (strcmp(counter, function_counters[i].name) == 0)
            return function_counters[i].word;
    return strcmp(counter, "LOCK_COUNT") == 0 ? "lock" : "";
}

/* `key` is "counters", or "shares" for percentages. */
static void compare_counters(const struct trial *trial, const char *key) {
    yajl_val wanted = value_at(trial->wanted, "%s", key);
    for (size_t i = 0; wanted && i < wanted->u.object.len; i++) {
        const char *counter = wanted->u.object.keys[i];
        if (trial->checks_paths && !counts(trial->words, word_for_exact(counter)))
            continue;
        const char *lines = folded(trial->recordings, counter);
        int64_t whole = folded_total(lines, "*");
        yajl_val amounts = wanted->u.object.values[i];
        for (size_t j = 0; j < amounts->u.object.len; j++) {
            const char *frames = amounts->u.object.keys[j];
            int64_t got = total_through(lines, frames);
            if (strcmp(key, "shares") == 0 && whole)
                got = (100 * got + whole / 2) / whole;
            expect_amount(trial, formatted("%s: %s through %s", key, counter, frames), got,
                          amounts->u.object.values[j]);
        }
    }
}

/* Frames that the case does not list, such as libc's, may lie between those that it does. */
static void compare_frames(const struct trial *trial, yajl_val report) {
    if (!value_at(trial->wanted, "frames") || !counts(trial->words, "fd"))
        return;
    const char *wanted = "\n", *got = "\n";
    for (int i = 0; value_at(trial->wanted, "frames[%d]", i); i++)
        wanted = formatted("%s%s\n", wanted, text_at(trial->wanted, "frames[%d][*]", i));
    yajl_val frame;
    for (int i = 0; (frame = value_at(report, "descriptors[0].frames[%d]", i)); i++) {
        const char *line =
            formatted("\n%s;%s\n", text_at(frame, "function"), text_at(frame, "line"));
        if (strstr(wanted, line))
            got = formatted("%s%s", got, line + 1);
    }
    check_text(about(trial, "frames"), got, wanted);
}

/* KEY is "problems" or "warnings". No word may invent one, but only a case's own words, or `fd` and
   `lock` together, must find them all. */
static void compare_findings(const struct trial *trial, yajl_val report, const char *key) {
    bool must_find = value_at(trial->wanted, "words")
                         ? !trial->checks_paths
                         : counts(trial->words, "fd") && counts(trial->words, "lock");
    int64_t foreseen = 0;
    for (int i = 0; value_at(trial->wanted, "%s[%d]", key, i); i++) {
        const char *kind = text_at(trial->wanted, "%s[%d]", key, i);
        int64_t count = count_at(report, "%s[kind=%s]", key, kind);
        if (must_find)
            expect_figure(trial, formatted("whether there is %s", kind), count > 0, true);
        foreseen += count;
    }
    expect_figure(trial, key, count_at(report, "%s[*]", key), foreseen);
}

/* One member of each problem or warning of KIND, each between semicolons. */
static const char *members_of(yajl_val report, const char *kind, const char *member) {
    const char *key = count_at(report, "problems[kind=%s]", kind) ? "problems" : "warnings";
    return formatted(";%s;", text_at(report, "%s[kind=%s].%s", key, kind, member));
}

static void compare_mentions(const struct trial *trial, yajl_val report) {
    yajl_val culprits = value_at(trial->wanted, "culprit");
    for (size_t i = 0; culprits && i < culprits->u.object.len; i++)
        check_text(about(trial, "culprit"),
                   members_of(report, culprits->u.object.keys[i], "function"),
                   formatted(";%s;", YAJL_GET_STRING(culprits->u.object.values[i])));
    yajl_val finds = value_at(trial->wanted, "finds");
    for (size_t i = 0; finds && i < finds->u.object.len; i++) {
        const char *kind = finds->u.object.keys[i];
        const char *said = formatted("%s%s", members_of(report, kind, "message"),
                                     members_of(report, kind, "steps[*].stack[*]"));
        char *names = text_at(finds, "%s[*]", kind);
        for (const char *name; (name = strsep(&names, ";"));)
            expect_figure(trial, formatted("whether %s names %s", kind, name),
                          occurrences(said, name) > 0, true);
    }
}

void compare_recording(const struct trial *trial) {
    for (size_t i = 0; i < COUNT_OF(function_counters); i++)
        compare_functions(*trial, &function_counters[i]);
    compare_paths(trial);
    compare_counters(trial, "counters");
    if (!trial->checks_paths) /* the checks take time */
        compare_counters(trial, "shares");
    yajl_val report = report_of(trial->recordings);
    expect_figure(trial, "processes", count_at(report, "processes[*]"),
                  number_or(trial->wanted, "processes", 1));
    compare_locks(trial, report);
    compare_frames(trial, report);
    compare_findings(trial, report, "problems");
    if (value_at(trial->wanted, "warnings"))
        compare_findings(trial, report, "warnings");
    if (!trial->checks_paths)
        compare_mentions(trial, report);
    if (counts(trial->words, "paused"))
        expect_figure(trial, "descriptors", count_at(report, "descriptors[*]"), 0);
    if (counts(trial->words, "trace"))
        run_ok("profplug events --summary %s", trial->recordings);
}
