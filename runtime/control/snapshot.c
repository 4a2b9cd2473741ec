#include "control/snapshot.h"

#include "base/clock.h"
#include "base/text.h"
#include "cpu/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <profplug/snapshot.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

static long append_bytes(long fd, const void *start, size_t from, size_t to) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    pp_syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    if (to + PP_REASON_SIZE > limit.rlim_cur) /* the write would raise SIGXFSZ */
        return -EFBIG;
    while (from < to) {
        long written = pp_syscall(SYS_write, fd, (const char *)start + from, to - from);
        if (written < 0 && written != -EINTR)
            return written;
        from += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

/* Copies the recording in two parts, and returns its size. The first part may refer to records that
   were made while it was copied. So those are copied next, within the critical section, where no
   more can be made. */
static long copy_records(long fd) {
    pp_enter_critical();
    size_t early = pp.header->used;
    pp_leave_critical();
    long result = append_bytes(fd, pp.header, 0, early);
    pp_enter_critical();
    size_t size = pp.header->used;
    if (result == 0)
        result = append_bytes(fd, pp.header, early, size);
    pp_leave_critical();
    return result < 0 ? result : (long)size;
}

static long append_reason(long fd, const char *reason) {
    union {
        struct pp_string string;
        char bytes[PP_REASON_SIZE];
    } record;
    pp_zero(&record, sizeof record);
    record.string.record = (struct pp_record){PP_STRING, PP_REASON_SIZE / PP_UNIT};
    struct pp_text text = pp_text_in(record.bytes + sizeof record.string, PP_LONGEST_REASON + 1);
    pp_append(&text, reason);
    return append_bytes(fd, &record, 0, sizeof record);
}

static long reconcile(long fd, size_t size, pp_ticks began) {
    long start = pp_syscall(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (start < 0)
        return start;
    struct pp_header *header = (struct pp_header *)start;
    pp_mark_as_snapshot(header, size, pp_now());
    for (const struct pp_record *live = NULL;
         (live = pp_next_record((struct pp_record *)live)) && pp_ref_of(live) < size / PP_UNIT;) {
        struct pp_record *copy = (void *)((char *)header + (size_t)pp_ref_of(live) * PP_UNIT);
        pp_reconcile_copy(header, copy, live, began);
        if (copy->type == PP_MAILBOX)
            pp_zero(copy + 1, sizeof(struct pp_mailbox) - sizeof *copy);
    }
    pp_unmap_pages(header, size);
    return 0;
}

static long fill(long fd, const char *reason) {
    pp_syscall(SYS_fchmod, fd, 0600); /* whatever the umask */
    pp_settle_samples();
    pp_refine_clock(true);
    pp_ticks began = pp_now();
    long size = copy_records(fd);
    long result = size < 0 ? size : append_reason(fd, reason);
    return result < 0 ? result : reconcile(fd, (size_t)size, began);
}

/* Returns 0 if PATH is a snapshot, else a negated errno. */
static long check_snapshot(const char *path) {
    struct stat status = {0};
    struct pp_header header = {0};
    long result = pp_syscall(SYS_newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW);
    if (result < 0 || !S_ISREG(status.st_mode))
        return result < 0 ? result : -EEXIST;
    long fd =
        pp_syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return fd;
    pp_syscall(SYS_read, fd, &header, sizeof header);
    pp_syscall(SYS_close, fd);
    return pp_starts_with(header.magic, PP_MAGIC) && header.state == PP_SNAPSHOT ? 0 : -EEXIST;
}

long pp_write_snapshot(const char *path, const char *reason) {
    static char draft[PATH_MAX];
    long result = check_snapshot(path);
    if (result < 0 && result != -ENOENT)
        return result;
    struct pp_text name = pp_text_in(draft, sizeof draft);
    pp_append_part(&name, path, (size_t)(pp_base_name(path) - path));
    pp_append(&name, ".profplug-");
    pp_append_hex(&name, pp_hash_number(pp_now(), (uint64_t)pp.header->pid));
    if (name.cut)
        return -ENAMETOOLONG;
    long fd = pp_syscall(SYS_openat, AT_FDCWD, draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return fd;
    result = fill(fd, reason);
    pp_syscall(SYS_close, fd);
    if (result == 0)
        result = pp_syscall(SYS_renameat, AT_FDCWD, draft, AT_FDCWD, path);
    if (result < 0)
        pp_syscall(SYS_unlinkat, AT_FDCWD, draft, 0);
    return result;
}

void pp_remove_snapshot(const char *path) {
    if (check_snapshot(path) == 0)
        pp_syscall(SYS_unlinkat, AT_FDCWD, path, 0);
}
