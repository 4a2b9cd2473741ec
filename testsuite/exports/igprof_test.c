/* Reads dumps by IgProf's grammar, with the rules that igprof-analyse enforces. */
#include "exports/shop.h"
#include "model/paths.h"

#include <math.h>
#include <regex.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_IDS = 64, MOST_GROUPS = 8 };

struct names {
    const char *items[MOST_IDS];
    long count;
};

struct dump {
    const char *rest;
    const char *group[MOST_GROUPS]; /* of the last match; NULL for one that took no part */
    struct names functions, files, counters;
    const char *stacks[MOST_IDS]; /* by depth */
    long depth;
    double tick_seconds;
    int64_t totals[MOST_IDS];
    const char *leaks; /* a line for each: "main;stock 3" */
};

static bool takes(struct dump *dump, const char *pattern) {
    regex_t regex;
    regmatch_t groups[MOST_GROUPS];
    cr_assert(regcomp(&regex, formatted("^%s", pattern), REG_EXTENDED) == 0);
    bool is_match = regexec(&regex, dump->rest, MOST_GROUPS, groups, 0) == 0;
    regfree(&regex);
    if (!is_match)
        return false;
    for (size_t i = 0; i < MOST_GROUPS; i++)
        dump->group[i] = groups[i].rm_so < 0 ? NULL
                                             : formatted("%.*s", groups[i].rm_eo - groups[i].rm_so,
                                                         dump->rest + groups[i].rm_so);
    dump->rest += groups[0].rm_eo;
    return true;
}

static void require(struct dump *dump, const char *pattern) {
    cr_assert(takes(dump, pattern), "wanted %s at: %.200s", pattern, dump->rest);
}

static long number(const char *digits) {
    return strtol(digits, NULL, 10);
}

/* An id is defined at its first use, in order, and only there. */
static long use(struct names *names, const char *digits, const char *definition) {
    long id = number(digits);
    cr_assert(id < MOST_IDS && (definition ? id == names->count : id < names->count));
    if (definition)
        names->items[names->count++] = definition;
    return id;
}

#define NUMBER "([0-9]+)"
#define NAME "[(]([^)\n]*)[)]"

static void read_counter(struct dump *dump) {
    long id = use(&dump->counters, dump->group[1], dump->group[3]);
    require(dump, ":[(]" NUMBER ",(-?[0-9]+),(-?[0-9]+)[)]");
    int64_t value = number(dump->group[2]), *total = &dump->totals[id];
    const char *suffix = strrchr(dump->counters.items[id], '_');
    *total = suffix && strcmp(suffix, "_MAX") == 0 ? MAX(*total, value) : *total + value;
    while (takes(dump, ";LK=[(]0x([0-9a-f]+),1[)]"))
        dump->leaks = formatted("%s%s %ld\n", dump->leaks, dump->stacks[dump->depth],
                                strtol(dump->group[1], NULL, 16));
}

static void read_node(struct dump *dump) {
    require(dump, "C" NUMBER " FN" NUMBER "(=[(]F" NUMBER "(=" NAME ")?[+][0-9]+ N=" NAME
                  "[)])?[+][0-9]+");
    long depth = number(dump->group[1]);
    cr_assert(depth >= 1 && depth <= dump->depth + 1 && depth < MOST_IDS);
    if (dump->group[3])
        use(&dump->files, dump->group[4], dump->group[6]);
    const char *name = dump->functions.items[use(&dump->functions, dump->group[2], dump->group[7])];
    dump->stacks[depth] = depth > 1 ? formatted("%s;%s", dump->stacks[depth - 1], name) : name;
    dump->depth = depth;
    while (takes(dump, " V" NUMBER "(=" NAME ")?"))
        read_counter(dump);
    require(dump, "\n");
}

static struct dump dump_of(const char *arguments) {
    struct dump dump = {run_ok("profplug export --format igprof %s", arguments), .leaks = ""};
    require(&dump, "P=[(]ID=" NUMBER " N=" NAME " T=([0-9]+[.][0-9]+)[)]\n");
    dump.tick_seconds = strtod(dump.group[3], NULL);
    while (*dump.rest)
        read_node(&dump);
    cr_assert(dump.counters.count > 0);
    return dump;
}

static int64_t total_of(const struct dump *dump, const char *counter) {
    for (long id = 0; id < dump->counters.count; id++)
        if (strcmp(dump->counters.items[id], counter) == 0)
            return dump->totals[id];
    return 0; /* the format names a counter only where a path has some of it */
}

#define ESCAPED                                                                                    \
    "a\"b';c\\x29\\d</script><!--<script><i id=x>\\x0a\\x1b[2J\\xff\xc3\xa9{}=,\\xc2\\x9b"

Test(igprof, totals_and_leaks_are_the_reports_whatever_the_names) {
    yajl_val report = record_shop();
    struct dump dump = dump_of("shop.prof");
    yajl_val counters = value_at(report, "counters");
    for (size_t i = 0; i < SHOP_COUNTERS; i++)
        expect_number(total_of(&dump, counters->u.object.keys[i]),
                      number_at(counters->u.object.values[i], "total"));
    expect_number(llround(dump.tick_seconds * 1e9), number_at(report, "sample_ns"));
    expect_number(total_of(&dump, "sold"), 7);
    expect_number(total_of(&dump, "own.FD_USED"), 1000);
    expect_number(total_of(&dump, "own.PRICE_MAX.sum"), 5);
    expect_number(total_of(&dump, ESCAPED), -2);

    expect_number(occurrences(dump.leaks, "\n"), 12);
    for (int i = 0; i < 12; i++)
        expect_contains(dump.leaks,
                        formatted("%s %s\n", i < 9 ? "main;stock;open_inline" : "main;" ESCAPED,
                                  text_at(report, "descriptors[%d].fd", i)));

    dump = dump_of("--counter FD_USED shop.prof");
    expect_number(dump.counters.count, 1);
    expect_number(total_of(&dump, "FD_USED"), 15);
}

Test(igprof, a_run_that_counted_nothing_still_makes_a_dump) {
    write_file("idle.c", "int main(void) { return 0; }\n");
    build("idle", formatted("%s/idle.c", getenv("SCRATCH")), "");
    record_ok("fd", "./idle");
    struct dump dump = dump_of("rec");
    expect_number(total_of(&dump, "FD_LIVE"), 0);
}
