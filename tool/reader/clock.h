#ifndef READER_CLOCK_H
#define READER_CLOCK_H

#include "reader/recording.h"

/* Sets the recording's ns_per_tick, is_calibrated and end, from its header, state and records. */
void clock_calibrate(struct recording *recording);

#endif
