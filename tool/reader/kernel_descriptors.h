/* What the kernel says that a running process has open. */
#ifndef READER_KERNEL_DESCRIPTORS_H
#define READER_KERNEL_DESCRIPTORS_H

#include "base/map.h"

#include <profplug/format.h>
#include <sys/types.h>

struct kernel_descriptor {
    int64_t number;
    const char *link;   /* as in /proc/PID/fd */
    const char *target; /* a socket's addresses, or else the link */
    enum pp_descriptor_kind kind;
    const char *socket_state; /* of a TCP socket that the kernel lists, as "CLOSE_WAIT"; or NULL */
};

/* Fills a map of struct kernel_descriptor, keyed by number. Returns false if /proc cannot be
   read. */
bool kernel_descriptors_read(pid_t pid, struct map *descriptors);

/* What one descriptor leads to at this moment, or NULL if it is closed. */
const char *kernel_descriptor_link(pid_t pid, int64_t number);

/* The same as an inode number, or 0. */
uint64_t kernel_descriptor_inode(pid_t pid, int64_t number);

bool link_suits_kind(const char *link, enum pp_descriptor_kind kind);

#endif
