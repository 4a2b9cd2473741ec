/* The wrappers of descriptor calls. Each handler serves the rows of wrapped_calls.def that name it,
   and a macro near the end makes a wrapper of each row. An open and a close go these ways:

     __wrap_open  -> make_call -> returns_fd -> the real open
                                             -> pp_opening       finds the number's record
                                             -> pp_opened        captures the path, and counts it

     __wrap_close -> make_call -> closes     -> pp_begin_close   takes it out of FD_LIVE
                                             -> the real close
                                             -> pp_end_close     reports a double close

   The functions on the right are in table.c. The busiest handlers are inlined into their wrappers,
   since the processor mispredicts each return from a frame that a system call has passed through.
 */
#include "descriptors/calls.h"

#include "base/clock.h"
#include "descriptors/exec_leaks.h"
#include "descriptors/requests.h"
#include "descriptors/table.h"
#include "descriptors/targets.h"
#include "wall/details.h"
#include "wall/waits.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

typedef long handler(const struct pp_call *call);

/* ---- What the handlers share ---- */

static bool is_watched(void) {
    return (pp.tracked & PP_WORD_FD) && pp_thread_records();
}

static struct pp_node *node_of(const struct pp_call *call) {
    return pp_node_of(call->caller);
}

static int int_argument(const struct pp_call *call, int argument) {
    return (int)call->arguments[argument];
}

/* The argument that the call's row points to. */
static long subject_of(const struct pp_call *call) {
    return call->arguments[call->argument];
}

static const char *name_of(const struct pp_call *call) {
    return call->argument < 0 ? NULL : (const char *)subject_of(call);
}

static void note_failure(const struct pp_call *call) {
    if ((errno == EMFILE || errno == ENFILE) && (pp.counting & PP_WORD_FD))
        pp_note_exhaustion(node_of(call), errno);
}

/* Records that CALL has made descriptor FD, or that it failed if FD is negative. TARGET is its path
   or name, or null. */
static void note_new(const struct pp_call *call, int fd, enum pp_descriptor_kind kind,
                     const char *target) {
    struct pp_descriptor *descriptor = fd >= 0 ? pp_opening(fd, kind) : NULL;
    if (fd < 0)
        note_failure(call);
    if (!descriptor)
        return;
    if (target)
        pp_set_target(descriptor, target);
    else if (kind == PP_KIND_OTHER || kind == PP_KIND_FILE || kind == PP_KIND_PTY)
        pp_ask_kernel_about(descriptor);
    pp_opened(descriptor, call->caller);
}

static void note_copy(const struct pp_call *call, int fd, int source_fd) {
    const struct pp_descriptor *source = pp_find_descriptor(source_fd);
    if (pp_is_open(source) && source->kind != PP_KIND_OTHER)
        note_new(call, fd, source->kind, pp_target_of(source));
    else
        note_new(call, fd, PP_KIND_OTHER, NULL);
}

/* -1 for a stream with no descriptor. */
static int fd_of_stream(FILE *stream) {
    int error = errno;
    int fd = stream ? fileno_unlocked(stream) : -1;
    errno = error;
    return fd;
}

/* ---- Calls that make descriptors ---- */

PP_INLINE long returns_fd(const struct pp_call *call) {
    long result = pp_pass_on(call);
    note_new(call, (int)result, call->kind, name_of(call));
    return result;
}

static long returns_fd_unless_given_one(const struct pp_call *call) {
    return int_argument(call, 0) == -1 ? returns_fd(call) : pp_pass_on(call);
}

PP_INLINE long returns_stream(const struct pp_call *call) {
    long stream = pp_pass_on(call);
    note_new(call, fd_of_stream((FILE *)stream), call->kind, name_of(call));
    return stream;
}

static long reopens_stream(const struct pp_call *call) {
    pp_begin_close(fd_of_stream((FILE *)call->arguments[2]), node_of(call));
    return returns_stream(call);
}

static long returns_directory(const struct pp_call *call) {
    long directory = pp_pass_on(call);
    note_new(call, directory ? dirfd((DIR *)directory) : -1, call->kind, name_of(call));
    return directory;
}

static long stores_pair(const struct pp_call *call) {
    long result = pp_pass_on(call);
    const int *pair = (const int *)subject_of(call);
    for (int i = 0; i < 2 && (int)result == 0; i++)
        note_new(call, pair[i], call->kind, NULL);
    if ((int)result != 0)
        note_failure(call);
    return result;
}

static long stores_fd(const struct pp_call *call) {
    long result = pp_pass_on(call);
    if ((int)result == 0 && subject_of(call))
        note_new(call, *(const int *)subject_of(call), call->kind, NULL);
    return result;
}

static long opens_pty(const struct pp_call *call) {
    long result = stores_fd(call);
    note_new(call, (int)result == 0 ? *(const int *)call->arguments[call->argument + 1] : -1,
             call->kind, NULL);
    return result;
}

void pp_note_pty(const struct pp_call *call, int fd) {
    if (is_watched())
        note_new(call, fd, PP_KIND_PTY, NULL);
}

static void note_received(const struct pp_call *call, struct msghdr *message) {
    enum { SCM_ONE_PIDFD = 4 };
    for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part)) {
        if (part->cmsg_level != SOL_SOCKET ||
            (part->cmsg_type != SCM_RIGHTS && part->cmsg_type != SCM_ONE_PIDFD))
            continue;
        const int *fds = (const int *)CMSG_DATA(part);
        for (size_t i = 0; CMSG_LEN((i + 1) * sizeof *fds) <= part->cmsg_len; i++)
            if (fds[i] >= 0)
                note_new(call, fds[i], PP_KIND_OTHER, NULL);
    }
}

static long receives_message(const struct pp_call *call) {
    long size = pp_pass_on(call);
    if (size >= 0)
        note_received(call, (struct msghdr *)subject_of(call));
    return size;
}

static long receives_messages(const struct pp_call *call) {
    long count = pp_pass_on(call);
    for (int i = 0; i < (int)count; i++)
        note_received(call, &((struct mmsghdr *)subject_of(call))[i].msg_hdr);
    return count;
}

/* ---- Sockets ---- */

PP_INLINE long returns_socket(const struct pp_call *call) {
    long result = pp_pass_on(call);
    note_new(call, (int)result, pp_socket_kind(int_argument(call, 0), int_argument(call, 1)), NULL);
    return result;
}

static long accepts(const struct pp_call *call) {
    long result = pp_pass_on(call);
    const struct pp_descriptor *listener = pp_find_descriptor((int)subject_of(call));
    bool is_known = pp_is_open(listener) && listener->kind != PP_KIND_OTHER;
    struct pp_descriptor *descriptor =
        (int)result >= 0 ? pp_opening((int)result, is_known ? listener->kind : call->kind) : NULL;
    if ((int)result < 0)
        note_failure(call);
    if (!descriptor)
        return result;
    if (is_known)
        pp_describe_socket(descriptor, NULL, 0);
    else
        pp_ask_kernel_about(descriptor);
    pp_opened(descriptor, call->caller);
    return result;
}

static long addresses_socket(const struct pp_call *call, bool is_peer) {
    long result = pp_pass_on(call);
    struct pp_descriptor *descriptor = pp_find_descriptor((int)subject_of(call));
    if (((int)result == 0 || errno == EINPROGRESS) && pp_is_open(descriptor))
        pp_describe_socket(descriptor, is_peer ? (const struct sockaddr *)call->arguments[1] : NULL,
                           (socklen_t)call->arguments[2]);
    return result;
}

static long binds(const struct pp_call *call) {
    return addresses_socket(call, false);
}

static long connects(const struct pp_call *call) {
    return addresses_socket(call, true);
}

/* ---- Copies, and requests that may make one ---- */

static long duplicates(const struct pp_call *call) {
    long result = pp_pass_on(call);
    note_copy(call, (int)result, (int)subject_of(call));
    return result;
}

static void note_copy_onto(const struct pp_call *call, int fd, int source_fd) {
    if (fd < 0 || fd == source_fd)
        return;
    pp_begin_close(fd, node_of(call));
    note_copy(call, fd, source_fd);
}

static long duplicates_onto(const struct pp_call *call) {
    long result = pp_pass_on(call);
    note_copy_onto(call, (int)result, (int)subject_of(call));
    return result;
}

static long controls(const struct pp_call *call) {
    int command = int_argument(call, 1);
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
        return duplicates(call);
    return pp_pass_on(call);
}

/* Records FD only if the kernel confirms that it is open. A driver may give an ioctl's number a
   meaning of its own. */
static void note_if_new(const struct pp_call *call, int fd) {
    if (fd >= 0 && !pp_is_open(pp_find_descriptor(fd)) && pp_syscall(SYS_fcntl, fd, F_GETFD) >= 0)
        note_new(call, fd, PP_KIND_OTHER, NULL);
}

static long controls_device(const struct pp_call *call) {
    long result = pp_pass_on(call);
    if ((int)result >= 0)
        note_if_new(call, pp_descriptor_from_ioctl((unsigned)int_argument(call, 1),
                                                   (const void *)call->arguments[2], (int)result));
    return result;
}

static long commands_bpf(const struct pp_call *call) {
    return pp_bpf_makes_descriptor(int_argument(call, 0)) ? returns_fd(call) : pp_pass_on(call);
}

/* With a flag, landlock_create_ruleset only answers a question. */
static long creates_ruleset(const struct pp_call *call) {
    return int_argument(call, 2) ? pp_pass_on(call) : returns_fd(call);
}

/* An io_uring may have an index and no descriptor, and one liburing function may call another. So
   the result is checked. */
static long returns_ring(const struct pp_call *call) {
    long result = pp_pass_on(call);
    note_if_new(call, (int)result);
    return result;
}

static int fd_of_ring(const struct pp_call *call) {
    enum { RING_FD_OFFSET = 196 }; /* in struct io_uring, which is part of liburing's ABI */
    return *(const int *)(subject_of(call) + RING_FD_OFFSET);
}

static long sets_up_ring(const struct pp_call *call) {
    long result = pp_pass_on(call);
    if ((int)result >= 0)
        note_if_new(call, fd_of_ring(call));
    return result;
}

static long ends_ring(const struct pp_call *call) {
    pp_begin_close(fd_of_ring(call), node_of(call));
    return pp_pass_on(call);
}

/* ---- Starting programs ---- */

/* The arguments of posix_spawn are the result, the path and the file actions. */
static long spawns(const struct pp_call *call) {
    struct pp_spawn spawn = {(const char *)call->arguments[1],
                             (const posix_spawn_file_actions_t *)call->arguments[2],
                             .began = pp_now()};
    long result = call->kind == PP_KIND_PIDFD ? stores_fd(call) : pp_pass_on(call);
    if ((int)result == 0)
        pp_report_spawn(&spawn, call->caller);
    return result;
}

static long runs_command(const struct pp_call *call) {
    if (name_of(call))
        pp_report_spawn(&(struct pp_spawn){name_of(call), .began = pp_now()}, call->caller);
    return pp_pass_on(call);
}

static long pipes_command(const struct pp_call *call) {
    struct pp_spawn spawn = {name_of(call), .began = pp_now(), .is_popen = true};
    long stream = returns_stream(call);
    struct pp_descriptor_note *note = pp_note_on(fd_of_stream((FILE *)stream));
    if (note)
        note->is_from_popen = true;
    if (stream)
        pp_report_spawn(&spawn, call->caller);
    return stream;
}

/* ---- Closing ---- */

PP_INLINE long close_one(const struct pp_call *call, int fd) {
    struct pp_close close = pp_begin_close(fd, node_of(call));
    long result = pp_pass_on(call);
    pp_end_close(&close, (int)result == -1 && errno == EBADF);
    return result;
}

PP_INLINE long closes(const struct pp_call *call) {
    return close_one(call, (int)subject_of(call));
}

PP_INLINE long closes_stream(const struct pp_call *call) {
    return close_one(call, fd_of_stream((FILE *)subject_of(call)));
}

static long closes_directory(const struct pp_call *call) {
    DIR *directory = (DIR *)subject_of(call);
    return close_one(call, directory ? dirfd(directory) : -1);
}

static long closes_range(const struct pp_call *call) {
    if (!(int_argument(call, 2) & ~(int)CLOSE_RANGE_UNSHARE))
        pp_close_range((unsigned)(int)subject_of(call), (unsigned)int_argument(call, 1),
                       node_of(call));
    return pp_pass_on(call);
}

static long closes_from(const struct pp_call *call) {
    int first = (int)subject_of(call);
    pp_close_range(first < 0 ? 0 : (unsigned)first, ~0U, node_of(call));
    return pp_pass_on(call);
}

static long takes_terminal(const struct pp_call *call) {
    int terminal = (int)subject_of(call);
    long result = pp_pass_on(call);
    for (int fd = 0; fd <= STDERR_FILENO && (int)result == 0; fd++)
        note_copy_onto(call, fd, terminal);
    if ((int)result == 0 && terminal > STDERR_FILENO)
        pp_begin_close(terminal, node_of(call));
    return result;
}

/* ---- The wrappers ---- */

/* The descriptor that the call is to pass on to other programs, or -1. */
PP_INLINE int passed_on_by(handler *handle, const struct pp_call *call) {
    if (handle == duplicates_onto)
        return int_argument(call, 1);
    bool clears_flag = (handle == controls && int_argument(call, 1) == F_SETFD &&
                        !(int_argument(call, 2) & FD_CLOEXEC)) ||
                       (handle == controls_device && int_argument(call, 1) == FIONCLEX);
    return clears_flag ? int_argument(call, 0) : -1;
}

/* Makes CALL through its handler. Any descriptor call may block, on a FIFO, a socket or a slow
   disk, so `wall` treats each as a wait. */
PP_INLINE long make_call(handler *handle, const struct pp_call *call, const char *name,
                         enum pp_cause cause) {
    int passed_on = passed_on_by(handle, call); /* even by a vfork child, which is not watched */
    struct pp_open_wait outer;
    bool is_timed = pp_counts_wall() && pp_open_call_wait(call->caller, cause, name, -1, &outer);
    long result = is_watched() ? handle(call) : pp_pass_on(call);
    if (is_timed)
        pp_close_wait(&outer, pp_now());
    if (passed_on >= 0 && (int)result >= 0)
        pp_note_passed_on(passed_on);
    return result;
}

PP_INLINE enum pp_cause cause_of(enum pp_call_id id) {
    return id == PP_CALL_pclose || id == PP_CALL_system ? PP_CAUSE_CHILD : PP_CAUSE_IO;
}

#define PP_FD_CALL(name, handle, kind, argument)                                                   \
    PP_DEFINE_ROW_WRAPPER(name, PP_KIND_##kind, argument,                                          \
                          make_call(handle, &call, #name, cause_of(PP_CALL_##name)))
#define PP_FORKING_FD_CALL(name)
#include "profplug/wrapped_calls.def"

/* ---- Through syscall(2) ---- */

/* The same calls through syscall(2), by number. */
static const struct syscall_row {
    handler *handle;
    enum pp_descriptor_kind kind;
    int argument;
} syscall_rows[] = {
#define SYSCALL(name, handle, kind, argument) [SYS_##name] = {handle, PP_KIND_##kind, argument},
#include "descriptors/syscalls.def"
};

static __thread long syscall_number;

static long make_syscall(long a, long b, long c, long d, long e, long f) {
    return pp_real[PP_CALL_syscall](syscall_number, a, b, c, d, e, f);
}

bool pp_try_descriptor_syscall(long number, struct pp_call *call, long *result) {
    if ((size_t)number >= sizeof syscall_rows / sizeof *syscall_rows ||
        !syscall_rows[number].handle || !(pp.tracked & PP_WORD_FD))
        return false;
    const struct syscall_row *row = &syscall_rows[number];
    const struct pp_system_wait *wait = pp_counts_wall() ? pp_system_wait_for(number) : NULL;
    long interrupted = syscall_number; /* this may be a signal handler */
    syscall_number = number;
    call->real = (pp_real_function *)(void (*)(void))make_syscall;
    call->kind = row->kind;
    call->argument = row->argument;
    *result = make_call(row->handle, call, wait ? wait->name : "syscall", PP_CAUSE_IO);
    syscall_number = interrupted;
    return true;
}
