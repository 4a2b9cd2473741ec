/* The resources that a track file declares, and their handles. */
#ifndef PROFPLUG_FORMAT_RESOURCES_H
#define PROFPLUG_FORMAT_RESOURCES_H

#include "header.h"

/* A reference to it is the `resource` of its counters, tallies, gauges and closings. */
struct pp_declared_resource {
    struct pp_record record;
    pp_ref name;         /* a string, as CONNECTION */
    uint32_t is_pointer; /* else its handles are numbers */
    uint64_t acquired;
    struct pp_level live;
};

/* One handle, such as a pointer to a connection. The record outlives the release for a while, so
   that a second release is noticed, and is then reused. */
struct pp_handle {
    struct pp_record record;
    pp_ref resource;
    pp_ref gauge; /* 0 unless it is held, and counts in NAME_LIVE */
    uint64_t value;
    pp_ticks acquired_at;
    pp_ref acquired, released; /* nodes; the second is 0 while it is held */
    int32_t tid;               /* that acquired it */
};

#endif
