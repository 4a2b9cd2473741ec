/* The recording as the runtime's memory: a shared mapping of the output file. */
#ifndef PROFPLUG_RUNTIME_RECORDING_H
#define PROFPLUG_RUNTIME_RECORDING_H

#include "base/map.h"

enum {
    PP_PROBED_WORDS = PP_WORD_CALLS | PP_WORD_TIME | PP_WORD_TRACE_CALLS | PP_WORD_SLOW,
    PP_LOCK_WORDS = PP_WORD_LOCK | PP_WORD_LOCK_CONTENDED,
    PP_MEM_WORDS = PP_WORD_MEM | PP_WORD_MEM_SAMPLE,
};

/* Each of these goes up at a change that makes threads' caches stale. Neither is ever 0. */
union pp_generations {
    struct {
        uint32_t code;   /* an address may have come to mean other code */
        uint32_t probes; /* the words that probes serve have changed */
    };
    uint64_t both;
};

/* The state that every event reads. It fits in a cache line, which hardly ever changes. */
struct pp_runtime {
    _Alignas(PP_UNIT) struct pp_header *header;
    uint32_t tracked;  /* the words whose state, such as open descriptors, is kept up */
    uint32_t counting; /* the words being counted; a copy of header->counting */
    union pp_generations generations;
    pp_ticks probe_ticks;
    pp_ticks throttle_ticks;
    uint32_t identity; /* differs from one recording to another */
    bool uses_monotonic_clock;
    bool is_forked_child; /* of a process that was recording */
    bool has_libcs_heap;  /* glibc's heap, whose functions never call each other's wrappers */
};

extern struct pp_runtime pp __attribute__((visibility("hidden")));

/* lock:contended shares the state of `lock`. */
PP_INLINE uint32_t pp_words_to_track(uint32_t words) {
    return words | (words & PP_WORD_LOCK_CONTENDED ? PP_WORD_LOCK : 0);
}

/* The record that REF refers to. */
PP_INLINE void *pp_at(pp_ref ref) {
    return (char *)pp.header + (size_t)ref * PP_UNIT;
}

/* The same, where the record must be of one TYPE. */
PP_INLINE void *pp_record_at(pp_ref ref, enum pp_type type) {
    pp_assert(ref && (size_t)ref * PP_UNIT < pp.header->used);
    pp_assert(((const struct pp_record *)pp_at(ref))->type == type);
    return pp_at(ref);
}

/* The text of a string record. */
PP_INLINE const char *pp_text_at(pp_ref string) {
    return ((const struct pp_string *)pp_at(string))->text;
}

/* The reference to RECORD, which must not be null. */
PP_INLINE pp_ref pp_ref_to(const void *record) {
    pp_assert((size_t)((const char *)record - (char *)pp.header) < pp.header->used);
    return (pp_ref)((size_t)((const char *)record - (char *)pp.header) / PP_UNIT);
}

/* The same, but 0 for null. */
PP_INLINE pp_ref pp_ref_of(const void *record) {
    return record ? pp_ref_to(record) : 0;
}

/* Counts COUNT things that could not be recorded, so that the report can say so. */
PP_INLINE void pp_lose(enum pp_loss what, uint64_t count) {
    pp_shared_add(&pp.header->losses[what], count);
}

/* Creates the file and maps it, or says why not and returns false. In a forked child the new
   mapping takes the place of the parent's, and is private memory if there can be no file. */
bool pp_open_recording(void);

/* Marks the recording finished, and gives back the part of the file that it never used. */
void pp_close_recording(void);
/* In a forked child: puts private memory that starts as COPY in the place of the parent's file. */
void pp_detach_recording(const void *copy, size_t size);

/* Before an exec: cuts the file to its content, from where it can grow again. Returns the length
   that pp_untrim_recording restores if the exec fails. */
size_t pp_trim_recording(void);
void pp_untrim_recording(size_t length);

/* Lengthens the file well ahead of need, before the process loses the right to. */
void pp_reserve_room(void);

/* False in a child that has no recording of its own, and sees its parent's. */
bool pp_is_recorded_process(void);

/* The file's absolute path, or "" on private memory. */
const char *pp_recording_path(void);

/* A zeroed record of SIZE bytes, or null when there is no room. Only within the critical section.
   Readers pass over it until pp_finish gives it a type; that returns the record. */
void *pp_begin_record(size_t size);
void *pp_finish(void *record, enum pp_type type);

/* Finds the record that MAP has under KEY, or else adds one of SIZE bytes. A new one starts as a
   copy of the FIRST_SIZE bytes at FIRST, which also give its type. Returns null if there is no
   room. */
void *pp_add_record(struct pp_map *map, uint64_t key, const struct pp_record *first,
                    size_t first_size, size_t size);

/* Makes no more records, and says so once. ERROR is the negated errno of the cause. */
void pp_stop_growing(long error);

/* Whether pp_begin_record is sure to fail, for callers that would rather not try at every event. */
bool pp_recording_is_full(void);

/* The record after RECORD, or the first for null; null at the end. */
struct pp_record *pp_next_record(struct pp_record *record);

/* The one string record that holds TEXT, or 0 when there is no room. */
pp_ref pp_intern(const char *text);

#endif
