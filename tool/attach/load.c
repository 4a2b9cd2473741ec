#include "attach/load.h"

#include "attach/borrow.h"
#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/units.h"
#include "reader/blocked.h"
#include "reader/clock.h"
#include "reader/tasks.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <profplug/abi.h>
#include <profplug/attach.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_S = 10, PAUSE_US = 2000 };

/* ---- Obstacles ---- */

static long status_number(pid_t task, const char *key) {
    return strtol(task_status_value(task, key), NULL, 10);
}

static void refuse_if_unfit(pid_t pid, const struct loading *loading) {
    pid_t live_tid = task_live_thread(pid);
    long tracer = status_number(live_tid, "TracerPid:");
    if (!can_borrow_threads)
        fail("attach works only on x86-64; start the program with `profplug run`");
    if (tracer)
        fail("process %d is being traced by process %ld; detach that debugger or tracer first", pid,
             tracer);
    if (task_state(live_tid) == 'T')
        fail("process %d is stopped; `kill -CONT %d` lets it go on", pid, pid);
    if (!may_inspect(live_tid))
        fail("process %d may not be traced; try as root, or as its user with "
             "kernel.yama.ptrace_scope set to 0",
             pid);
    if (strstr(task_status_value(live_tid, "x86_Thread_features:"), "shstk"))
        fail("process %d has a shadow stack, on which no call can be planted; start it with "
             "`profplug run`",
             pid);
    if (!loading->ignores_filter &&
        status_number(live_tid, "Seccomp_filters:") >
            status_number(task_id_in_proc(getpid()), "Seccomp_filters:"))
        fail("process %d has a seccomp filter, which may kill it for a call of the runtime's. If "
             "that is systemd's @system-service or a container's usual one, add --force",
             pid);
}

static struct image *open_image(pid_t pid) {
    struct image *image = image_open(pid);
    if (!image)
        fail("cannot read the mappings of process %d; it may have ended", pid);
    if (!image->libc.count)
        fail("process %d is statically linked, or does not use glibc, and cannot load the runtime; "
             "`profplug stacks` and `check` can still look at it",
             pid);
    if (!image->dlopen || !image->signal_return || !image->has_recent_libc)
        fail("process %d has a glibc older than 2.35, or is not a 64-bit program", pid);
    return image;
}

/* ---- The runtime, where the process can reach it ---- */

static const char *copied_runtime;

static void remove_copy(void) {
    if (!copied_runtime)
        return;
    unlink(copied_runtime);
    rmdir(text_copy(copied_runtime, (size_t)(strrchr(copied_runtime, '/') - copied_runtime)));
}

static bool is_open_to_all(const char *path) {
    struct stat status;
    for (char *folder = text_format("%s", path), *slash; (slash = strrchr(folder, '/'));
         *slash = '\0')
        if (stat(folder, &status) != 0 ||
            !(status.st_mode & (S_ISDIR(status.st_mode) ? S_IXOTH : S_IROTH)))
            return false;
    return true;
}

static const char *root_of(pid_t pid) {
    return text_format("/proc/%d/root", task_live_thread(pid));
}

static bool is_mounted_without(const char *path, unsigned long flags) {
    struct statvfs mount;
    return statvfs(path, &mount) == 0 && !(mount.f_flag & flags);
}

/* A container may have no /tmp, or have it mounted read-only or noexec. */
#define SCRATCH_FOLDERS "/tmp, /var/tmp or /dev/shm"

/* Returns the folder as the process names it, or NULL. */
static const char *scratch_folder_of(pid_t pid, unsigned long unwanted_flags) {
    static const char *const folders[] = {"/tmp", "/var/tmp", "/dev/shm", NULL};
    const char *const *folder = folders;
    while (*folder && !is_mounted_without(text_format("%s%s", root_of(pid), *folder),
                                          ST_RDONLY | unwanted_flags))
        folder++;
    return *folder;
}

/* A process in a container, or of another user, gets a copy of its own. */
static const char *runtime_for(pid_t pid, const char *runtime) {
    const char *root = root_of(pid);
    struct stat here, there, process;
    const char *same_path = text_format("%s%s", root, runtime);
    if (stat(runtime, &here) == 0 && stat(same_path, &there) == 0 &&
        is_mounted_without(same_path, ST_NOEXEC) && here.st_dev == there.st_dev &&
        here.st_ino == there.st_ino && stat(text_format("/proc/%d", pid), &process) == 0 &&
        ((process.st_uid == geteuid() && process.st_uid) || is_open_to_all(runtime)))
        return runtime;
    const char *scratch = scratch_folder_of(pid, ST_NOEXEC);
    if (!scratch)
        fail("process %d cannot reach %s, and a copy needs a " SCRATCH_FOLDERS " there that is "
             "neither read-only nor noexec; mount one, or mount the runtime at that same path",
             pid, runtime);
    char *folder = text_format("%s%s/profplug-XXXXXX", root, scratch);
    if (!mkdtemp(folder))
        fail("process %d cannot reach %s, and its %s takes no copy: %s", pid, runtime, scratch,
             strerror(errno));
    copied_runtime = text_format("%s/%s", folder, PP_RUNTIME_NAME);
    atexit(remove_copy);
    int from = open(runtime, O_RDONLY | O_CLOEXEC);
    int to = open(copied_runtime, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0755);
    if (sendfile(to, from, NULL, (size_t)here.st_size) != here.st_size || fchmod(to, 0755) != 0 ||
        close(to) != 0 || chmod(folder, 0755) != 0)
        fail("cannot copy the runtime to %s: %s", copied_runtime, strerror(errno));
    close(from);
    return copied_runtime + strlen(root);
}

/* ---- The two calls ---- */

static bool has_time_left(int64_t began_ns) {
    return clock_read_ns(CLOCK_MONOTONIC) - began_ns < PATIENCE_S * NS_PER_SECOND;
}

/* Remembers a sleeping thread that could not be borrowed, so that it is not stopped again until it
   has run. */
struct refusal {
    int64_t tid;
    char times[64];
};

/* Stopping such a thread would make its call return only part of the message. */
static bool waits_for_whole_message(const struct blocked_call *call) {
    return (call->number == SYS_recvfrom && (call->arguments[3] & MSG_WAITALL)) ||
           (call->number == SYS_recvmsg && (call->arguments[2] & MSG_WAITALL));
}

static enum borrowing try_thread(const struct image *image, pid_t pid, pid_t tid,
                                 const struct borrowed_call *call, struct map *refusals) {
    struct refusal *refusal = MAP_INTERN(refusals, (&(struct refusal){.tid = tid}), times);
    void *mark = pool_mark();
    struct blocked_call blocked = read_blocked_call(pid, tid);
    bool is_worth_trying =
        !blocked.is_asleep ||
        (blocked.is_known && is_repeatable_wait(blocked.number) &&
         !waits_for_whole_message(&blocked) && strcmp(blocked.times, refusal->times) != 0);
    enum borrowing result = is_worth_trying ? try_to_borrow(image, tid, call) : NOT_NOW;
    if (result == NOT_NOW && blocked.is_asleep) {
        usleep(PAUSE_US);
        snprintf(refusal->times, sizeof refusal->times, "%s", read_blocked_call(pid, tid).times);
    }
    pool_rewind(mark);
    return result;
}

/* Tries `only` if that is set, and else each thread in turn. Returns the one that makes the call.
 */
static pid_t call_in_process(const struct image *image, pid_t pid, pid_t only,
                             const struct borrowed_call *call) {
    struct map refusals = {.entries.pool = pool_create()};
    for (int64_t began_ns = clock_read_ns(CLOCK_MONOTONIC); has_time_left(began_ns);) {
        struct list threads = task_ids_in(text_format("/proc/%d/task", pid));
        if (!threads.count)
            fail("process %d has ended", pid);
        LIST_EACH (const pid_t, tid, &threads) {
            if (task_state(*tid) == 'Z' || (only && *tid != only))
                continue;
            enum borrowing result = try_thread(image, pid, *tid, call, &refusals);
            if (result == BORROWED)
                return *tid;
            if (result == NOT_PERMITTED && strchr("RSD", task_state(*tid)) && task_state(*tid))
                fail("process %d may not be traced: %s", pid, strerror(errno));
        }
    }
    fail("in %d s no thread of process %d was at a point where it could load the runtime: each was "
         "in an allocator, the loader, a signal handler, a coroutine or code with no unwind tables",
         PATIENCE_S, pid);
}

static struct image *image_with_runtime(pid_t pid, const struct loading *loading, pid_t *loader) {
    struct image *image = open_image(pid);
    if (image->attach)
        return image;
    const char *path = runtime_for(pid, loading->runtime);
    *loader =
        call_in_process(image, pid, 0, &(struct borrowed_call){image->dlopen, path, RTLD_NOW});
    for (int64_t began_ns = clock_read_ns(CLOCK_MONOTONIC); !image->attach; usleep(PAUSE_US)) {
        if (!has_time_left(began_ns))
            fail("process %d did not load %s. Its sandbox may forbid that, or it may "
                 "hang in its loader: see `profplug stacks %d`",
                 pid, path, pid);
        image_close(image);
        image = open_image(pid);
    }
    return image;
}

static struct pp_attach_result result_in(pid_t pid, const struct image *image) {
    struct pp_attach_result result;
    if (!read_memory_of(task_live_thread(pid), image->attach_result, &result, sizeof result))
        fail("process %d has ended", pid);
    result.messages[sizeof result.messages - 1] = '\0';
    return result;
}

/* The second call goes to the thread that loaded the runtime. That thread cannot be borrowed again
   until dlopen has returned, so loading is then complete. */
static void load_and_start(pid_t pid, const struct loading *loading) {
    pid_t loader = 0;
    refuse_if_unfit(pid, loading);
    const char *scratch = scratch_folder_of(pid, 0);
    if (!scratch)
        fail("process %d has no writable " SCRATCH_FOLDERS " to record in; mount one there", pid);
    const char *words = text_format("paused,quiet,out=%s/%s", scratch, loading->file_name);
    struct image *image = image_with_runtime(pid, loading, &loader);
    uint32_t calls_before = loader ? 0 : result_in(pid, image).calls_finished;
    call_in_process(image, pid, loader, &(struct borrowed_call){image->attach, words, 0});
    struct pp_attach_result result;
    for (int64_t began_ns = clock_read_ns(CLOCK_MONOTONIC);
         (result = result_in(pid, image)).calls_finished == calls_before; usleep(PAUSE_US))
        if (!has_time_left(began_ns))
            fail("process %d has not finished starting the runtime; see `profplug stacks %d`", pid,
                 pid);
    if (*result.messages)
        notice("process %d: %s", pid, result.messages);
}

/* The helper of an `attach` that was killed finishes its work, and would be taken for a debugger.
   So helpers take turns, by a lock on a file that only those who may trace the process can open. */
static void await_turn(pid_t pid) {
    int memory = open(text_format("/proc/%d/mem", pid), O_RDONLY | O_CLOEXEC);
    if (memory >= 0)
        flock(memory, LOCK_EX);
}

bool load_runtime_into(pid_t pid, const struct loading *loading) {
    fflush(NULL);
    pid_t helper = fork();
    if (helper < 0)
        fail("cannot start a process: %s", strerror(errno));
    if (helper == 0) {
        setsid();
        signal(SIGPIPE, SIG_IGN);
        await_turn(pid);
        load_and_start(pid, loading);
        exit(STATUS_FINE);
    }
    int status = 0;
    while (waitpid(helper, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}
