/* An open recording. The reader checks each record's type and size, but nothing inside it, since
   the file may be damaged. So follow references and take array lengths only through the functions
   here. A running process keeps changing its file, so read each field only once. */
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
    struct pp_header header; /* a copy; the live one is at the start of `bytes` */
    const unsigned char *bytes;
    size_t size;
    struct list records[RECORD_TYPES]; /* by enum pp_type, in file order; strings are left out */
    struct map names;                  /* see stored_names.h */

    enum process_state state;
    bool may_be_running;          /* it seems killed, but may only be invisible from here */
    pid_t live_pid;               /* a running process's id in /proc, or 0 */
    const struct core_file *core; /* if the recording was made up from a core file; else NULL */
    double ns_per_tick;
    bool is_calibrated;
    pp_ticks end; /* now if the process runs; its last known activity if it was killed */

    struct objalloc *pool; /* freed when the recording is closed */
    size_t mapped_size;
};

/* A recording that is yet to be opened. */
struct recording_file {
    const char *path;
    pid_t pid;         /* if it was found through its process; in the numbering of /proc */
    bool in_folder;    /* the user named its folder, not the file */
    bool is_synthetic; /* a core file, or a process with no recording: see synthetic.h */
};

/* Each returns NULL on success. Otherwise it returns the reason, and there is nothing to close. */
const char *recording_open(struct recording *recording, const struct recording_file *file);
/* `bytes` must be aligned as by malloc, and stay valid until the recording is closed. */
const char *recording_open_buffer(struct recording *recording, const void *bytes, size_t size);
void recording_close(struct recording *recording);

/* These return NULL if the reference is 0, or is not to a record of the right type. */
const void *recording_get(const struct recording *recording, pp_ref ref, enum pp_type type);
const char *recording_string(const struct recording *recording, pp_ref ref);
pp_ref recording_ref(const struct recording *recording, const void *record);

/* Like LIST_EACH, for types of record of which there can be millions. It releases the pages that it
   has passed, so that the whole file is never in memory at once. They can still be read again. */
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

/* Converts a number of ticks, which may be negative, to nanoseconds. */
int64_t recording_ns(const struct recording *recording, int64_t ticks);
/* Converts a timestamp to nanoseconds since the start of the recording. */
int64_t recording_moment_ns(const struct recording *recording, pp_ticks moment);

#endif
