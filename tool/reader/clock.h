/* Converts a recording's ticks to time. */
#ifndef READER_CLOCK_H
#define READER_CLOCK_H

#include "reader/recording.h"

/* Sets the recording's ns_per_tick, is_calibrated and end, from its header, state and records. */
void clock_calibrate(struct recording *recording);

/* The mean nanoseconds per tick between the start and the latest reading of the clock, or 0 if
   there is only one reading. It is more precise than ns_per_tick, but changes while the process
   runs. */
double clock_mean_rate(const struct pp_header *header);

/* Whether a reading of ticks, taken at a known time of day, comes from the same counter as the
   recording's ticks. */
bool clock_is_shared(const struct recording *recording, struct pp_clock_pair by_day);

/* Reads a clock in this process. */
int64_t clock_read_ns(clockid_t clock);

#endif
