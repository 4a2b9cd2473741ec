/* Numbers as people type them. */
#ifndef PROFPLUG_RUNTIME_QUANTITY_H
#define PROFPLUG_RUNTIME_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

enum pp_quantity {
    PP_AS_COUNT,   /* 250 */
    PP_AS_SIZE,    /* bytes: 4096, 64K, 1.5GiB */
    PP_AS_TIME,    /* nanoseconds: 250ms, 10s, 5m, 1h; a bare number is seconds */
    PP_AS_DECIMAL, /* thousandths: 2.5 */
};

/* Reads one at *TEXT and moves past it. */
bool pp_read_quantity(const char **text, enum pp_quantity quantity, uint64_t *value);

/* Says what pp_read_quantity wanted, as "needs ...". */
const char *pp_quantity_needs(enum pp_quantity quantity);

#endif
