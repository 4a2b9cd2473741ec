/* Descriptors that libc opens for itself and keeps. They are not the program's to close, so they
   stay out of FD_LIVE; a sighting only says during which call one appeared. */
#ifndef PROFPLUG_RUNTIME_SIGHTINGS_H
#define PROFPLUG_RUNTIME_SIGHTINGS_H

#include "profplug/format.h"

/* The node of the call during which libc opened FD, or 0 if that is not known. */
pp_ref pp_sighted_at(int fd);

#endif
