/* Call paths, and the amounts charged to them. */
#ifndef PROFPLUG_FORMAT_PATHS_H
#define PROFPLUG_FORMAT_PATHS_H

#include "header.h"

enum pp_node_flag {
    PP_NODE_RECURSIVE = 1, /* deeper calls of the function were folded into this node */
    PP_NODE_THROTTLED = 2, /* later calls were counted; their time went to the caller */
    PP_NODE_OVERFLOW = 4,  /* a root that stands for the paths that found no room */
};

/* One step of a call path in one thread: a function, a site, or neither (a root). The paths that
   probes count are made of functions; those of events and CPU samples are made of sites.
   Equal paths may occur more than once, and add up. A parent precedes its children. */
struct pp_node {
    struct pp_record record;
    pp_ref parent, thread;
    uint32_t function;
    pp_ref site;
    uint32_t flags; /* enum pp_node_flag */
    uint32_t depth; /* the steps from the root to this one */
    uint64_t calls;
    int64_t own_ticks; /* may fall below 0 by the error in probe_ticks */
    uint64_t cpu_ns;
    pp_ticks trial_ticks; /* total time of the first calls, by which throttle judges */
};

/* What a tally or a gauge measures. These values stay below PP_HEADER_SIZE / PP_UNIT, since any
   larger one is a reference: to a pp_declared_resource, or to a string that names one of the
   program's own counters. */
enum pp_resource {
    PP_DESCRIPTORS = 1,
    PP_HEAP = 2,
    PP_SYSTEM_TIME = 3,
    PP_THREADS = 4,
    PP_MAPPED = 6,
    PP_LOST = 7
};

enum pp_unit { PP_UNIT_COUNT, PP_UNIT_BYTES, PP_UNIT_NANOSECONDS };

/* Which figure of a resource a counter shows, and so how its amounts combine. */
enum pp_counter_kind {
    PP_COUNTER_SUM,     /* pp_tally.value */
    PP_COUNTER_LEVEL,   /* pp_gauge.level */
    PP_COUNTER_MAXIMUM, /* pp_tally.largest */
    PP_COUNTER_AT_PEAK, /* pp_gauge.level when the heap was at its peak */
    PP_COUNTER_AT_EXIT, /* pp_tally.value, found once, at the end */
};

/* A counter that is kept in tallies or gauges. It is written when its word first starts, and says
   all that a reader needs to show a counter that it has never heard of. */
struct pp_counter {
    struct pp_record record;
    pp_ref name, description, word; /* strings; the word is as typed in PROFPLUG */
    uint32_t resource;              /* enum pp_resource */
    uint16_t unit;                  /* enum pp_unit */
    uint16_t kind;                  /* enum pp_counter_kind */
    uint32_t is_estimate;           /* some of it was scaled up from samples */
};

/* A running total of what one path of one thread has taken. FD_USED, MEM_TOTAL, MEM_MAX and the
   program's own counters are read from tallies. */
struct pp_tally {
    struct pp_record record;
    pp_ref node;
    uint32_t resource; /* enum pp_resource */
    pp_ref gauge;
    uint64_t count;
    int64_t value, largest;
};

/* What one path still holds, in all threads together. FD_LIVE, MEM_LIVE and MAP_LIVE are read from
   gauges. */
struct pp_gauge {
    struct pp_record record;
    pp_ref node; /* the path, in the first thread to take it */
    uint32_t resource;
    int64_t count; /* of the things that make up the level */
    struct pp_level level;
    /* Only for PP_HEAP: the heap's peak when this gauge last changed, and what the gauge held at
       that peak. If the heap has peaked higher since, the gauge has not changed, so `level` is its
       share. */
    int64_t last_peak, count_at_peak, value_at_peak;
};

/* One thread's laps of one of the program's own stopwatches. */
struct pp_stopwatch {
    struct pp_record record;
    pp_ref name;
    uint32_t clock; /* enum profplug_clock in profplug.h */
    uint64_t laps;
    uint64_t total, longest; /* in that clock's unit */
};

#endif
