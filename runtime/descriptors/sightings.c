/* libc's own calls of open and socket pass no wrapper. But the kernel hands out the lowest free
   number, so it is enough to look at the first few before and after a call. */
#include "descriptors/sightings.h"

#include "descriptors/table.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/stat.h>

enum { NUMBERS_WATCHED = 2, MOST_PROBES = 16 };

static PP_PER_RECORDING struct pp_map sightings;
/* The last sighting for each wrapped function. While that descriptor stays open the function will
   not open another, so its calls need not be watched. */
static PP_PER_RECORDING struct pp_map latest_by_call;

struct watch {
    enum pp_call_id call;
    int count, numbers[NUMBERS_WATCHED];
};

static bool still_stands(const struct pp_sighting *sighting) {
    struct stat status;
    return sighting && pp_syscall(SYS_fstat, sighting->number, &status) == 0 &&
           status.st_ino == sighting->inode;
}

pp_ref pp_sighted_at(int fd) {
    const struct pp_sighting *sighting = pp_map_get(&sightings, (uint64_t)fd + 1);
    return still_stands(sighting) ? sighting->node : 0;
}

static struct watch begin_watch(enum pp_call_id call) {
    struct watch watch = {call, 0, {0}};
    if (!(pp.counting & PP_WORD_FD) || !pp_thread_records() ||
        still_stands(pp_map_get(&latest_by_call, call + 1)))
        return watch;
    struct stat status;
    for (int fd = 0, probes = 0; watch.count < NUMBERS_WATCHED && probes < MOST_PROBES; fd++) {
        if (pp_is_open(pp_find_descriptor(fd)))
            continue;
        probes++;
        if (pp_syscall(SYS_fstat, fd, &status) == -EBADF)
            watch.numbers[watch.count++] = fd;
    }
    return watch;
}

static void add_sighting(enum pp_call_id call, int fd, uint64_t inode, pp_ref node) {
    struct pp_sighting first = {.record.type = PP_SIGHTING, .number = fd};
    pp_enter_critical();
    struct pp_sighting *sighting =
        pp_add_record(&sightings, (uint64_t)fd + 1, &first.record, sizeof first, sizeof first);
    if (sighting) {
        sighting->node = node;
        sighting->inode = inode;
        pp_map_put(&latest_by_call, call + 1, sighting);
    }
    pp_leave_critical();
}

static void end_watch(const struct watch *watch, const struct pp_caller *caller) {
    struct stat status;
    for (const int *fd = watch->numbers; fd < watch->numbers + watch->count; fd++)
        if (pp_syscall(SYS_fstat, *fd, &status) == 0 && !pp_is_open(pp_find_descriptor(*fd)) &&
            pp_local.seat)
            add_sighting(watch->call, *fd, status.st_ino, pp_ref_to(pp_node_of(caller)));
}

static long pass_on_watched(enum pp_call_id id, const struct pp_call *call) {
    struct watch watch = begin_watch(id);
    long result = pp_pass_on(call);
    end_watch(&watch, call->caller);
    return result;
}

#define PP_KEEPING_PRINTF(name)
#define PP_KEEPING_CALL(name) PP_DEFINE_WRAPPER(name, pass_on_watched(PP_CALL_##name, &call))
#include "profplug/wrapped_calls.def"

/* Variable arguments cannot be passed on, so these call the versions that take a va_list. */
PP_WRAPPER void __wrap_syslog(int priority, const char *format, ...) {
    struct watch watch = begin_watch(PP_CALL_vsyslog);
    va_list rest;
    va_start(rest, format);
    pp_real[PP_CALL_vsyslog](priority, format, rest);
    va_end(rest);
    end_watch(&watch, &PP_CALLER);
}

PP_WRAPPER void __wrap___syslog_chk(int priority, int level, const char *format, ...) {
    struct watch watch = begin_watch(PP_CALL_vsyslog);
    va_list rest;
    va_start(rest, format);
    pp_real[PP_CALL___vsyslog_chk](priority, level, format, rest);
    va_end(rest);
    end_watch(&watch, &PP_CALLER);
}
