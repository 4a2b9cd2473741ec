/* File descriptors. */
#ifndef PROFPLUG_FORMAT_DESCRIPTORS_H
#define PROFPLUG_FORMAT_DESCRIPTORS_H

#include "records.h"

enum pp_descriptor_state {
    PP_FD_UNUSED,
    PP_FD_OPEN,          /* these, and no others, are FD_LIVE */
    PP_FD_CLOSED,        /* `opened` and `closed` describe its last use */
    PP_FD_INHERITED,     /* open before recording began */
    PP_FD_UNSEEN,        /* found open, though nothing was seen to open it */
    PP_FD_CLOSED_UNSEEN, /* found closed, though nothing was seen to close it */
    PP_FD_UNCOUNTED,     /* opened while counting was paused, or before a reset */
};

enum pp_descriptor_kind {
#define PP_DESCRIPTOR_KIND(name, text, link) PP_KIND_##name,
#include "profplug/descriptor_kinds.def"
    PP_DESCRIPTOR_KINDS,
};

/* One per descriptor number that has been used. */
struct pp_descriptor {
    struct pp_record record;
    int32_t number;
    uint16_t state; /* enum pp_descriptor_state */
    uint16_t kind;  /* enum pp_descriptor_kind */
    pp_ref opened;  /* the node that FD_USED and FD_LIVE charge */
    pp_ref stack;   /* a pp_site_list, which is absent or empty unless `opened` folded recursion */
    pp_ref closed;  /* a node */
    pp_ref gauge;
    pp_ticks opened_at;
    int32_t tid;
    pp_ref long_target; /* a string that holds the target when `target` is too short */
    uint8_t target_is_long;
    char target[143]; /* a path, a name or socket addresses; NUL-terminated, and may be empty */
};

/* Says that a descriptor appeared during the call at `node`, though no wrapper saw it opened.
   `inode` tells it from a later descriptor with the same number. */
struct pp_sighting {
    struct pp_record record;
    int32_t number;
    pp_ref node;
    uint64_t inode;
};

/* How many of the descriptors opened at one node were closed at another. */
struct pp_closing {
    struct pp_record record;
    pp_ref opened, closed;
    uint64_t count;
    pp_ref resource; /* if they are the handles of a pp_declared_resource; else 0 */
};

/* Who held the descriptors when a call first failed with EMFILE or ENFILE. */
struct pp_exhaustion {
    struct pp_record record;
    pp_ref node; /* the call */
    int32_t error;
    pp_ticks when;
    uint64_t failures; /* then and since */
    uint64_t limit;    /* RLIMIT_NOFILE */
    uint32_t holder_count;
    struct pp_holder {
        pp_ref node;
        uint32_t count;
    } holders[];
};

enum { PP_HISTORY_SLOTS = 256 };

/* FD_LIVE over time. Slot i covers 2^shift ticks from start.ticks + (i << shift); the slots merge
   in pairs as the run grows. Values are stored plus one: 0 means that nothing changed. */
struct pp_history {
    struct pp_record record;
    uint32_t shift;
    struct pp_history_slot {
        uint32_t highest, last;
    } slots[PP_HISTORY_SLOTS];
};

#endif
