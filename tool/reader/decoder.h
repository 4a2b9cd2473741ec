/* Each version of the file format has a decoder. When its functions are called, the record's type
   and size have been checked, and the result has been zeroed. */
#ifndef READER_DECODER_H
#define READER_DECODER_H

#include "reader/recording.h"

struct decoder {
    /* The least size of each enum pp_type whose layout belongs to this version, and 0 for the
       rest. */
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

/* The least size of each record that is the same in all versions. */
extern const size_t shared_least_size[RECORD_TYPES];

/* Adds to a site's locations. */
void add_location(const struct recording *recording, struct recorded_site *site,
                  struct recorded_location location);

#endif
