/* The process's memory, beyond what tallies and gauges say of the heap. */
#ifndef PROFPLUG_FORMAT_MEMORY_H
#define PROFPLUG_FORMAT_MEMORY_H

#include "records.h"

/* A range of whole pages from mmap. A record whose `end` is not above `start` is unused. */
struct pp_mapping {
    struct pp_record record;
    pp_ref gauge; /* of MAP_LIVE, or 0 if the allocator made it */
    uint64_t start, end;
    uint64_t resident; /* its anonymous bytes in memory, with pp_memory.is_measured */
    /* The rest is the writer's own. */
    uint64_t serial;
    pp_ref below, above;
};

enum { PP_HEAP_HISTORY_SLOTS = 30 };

/* MEM_LIVE over time. levels[i] is its value (i + 1) << shift ticks after pp_memory.history_start.
   When the slots are full, every other one is dropped. A path gets a history only once it holds
   enough to matter. */
struct pp_heap_history {
    struct pp_record record;
    pp_ref gauge; /* 0 for the whole heap */
    uint16_t shift, count;
    int64_t levels[PP_HEAP_HISTORY_SLOTS];
};

/* Resident bytes by the kind of area, less those in pp_mapping.resident. */
struct pp_resident {
    uint64_t files;     /* code, mapped files and shared memory */
    uint64_t variables; /* the written pages of files, and the zeroed ones that follow them */
    uint64_t stacks;
    uint64_t own;   /* profplug's, the recording among them */
    uint64_t pools; /* glibc's, from which it cuts all but large blocks */
    uint64_t other; /* any other anonymous memory */
};

/* How the search for lost blocks went. */
enum pp_search {
    PP_NOT_SEARCHED,
    PP_SEARCHED,
    PP_SEARCH_LACKED_THREAD,
    PP_SEARCH_LACKED_PROC,
    PP_SEARCH_LACKED_MEMORY,
    PP_SEARCH_IN_HEAP_CALL,
};

/* glibc may give a block of this size a mapping of its own. */
enum { PP_LARGE_BLOCK = 128 << 10 };

enum { PP_HEAP_BATCH_SLOTS = 32 };

/* The small changes of MEM_LIVE that a busy thread has yet to make to the gauges and the header.
   A reader adds them. `room` is the runtime's own: how far `bytes` may rise. */
struct pp_heap_batch {
    struct pp_record record;
    int32_t bytes, room; /* of all slots together */
    struct pp_heap_change {
        pp_ref gauge; /* 0 in an unused slot */
        int32_t count, bytes, room;
    } slots[PP_HEAP_BATCH_SLOTS];
};

/* Figures for the whole process. A recording has one, once `mem` or `mem:sample` has started. */
struct pp_memory {
    struct pp_record record;
    uint16_t search;      /* enum pp_search */
    uint16_t is_measured; /* at exit */
    uint32_t is_partial;  /* the process has memory from before counting began, or from a pause */
    int64_t large_bytes;  /* the part of MEM_LIVE that is in blocks of PP_LARGE_BLOCK or more */
    uint64_t largest_stack;
    uint64_t recording_address;
    struct pp_resident resident;
    int64_t break_bytes;    /* the part of the first pool that the program took with brk or sbrk */
    pp_ticks history_start; /* when the heap last began to be counted; 0 for the start */
};

#endif
