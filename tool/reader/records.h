/* The reader's own structs for the records whose layout differs between format versions. Each
   version's decoder fills them in, so no other code depends on the version. The other records are
   read in place: see layouts.c. Strings point into the recording, and are NULL if absent. */
#ifndef READER_RECORDS_H
#define READER_RECORDS_H

#include "base/list.h"

#include <profplug/format.h>

struct recording;

struct recorded_location {
    const char *symbol, *file;
    uint32_t line;
    bool in_system_header;
};

enum site_kind {
    SITE_DESCRIBED, /* the plugin recorded its function and lines */
    SITE_FOREIGN,   /* known only by its object and offset */
    SITE_IN_PARENT, /* a line of the parent node's function, and not a frame of its own */
    SITE_GAP,
    SITE_SIGNAL,
    SITE_RUNTIME,
    SITE_GENERATED, /* code outside every object */
};

struct recorded_site {
    enum site_kind kind;
    bool is_restored; /* the function had left by a tail call */
    bool is_part;     /* GCC split it off the function of the same name */
    pp_ref object;
    uint64_t offset;
    struct recorded_location definition;
    struct list locations; /* struct recorded_location, outermost first */
    const char *library;   /* the library that made a SITE_IN_PARENT's call */
};

struct recorded_object {
    const char *path;
    bool is_program, is_vdso;
    uint64_t file_size;
    int64_t modified_ns;
    const uint8_t *build_id;
    size_t build_id_size;
};

struct recorded_thread {
    int32_t tid;
    bool is_live;
    uint64_t thread_count, events_dropped;
    char name[17];
    pp_ticks started, ended, dropping_since, timed_until;
    pp_ref calls, held_locks;
    bool calls_are_whole; /* format 1: `calls` has every plugin-built frame */

    struct pp_open_wait wait;
    pp_ref awaited, awaited_use;
    int32_t awaited_holder, tid_before_fork;
    bool shows_every_wait; /* format 2: joins, initialisers and wake-ups are recorded */
    uint64_t thread_pointer, initializing[PP_MOST_INITIALIZERS];
    uint64_t run_queue_ns;

    pp_ref creator;   /* a node */
    pp_ref start;     /* a site */
    pp_ref last_node; /* where it was at `last_seen` */
    pp_ticks last_seen;
};

/* The calls that probes know to be under way in a thread. */
struct recorded_calls {
    uint32_t *functions; /* outermost first */
    pp_ticks *entered;   /* for each: when it began if it is measured, else 0; may be NULL */
    size_t count;
    int64_t missing;   /* how many more calls lie past the stack limit */
    pp_ref timed_node; /* that the time since `timed_until` belongs to, or 0 */
};

/* The path at which a descriptor was opened, with no recursion folded. It is a list of sites if
   there are any, and otherwise a node. */
struct recorded_stack {
    const pp_ref *sites;
    size_t site_count;
    pp_ref node;
};

struct recorded_lock_class {
    const char *name, *file;
    uint32_t line;
    enum pp_lock_kind kind;
    bool is_static;
    pp_ref object; /* with `offset`, the variable of a static lock that has no name */
    uint64_t offset;
    pp_ref first_use;
    uint64_t folded_count;
    struct pp_lock_totals folded;
};

struct recorded_counter {
    const char *name, *description, *word;
    uint32_t resource;
    enum pp_unit unit;
    enum pp_counter_kind kind;
    bool is_estimate;
};

/* These return false, and zero the result, if the reference is not to a record of the right type.
   Lists and arrays are in the recording's pool. */
bool recording_site(const struct recording *recording, pp_ref ref, struct recorded_site *site);
bool recording_object(const struct recording *recording, pp_ref ref,
                      struct recorded_object *object);
bool recording_lock_class(const struct recording *recording, pp_ref ref,
                          struct recorded_lock_class *lock_class);

/* `record` is one of records[PP_THREAD]. */
struct recorded_thread recording_thread(const struct recording *recording, const void *record);
struct recorded_calls recording_calls(const struct recording *recording, pp_ref calls);
struct recorded_stack recording_stack(const struct recording *recording,
                                      const struct pp_descriptor *descriptor);
/* A list of struct recorded_counter: the counters whose values are in tallies and gauges. It leaves
   out those that the program made through profplug.h. */
struct list recording_counters(const struct recording *recording);

#endif
