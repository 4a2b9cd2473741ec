/* Bytes and strings without libc, whose versions use vector registers and may be intercepted. */
#ifndef PROFPLUG_RUNTIME_TEXT_H
#define PROFPLUG_RUNTIME_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void pp_copy(void *to, const void *from, size_t size);
void pp_zero(void *start, size_t size);
size_t pp_length(const char *text);
bool pp_equal(const char *a, const char *b);
bool pp_starts_with(const char *text, const char *prefix);
const char *pp_base_name(const char *path);

/* These hashes are wide enough to serve as keys in place of what was hashed. They are never 0. */
uint64_t pp_hash_number(uint64_t hash, uint64_t number);
uint64_t pp_hash_text(uint64_t hash, const char *text);
/* SIZE is a multiple of 4. */
uint64_t pp_hash_words(uint64_t hash, const void *bytes, size_t size);

/* Text being built in a buffer. It is always terminated, and is cut short when the buffer fills. */
struct pp_text {
    char *buffer;
    size_t length, size;
    bool cut;
};

struct pp_text pp_text_in(char *buffer, size_t size);
void pp_append(struct pp_text *text, const char *more);
void pp_append_part(struct pp_text *text, const char *more, size_t longest);
#define pp_append_all(text, ...) pp_append_parts(text, (const char *const[]){__VA_ARGS__, 0})
void pp_append_parts(struct pp_text *text, const char *const parts[]);
void pp_append_number(struct pp_text *text, uint64_t number);
void pp_append_hex(struct pp_text *text, uint64_t number);

/* Reads the digits at *TEXT and moves past them. Fails if there are none, or too many. */
bool pp_read_number(const char **text, uint64_t *number);

#endif
