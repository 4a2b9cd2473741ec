/* The code of a running process: where its functions are, and where it must not be interrupted. */
#ifndef ATTACH_IMAGE_H
#define ATTACH_IMAGE_H

#include "base/list.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct image {
    struct Dwfl *dwfl;
    /* Addresses in the process; 0 if it has none. */
    uint64_t dlopen, signal_return, attach, attach_result;
    bool has_recent_libc;        /* recent enough for the runtime */
    bool has_own_allocator;      /* in the executable, so its inner functions are unknown */
    struct list libc, forbidden; /* struct code_range */
};

/* Reads the symbols of what `pid` has loaded. NULL if its mappings cannot be read. */
struct image *image_open(pid_t pid);
void image_close(struct image *image);

/* Whether a stopped thread could safely call dlopen: it must not be inside an allocator, the loader
   or a signal handler. `is_waiting` means that it is in a blocking call. */
bool may_load_from(const struct image *image, pid_t tid, bool is_waiting);

/* A quick first test of the same, from only the next instruction of a thread that is not
   waiting. */
bool may_load_at(const struct image *image, uint64_t pc);

#endif
