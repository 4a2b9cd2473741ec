/* What the reader needs to know of one version of the format. A `record` has been checked to have
   the type and the least size, and each result starts as all zeros. */
#ifndef READER_DECODER_H
#define READER_DECODER_H

#include "reader/recording.h"

struct decoder {
    /* By enum pp_type, for the records that are the version's own. 0 if it has no such type. */
    size_t least_size[RECORD_TYPES];

    void (*site)(const struct recording *, const void *record, struct recorded_site *);
    void (*object)(const struct recording *, const void *record, struct recorded_object *);
    void (*lock_class)(const struct recording *, const void *record, struct recorded_lock_class *);
    void (*thread)(const void *record, struct recorded_thread *);
    void (*calls)(const struct recording *, const void *record, struct recorded_calls *);
    void (*stack)(const struct recording *, pp_ref stack, struct recorded_stack *);
    void (*counters)(const struct recording *, struct list *);
};

extern const struct decoder format_1_decoder, format_2_decoder;

/* The same for the records that all versions share. */
extern const size_t shared_least_size[RECORD_TYPES];

/* Adds to a site's locations. */
void add_location(const struct recording *recording, struct recorded_site *site,
                  struct recorded_location location);

#endif
