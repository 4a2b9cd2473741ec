#include "wall/details.h"

#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>

static PP_PER_RECORDING struct pp_map details;

static pp_ref remember(uint64_t key, const char *text) {
    pp_enter_critical();
    pp_ref detail = pp_intern(text);
    if (detail && pp_map_reserve(&details))
        pp_map_put(&details, key, (void *)(uintptr_t)detail);
    pp_leave_critical();
    return detail;
}

pp_ref pp_detail(const char *text) {
    pp_ref known = (pp_ref)(uintptr_t)pp_map_get(&details, (uintptr_t)text);
    return known || !*text || pp_recording_is_full() ? known : remember((uintptr_t)text, text);
}

static const char *kind_of(unsigned type) {
    switch (type) {
    case S_IFIFO:
        return "pipe";
    case S_IFSOCK:
        return "socket";
    case S_IFCHR:
    case S_IFBLK:
        return "device";
    case S_IFREG:
    case S_IFDIR:
        return "file";
    default:
        return "event"; /* an eventfd, a timerfd and their kin have no type */
    }
}

/* A plain stat would make NFS write its cache out. */
static pp_ref add_kind_at(pp_ref detail, int folder, const char *path) {
    struct statx status;
    if (!detail || pp_syscall(SYS_statx, folder, path, AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                              STATX_TYPE, &status) < 0)
        return detail;
    uint64_t key = pp_key(1, detail, status.stx_mode & S_IFMT);
    pp_ref known = (pp_ref)(uintptr_t)pp_map_get(&details, key);
    if (known)
        return known;
    char buffer[48];
    struct pp_text text = pp_text_in(buffer, sizeof buffer);
    pp_append_all(&text, pp_text_at(detail), " ", kind_of(status.stx_mode & S_IFMT));
    return remember(key, buffer);
}

pp_ref pp_add_descriptor_kind(pp_ref detail, int fd) {
    return add_kind_at(detail, fd, "");
}

pp_ref pp_add_others_descriptor_kind(pp_ref detail, int32_t tid, int fd) {
    char buffer[64];
    struct pp_text path = pp_text_in(buffer, sizeof buffer);
    pp_append(&path, "/proc/self/task/");
    pp_append_number(&path, (uint64_t)tid);
    pp_append(&path, "/fd/");
    pp_append_number(&path, (uint64_t)fd);
    return add_kind_at(detail, AT_FDCWD, buffer);
}

const struct pp_system_wait *pp_system_wait_for(long number) {
    static const struct pp_system_wait waits[] = {
#define PP_SYSTEM_WAIT(name, cause, has_descriptor)                                                \
    {SYS_##name, PP_CAUSE_##cause == PP_CAUSE_FUTEX ? "" : #name, PP_CAUSE_##cause, has_descriptor},
#include "profplug/system_waits.def"
    };
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++)
        if (waits[i].number == number)
            return &waits[i];
    return NULL;
}
