/* Reading DWARF's encodings. Past the end everything reads as 0, and `is_damaged` is set. */
#ifndef PROFPLUG_RUNTIME_UNWIND_BYTES_H
#define PROFPLUG_RUNTIME_UNWIND_BYTES_H

#include "base/system.h"

struct pp_bytes {
    const uint8_t *at, *end;
    bool is_damaged;
};

static inline bool pp_has_bytes(const struct pp_bytes *bytes) {
    return bytes->at < bytes->end && !bytes->is_damaged;
}

/* The next SIZE bytes, which BYTES moves past. */
static inline struct pp_bytes pp_take_bytes(struct pp_bytes *bytes, uint64_t size) {
    bytes->is_damaged |= size > (uint64_t)(bytes->end - bytes->at);
    const uint8_t *start = bytes->at;
    bytes->at = bytes->is_damaged ? bytes->end : start + size;
    return (struct pp_bytes){start, bytes->is_damaged ? start : bytes->at, bytes->is_damaged};
}

static inline uint64_t pp_take_unsigned(struct pp_bytes *bytes, unsigned size) {
    struct pp_bytes field = pp_take_bytes(bytes, size);
    uint64_t value = 0;
    while (field.end > field.at)
        value = value << 8 | *--field.end;
    return value;
}

static inline uint64_t pp_extend_sign(uint64_t value, unsigned bits) {
    return bits < 64 && value >> (bits - 1) ? value | ~0ULL << bits : value;
}

static inline uint64_t pp_take_signed(struct pp_bytes *bytes, unsigned size) {
    return pp_extend_sign(pp_take_unsigned(bytes, size), 8 * size);
}

static inline uint64_t pp_take_leb128(struct pp_bytes *bytes, bool is_signed) {
    uint64_t value = 0;
    unsigned bits = 0;
    for (uint64_t byte = 0x80; (byte & 0x80) && bits < 64; bits += 7) {
        byte = pp_take_unsigned(bytes, 1);
        value |= (byte & 0x7f) << bits;
    }
    return is_signed ? pp_extend_sign(value, bits) : value;
}

static inline uint64_t pp_take_uleb128(struct pp_bytes *bytes) {
    return pp_take_leb128(bytes, false);
}

/* Takes a ULEB128 length, and returns that many of the bytes after it. */
static inline struct pp_bytes pp_take_counted_bytes(struct pp_bytes *bytes) {
    return pp_take_bytes(bytes, pp_take_uleb128(bytes));
}

#endif
