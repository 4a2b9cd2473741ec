/* What a descriptor leads to: its kind, and its path, name or socket addresses. */
#ifndef PROFPLUG_RUNTIME_TARGETS_H
#define PROFPLUG_RUNTIME_TARGETS_H

#include "profplug/format.h"

#include <sys/socket.h>

const char *pp_target_of(const struct pp_descriptor *descriptor);
void pp_set_target(struct pp_descriptor *descriptor, const char *target);

enum pp_descriptor_kind pp_socket_kind(int domain, int type);

/* Sets the target to "local" or "local -> peer". If PEER is null the kernel is asked, but it cannot
   tell while a connection is still being made. */
void pp_describe_socket(struct pp_descriptor *descriptor, const struct sockaddr *peer,
                        socklen_t peer_size);

/* Takes kind and target from /proc, where they improve on what is known. Returns false, and changes
   nothing, if the descriptor is plainly not of the kind recorded. */
bool pp_ask_kernel_about(struct pp_descriptor *descriptor);

#endif
