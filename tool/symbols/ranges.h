/* Ranges of addresses, which may overlap. All zeros is an empty set. */
#ifndef SYMBOLS_RANGES_H
#define SYMBOLS_RANGES_H

#include "base/list.h"

#include <stdint.h>

struct ranges {
    struct list all;
    size_t sorted_count;
};

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, const void *item);

/* The items whose ranges hold an address, with those that start nearest to it first. */
struct list ranges_at(struct ranges *ranges, uint64_t address);

#endif
