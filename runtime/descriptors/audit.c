#include "descriptors/audit.h"

#include "base/clock.h"
#include "base/options.h"
#include "base/own_thread.h"
#include "base/proc.h"
#include "descriptors/sightings.h"
#include "descriptors/table.h"
#include "descriptors/targets.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

/* A thread that runs on during exit may be between the kernel's open or close and its record. */
static bool is_in_flux(const struct pp_descriptor *known) {
    enum { RECENT_NS = 100000000 };
    return known && known->state == PP_FD_CLOSED &&
           pp_ticks_to_ns(pp_now() - known->opened_at) < RECENT_NS && known->tid != pp_local.tid &&
           !pp_is_only_thread();
}

static void audit_open(int fd, enum pp_descriptor_state state) {
    struct pp_descriptor *known = pp_find_descriptor(fd);
    if (pp_is_open(known) ? known->state != PP_FD_OPEN || pp_ask_kernel_about(known)
                          : is_in_flux(known))
        return;
    struct pp_descriptor *found = pp_opening(fd, PP_KIND_OTHER);
    if (!found)
        return;
    found->opened = state == PP_FD_UNSEEN ? pp_sighted_at(fd) : 0;
    /* Inherited descriptors are not looked up: a server may fork with thousands, and its own
       recording names them. After `attach` they are, since they may be the leak that is being
       sought. */
    if (state != PP_FD_INHERITED || pp_options.attached_pid == (int32_t)pp.header->pid)
        pp_ask_kernel_about(found);
    pp_publish(&found->state, state);
}

static bool is_open_in_kernel(int fd) {
    return pp_syscall(SYS_fcntl, fd, F_GETFD) != -EBADF;
}

/* With no number free for the listing, every number below the limit is open. */
static void audit_full_table(enum pp_descriptor_state state) {
    struct rlimit limit = {0, 0};
    pp_syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    for (int fd = 0; (rlim_t)fd < limit.rlim_cur && is_open_in_kernel(fd); fd++)
        audit_open(fd, state);
}

bool pp_audit_descriptors(enum pp_descriptor_state state) {
    for (struct pp_descriptor *known = NULL; (known = pp_next_descriptor(known));)
        if (pp_is_open(known) && !is_open_in_kernel(known->number))
            pp_end_descriptor(known, NULL);

    struct pp_numbered_entries listing;
    long folder = pp_open_numbered_entries(&listing, "/proc/thread-self/fd");
    if (folder >= 0) {
        for (int32_t fd = 0; pp_next_numbered_entry(&listing, &fd);)
            if (fd != folder)
                audit_open(fd, state);
    } else if (folder == -EMFILE) {
        audit_full_table(state);
    }
    return folder >= 0 || folder == -EMFILE;
}
