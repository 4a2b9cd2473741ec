/* What all records have in common. */
#ifndef PROFPLUG_FORMAT_RECORDS_H
#define PROFPLUG_FORMAT_RECORDS_H

#include <stdbool.h>
#include <stdint.h>

enum { PP_UNIT = 64 }; /* a cache line, so that no two records share one */

/* A reference to a record: its offset in the file, divided by PP_UNIT. 0 means none. */
typedef uint32_t pp_ref;
/* A reading of the recording's clock, or a difference of two. */
typedef uint64_t pp_ticks;

/* Readers skip the types that they do not know, and PP_UNFINISHED. */
enum pp_type {
    PP_UNFINISHED,
    PP_STRING,
    PP_MODULE,
    PP_SITE,
    PP_NODE,
    PP_TALLY,
    PP_GAUGE,
    PP_THREAD,
    PP_STACK,
    PP_HELD_LOCKS,
    PP_DESCRIPTOR,
    PP_CLOSING,
    PP_EXHAUSTION,
    PP_HISTORY,
    PP_LOCK_CLASS,
    PP_LOCK,
    PP_LOCK_USE,
    PP_HISTOGRAM,
    PP_PROBLEM,
    PP_TRACE_BLOCK,
    PP_STOPWATCH,
    PP_MAILBOX,
    PP_OBJECT,
    PP_SITE_LIST,
    PP_COUNTER,
    PP_NAMES, /* added by the command to a finished recording */
    PP_WALL_TIME,
    PP_SLOW_SUBJECT,
    PP_SLOW_TIMES,
    PP_SLOW_CALL,
    PP_MEMORY,
    PP_MAPPING,
    PP_HEAP_HISTORY,
    PP_SIGHTING,
    PP_DECLARED_RESOURCE,
    PP_HANDLE,
    PP_HEAP_BATCH,
};

struct pp_record {
    uint32_t type;  /* enum pp_type */
    uint32_t units; /* the whole record's length, at least 1 */
};

/* Any bytes, up to a NUL. */
struct pp_string {
    struct pp_record record;
    char text[];
};

#endif
