/* Numbers as people read and type them. Results are in the shared pool. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

enum unit { UNIT_COUNT, UNIT_NANOSECONDS, UNIT_BYTES, UNIT_SAMPLES };

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

const char *format_count(int64_t count); /* 1,234,567 */
const char *format_duration(int64_t ns); /* 41 µs, 4.1 ms, 2h 05m */
const char *format_size(int64_t bytes);  /* 377 B, 1.5 MiB */
const char *format_value(int64_t value, enum unit unit);
const char *format_change(int64_t change, enum unit unit);  /* +3, -1.5 MiB, 0 */
const char *format_share(int64_t part, int64_t whole);      /* 12.5% */
const char *format_ratio(int64_t part, int64_t unit);       /* 2.5×, 1,400× */
const char *format_plural(int64_t count, const char *noun); /* 1 lock, 2 locks */

/* Reads "250", "1.5ms" or "64 MiB". A number with no suffix is in the unit itself. */
bool parse_value(const char *text, enum unit unit, int64_t *value);

/* Rounds, and stays far enough inside the type's range for sums and differences. */
int64_t whole_number(double number);

#endif
