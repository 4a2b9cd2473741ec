/* The program's own counts. They are in shared memory, so a child's survive however it ends. */
#include "stress.h"

#include <profplug.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { MOST_FUNCTIONS = 64, NAME_SIZE = 40 };

struct range {
    atomic_long least, most;
};

static struct function {
    atomic_ulong hash;
    char name[NAME_SIZE];
    struct range ranges[COUNTERS];
} * functions;

static const char *const counter_names[COUNTERS] = {"FD_USED",   "FD_LIVE",  "LOCK_COUNT",
                                                    "MEM_TOTAL", "MEM_LIVE", "CALL_COUNT"};

/* Odd while a word starts or stops. A child that is forked then never knows what is on. */
static atomic_uint switches;
static atomic_uint counters_on = (1U << COUNTERS) - 1;

void begin_truth(void) {
    functions = mmap(NULL, MOST_FUNCTIONS * sizeof *functions, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(functions != MAP_FAILED);
}

moment now(void) {
    return switches;
}

/* Takes no lock, since signal handlers come here too. */
static struct function *function_named(const char *name) {
    unsigned long hash = 1;
    for (const char *at = name; *at; at++)
        hash = hash * 131 + (unsigned char)*at;
    for (unsigned long i = hash;; i++) {
        struct function *function = &functions[i % MOST_FUNCTIONS];
        unsigned long found = 0;
        if (atomic_compare_exchange_strong(&function->hash, &found, hash))
            memcpy(function->name, name, strnlen(name, NAME_SIZE - 1));
        if (function->hash == hash)
            return function;
    }
}

struct share note(const char *function, enum counter counter, long amount, moment before) {
    bool is_on = counters_on >> counter & 1;
    bool is_sure = before % 2 == 0 && before == now();
    struct share share = {&function_named(function)->ranges[counter], is_sure && is_on ? amount : 0,
                          !is_sure || is_on ? amount : 0, getpid()};
    share.range->least += share.least;
    share.range->most += share.most;
    return share;
}

void take_back(struct share share) {
    if (share.pid != getpid()) /* what a child inherits stays its parent's */
        return;
    share.range->least -= share.least;
    share.range->most -= share.most;
}

void switch_word(unsigned choice) {
    static const struct {
        const char *name;
        unsigned counters;
    } words[] = {{"fd", 1 << FD_USED | 1 << FD_LIVE},
                 {"lock", 1 << LOCK_COUNT},
                 {"mem", 1 << MEM_TOTAL | 1 << MEM_LIVE},
                 {"calls", 1 << CALL_COUNT},
                 {"time", 1 << CALL_COUNT},
                 {"cpu", 0},
                 {"trace", 0}};
    moment before = now() & ~1U;
    if (!atomic_compare_exchange_strong(&switches, &before, before + 1))
        return;
    bool starts = choice % 3;
    unsigned counters = words[choice / 3 % COUNT_OF(words)].counters;
    const char *name = words[choice / 3 % COUNT_OF(words)].name;
    char command[32], reply[200];
    snprintf(command, sizeof command, "%s %s", starts ? "start" : "stop",
             !starts && counters == 1 << CALL_COUNT ? "calls,time" : name);
    if (profplug_command(command, reply, sizeof reply) != 0) {
        fprintf(stderr, "%s: %s\n", command, reply);
        _exit(1);
    }
    counters_on = starts ? counters_on | counters : counters_on & ~counters;
    switches++;
}

void print_truth(void) {
    for (struct function *function = functions; function < functions + MOST_FUNCTIONS; function++)
        for (int counter = 0; function->hash && counter < COUNTERS; counter++)
            printf("%s %s %ld %ld\n", counter_names[counter], function->name,
                   function->ranges[counter].least, function->ranges[counter].most);
}
