#include "base/text.h"

typedef uint64_t any_word __attribute__((aligned(1), may_alias));

void pp_copy(void *to, const void *from, size_t size) {
    size_t done = 0;
    for (; done + sizeof(any_word) <= size; done += sizeof(any_word))
        *(any_word *)((char *)to + done) = *(const any_word *)((const char *)from + done);
    for (; done < size; done++)
        ((char *)to)[done] = ((const char *)from)[done];
}

void pp_zero(void *start, size_t size) {
    size_t done = 0;
#pragma GCC unroll 8
    for (; done + sizeof(any_word) <= size; done += sizeof(any_word))
        *(any_word *)((char *)start + done) = 0;
    for (; done < size; done++)
        ((char *)start)[done] = 0;
}

/* The compiler calls this to clear a struct, and libc's would change vector registers. */
void *memset(void *start, int byte, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((volatile char *)start)[i] = (char)byte;
    return start;
}

size_t pp_length(const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

bool pp_starts_with(const char *text, const char *prefix) {
    for (; *prefix && *prefix == *text; prefix++)
        text++;
    return !*prefix;
}

bool pp_equal(const char *a, const char *b) {
    return pp_starts_with(a, b) && !a[pp_length(b)];
}

const char *pp_base_name(const char *path) {
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

uint64_t pp_hash_number(uint64_t hash, uint64_t number) {
    hash = (hash ^ (hash >> 29) ^ 0x6a09e667f3bcc908) * 0xbf58476d1ce4e5b9 + number;
    hash = (hash ^ (hash >> 32)) * 0x94d049bb133111eb;
    return hash ? hash : 1;
}

uint64_t pp_hash_text(uint64_t hash, const char *text) {
    uint64_t word = 0;
    for (size_t i = 1; *text; text++, i++) {
        word = word << 8 | (unsigned char)*text;
        if (i % sizeof word == 0) {
            hash = pp_hash_number(hash, word);
            word = 0;
        }
    }
    return pp_hash_number(hash, word);
}

uint64_t pp_hash_words(uint64_t hash, const void *bytes, size_t size) {
    typedef uint32_t any_word __attribute__((may_alias));
    for (const any_word *word = bytes; size; size -= sizeof *word)
        hash = pp_hash_number(hash, *word++);
    return hash;
}

struct pp_text pp_text_in(char *buffer, size_t size) {
    buffer[0] = '\0';
    return (struct pp_text){.buffer = buffer, .size = size};
}

void pp_append_part(struct pp_text *text, const char *more, size_t longest) {
    char *at = text->buffer + text->length;
    size_t room = text->size - text->length - 1;
    size_t count = 0;
    for (; count < longest && count < room && more[count]; count++)
        at[count] = more[count];
    text->cut |= count < longest && more[count];
    at[count] = '\0';
    text->length += count;
}

void pp_append(struct pp_text *text, const char *more) {
    pp_append_part(text, more, SIZE_MAX);
}

void pp_append_parts(struct pp_text *text, const char *const parts[]) {
    for (; *parts; parts++)
        pp_append(text, *parts);
}

static void append_digits(struct pp_text *text, uint64_t number, unsigned base) {
    char digits[sizeof "18446744073709551615"];
    char *first = digits + sizeof digits - 1;
    *first = '\0';
    do {
        *--first = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    pp_append(text, first);
}

void pp_append_number(struct pp_text *text, uint64_t number) {
    append_digits(text, number, 10);
}

void pp_append_hex(struct pp_text *text, uint64_t number) {
    append_digits(text, number, 16);
}

bool pp_read_number(const char **text, uint64_t *number) {
    const char *start = *text;
    for (*number = 0; **text >= '0' && **text <= '9'; ++*text)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **text - '0', number))
            return false;
    return *text != start;
}
