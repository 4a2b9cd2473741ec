/* One recording's records. The reader vouches for each record's type and size, and for nothing
   inside it: follow references and take array lengths only through the functions here. The file of
   a running process changes meanwhile, so read a field once. */
#ifndef READER_RECORDING_H
#define READER_RECORDING_H

#include "base/map.h"
#include "reader/records.h"

#include <sys/types.h>

enum { RECORD_TYPES = PP_HEAP_BATCH + 1 };

enum process_state {
    PROCESS_RUNNING,
    PROCESS_EXITED,
    PROCESS_KILLED,   /* or replaced by an exec that the runtime did not see */
    PROCESS_REPLACED, /* by exec */
    PROCESS_SNAPSHOT,
};

struct recording {
    const char *file;
    const struct decoder *decoder;
    struct pp_header header; /* a copy; `bytes` starts with the one that may change */
    const unsigned char *bytes;
    size_t size;
    struct list records[RECORD_TYPES]; /* by enum pp_type, in file order; strings are left out */
    struct map names;                  /* see stored_names.h */

    enum process_state state;
    bool may_be_running; /* it seems killed, but could not have been seen running from here */
    pid_t live_pid;      /* the folder of /proc that shows the running process, or 0 */
    const struct core_file *core; /* if it stands in for one */
    double ns_per_tick;
    bool is_calibrated;
    pp_ticks end; /* now if it runs; the last sign of life if it was killed */

    struct objalloc *pool; /* for what should go when the recording is closed */
    size_t mapped_size;
};

/* A recording that is yet to be opened. */
struct recording_file {
    const char *path;
    pid_t pid;        /* if it was found through its process; in the numbering of /proc */
    bool in_folder;   /* if it was not named by the user */
    bool is_stand_in; /* for a core file, or a process that is not recording: see stand_in.h */
};

/* Each returns NULL, or why it failed, in which case there is nothing to close. */
const char *recording_open(struct recording *recording, const struct recording_file *file);
/* `bytes` is aligned as malloc's result is, and outlasts the recording. */
const char *recording_open_buffer(struct recording *recording, const void *bytes, size_t size);
void recording_close(struct recording *recording);

/* These give NULL for 0, and for a reference to anything else. */
const void *recording_get(const struct recording *recording, pp_ref ref, enum pp_type type);
const char *recording_string(const struct recording *recording, pp_ref ref);
pp_ref recording_ref(const struct recording *recording, const void *record);

/* Like LIST_EACH over the records of one type, for those that there can be millions of. It unmaps
   the pages that it has passed, so that the whole file is never resident. They come back if they
   are read again. */
#define RECORD_EACH(type, item, recording, pp_type)                                                \
    for (struct record_walk item##_walk = {recording, .records = &(recording)->records[pp_type]};  \
         item##_walk.records; item##_walk.records = NULL)                                          \
        for (const type *item; (item = next_record(&item##_walk));)
struct record_walk {
    const struct recording *owner;
    const struct list *records;
    size_t next, released;
};
const void *next_record(struct record_walk *walk);

/* How many elements of a record's last array may be read, when it claims to have `claimed`. */
#define RECORD_ITEMS(pointer, array, claimed)                                                      \
    record_items(&(pointer)->record, (pointer)->array, sizeof *(pointer)->array, claimed)
size_t record_items(const struct pp_record *record, const void *array, size_t item_size,
                    size_t claimed);

struct recorded_function {
    const char *symbol, *file, *module; /* each may be NULL */
    uint32_t line, flags;
};
/* Functions are numbered from 1. This is one more than the highest number. */
uint32_t recording_function_count(const struct recording *recording);
struct recorded_function recording_function(const struct recording *recording, uint32_t number);

/* The length of an interval, which may be negative. */
int64_t recording_ns(const struct recording *recording, int64_t ticks);
/* A moment, counted from the recording's start. */
int64_t recording_moment_ns(const struct recording *recording, pp_ticks moment);

#endif
