/* Which requests of ioctl and bpf make a descriptor. */
#ifndef PROFPLUG_RUNTIME_DESCRIPTOR_REQUESTS_H
#define PROFPLUG_RUNTIME_DESCRIPTOR_REQUESTS_H

#include <stdbool.h>

/* The descriptor that a successful ioctl made, or -1. */
int pp_descriptor_from_ioctl(unsigned request, const void *argument, int result);

bool pp_bpf_makes_descriptor(int command);

#endif
