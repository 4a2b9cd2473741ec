#ifndef READER_CLOCK_H
#define READER_CLOCK_H

#include "reader/recording.h"

/* Sets the recording's ns_per_tick, is_calibrated and end, from its header, state and records. */
void clock_calibrate(struct recording *recording);

/* Nanoseconds for each tick from the start to the latest pair of readings, or 0 if they are one.
   It is finer than the recording's ns_per_tick, but changes while the process runs. */
double clock_mean_rate(const struct pp_header *header);

/* Whether ticks that were read at a time of day come from the recording's own counter. */
bool clock_is_shared(const struct recording *recording, struct pp_clock_pair by_day);

/* One of this command's clocks. */
int64_t clock_read_ns(clockid_t clock);

#endif
