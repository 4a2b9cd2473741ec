#include "attach/borrow.h"

#include <sys/syscall.h>

#ifndef __x86_64__
const bool can_borrow_threads = false;

enum borrowing try_to_borrow(const struct image *image, pid_t tid,
                             const struct borrowed_call *call) {
    (void)image, (void)tid, (void)call;
    return NOT_PERMITTED;
}

bool is_repeatable_wait(long number) {
    (void)number;
    return false;
}
#else
#include "base/text.h"
#include "reader/blocked.h"

#include <cpuid.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <profplug/attach.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

const bool can_borrow_threads = true;

/* The kernel's own results for a call that it means to make again. */
enum { RESTART_FIRST = 512, RESTART_UNLESS_HANDLED = 514, RESTART_LAST = 516 };
enum { SYSCALL_SIZE = 2, RED_ZONE = 128, STACK_NEEDED = 48 << 10 };

/* Writes are not listed, because one that has begun would return a short count. */
bool is_repeatable_wait(long number) {
    static const long waits[] = {SYS_futex,           SYS_poll,           SYS_ppoll,
                                 SYS_select,          SYS_pselect6,       SYS_epoll_wait,
                                 SYS_epoll_pwait,     SYS_epoll_pwait2,   SYS_nanosleep,
                                 SYS_clock_nanosleep, SYS_pause,          SYS_rt_sigsuspend,
                                 SYS_rt_sigtimedwait, SYS_wait4,          SYS_waitid,
                                 SYS_accept,          SYS_accept4,        SYS_read,
                                 SYS_readv,           SYS_recvfrom,       SYS_recvmsg,
                                 SYS_msgrcv,          SYS_semop,          SYS_semtimedop,
                                 SYS_flock,           SYS_restart_syscall};
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++)
        if (waits[i] == number)
            return true;
    return false;
}

static bool was_interrupted(const struct user_regs_struct *registers) {
    long error = -(long)registers->rax;
    return (long)registers->orig_rax >= 0 &&
           (error == EINTR || (error >= RESTART_FIRST && error <= RESTART_LAST));
}

/* A timed wait that was interrupted earlier continues as restart_syscall, which would fail after a
   handler's return. So the original number is read from the instruction before the system call.
   Returns -1 if it is not there. */
static long number_of_call(pid_t tid, const struct user_regs_struct *registers) {
    enum { MOVE_TO_EAX = 0xb8 };
    struct __attribute__((packed)) {
        uint8_t opcode;
        int32_t number;
    } move;
    if (registers->orig_rax != SYS_restart_syscall)
        return (long)registers->orig_rax;
    bool is_read =
        read_memory_of(tid, registers->rip - SYSCALL_SIZE - sizeof move, &move, sizeof move);
    return is_read && move.opcode == MOVE_TO_EAX ? move.number : -1;
}

/* ---- The frame that a signal handler would return through ---- */

struct signal_frame {
    uint64_t return_address;
    uint64_t flags, link;
    stack_t stack;
    struct sigcontext context;
    uint64_t mask;
    siginfo_t info;
};

struct vector_state {
    unsigned char bytes[16 << 10];
    size_t size;
};

/* Only the parts that are in use are saved. If the frame claimed room for a large unused part, the
   kernel would ignore all of it. */
static bool read_vector_state(pid_t tid, struct vector_state *state) {
    enum { MARKS_AT = 464, HEADER_AT = 512, LEAST_SIZE = 576, LEAF = 0xd, ALWAYS_IN_USE = 3 };
    struct iovec whole = {state->bytes, sizeof state->bytes - sizeof(uint64_t)};
    if (ptrace(PTRACE_GETREGSET, tid, NT_X86_XSTATE, &whole) != 0)
        return false;
    uint64_t parts;
    memcpy(&parts, state->bytes + HEADER_AT, sizeof parts);
    uint32_t size = LEAST_SIZE, end_mark = FP_XSTATE_MAGIC2;
    for (unsigned part = 2, length, offset, unused; part < 64; part++)
        if ((parts >> part & 1) &&
            __get_cpuid_count(LEAF, part, &length, &offset, &unused, &unused))
            size = MAX(size, offset + length);
    if (size > whole.iov_len)
        return false;
    struct _fpx_sw_bytes marks = {FP_XSTATE_MAGIC1, size + sizeof end_mark, parts | ALWAYS_IN_USE,
                                  .xstate_size = size};
    memcpy(state->bytes + MARKS_AT, &marks, sizeof marks);
    memcpy(state->bytes + size, &end_mark, sizeof end_mark);
    state->size = size + sizeof end_mark;
    return true;
}

static struct sigcontext context_of(const struct user_regs_struct *r) {
    return (struct sigcontext){r->r8,
                               r->r9,
                               r->r10,
                               r->r11,
                               r->r12,
                               r->r13,
                               r->r14,
                               r->r15,
                               r->rdi,
                               r->rsi,
                               r->rbp,
                               r->rbx,
                               r->rdx,
                               r->rax,
                               r->rcx,
                               r->rsp,
                               r->rip,
                               r->eflags,
                               .cs = (unsigned short)r->cs,
                               .__pad0 = (unsigned short)r->ss};
}

/* Stores the bytes below *SP, which moves to their start. */
static bool push(int memory, uint64_t *sp, const void *bytes, size_t size, size_t alignment) {
    *sp = (*sp - size) & ~(alignment - 1);
    return pwrite(memory, bytes, size, (off_t)*sp) == (ssize_t)size;
}

/* A coroutine's stack may be a small part of its mapping, so it is never used. A thread's real
   stack is recognised by the thread's own data at its top. */
static bool has_room_on_stack(pid_t tid, const struct user_regs_struct *registers) {
    struct mapped_range stack = mapping_at(tid, registers->rsp);
    return stack.grows || (stack.start && registers->rsp - stack.start >= STACK_NEEDED &&
                           registers->fs_base > registers->rsp &&
                           mapping_at(tid, registers->fs_base).start == stack.start);
}

/* `saved` has the registers with which the thread is to continue. `mark` is 0, or describes the
   system call that was interrupted: see profplug/attach.h. */
static bool redirect(const struct image *image, pid_t tid, struct user_regs_struct saved,
                     uint64_t mark, const struct borrowed_call *call) {
    enum { HAS_VECTORS_AND_SS = 7, NO_SUCH_STACK = 0x7ff0, DIRECTION_FLAG = 0x400 };
    static struct vector_state vectors;
    /* The kernel ignores an invalid alternate stack in the frame, and so keeps the thread's present
       one. */
    struct signal_frame frame = {image->signal_return, HAS_VECTORS_AND_SS,
                                 .stack.ss_flags = NO_SUCH_STACK, .context = context_of(&saved)};
    if (!has_room_on_stack(tid, &saved) || !read_vector_state(tid, &vectors) ||
        ptrace(PTRACE_GETSIGMASK, tid, sizeof frame.mask, &frame.mask) != 0)
        return false;
    int memory = open(text_format("/proc/%d/mem", tid), O_WRONLY | O_CLOEXEC);
    uint64_t sp = saved.rsp - RED_ZONE;
    bool is_written = push(memory, &sp, call->text, strlen(call->text) + 1, 1);
    struct user_regs_struct calling = saved;
    calling.rdi = sp;
    is_written = is_written && push(memory, &sp, vectors.bytes, vectors.size, 64);
    frame.context.__fpstate_word = sp;
    uint64_t context_at = (sp - (sizeof frame - sizeof sp)) & ~15ULL;
    frame.link = mark ? context_at ^ mark : 0;
    /* A function starts with the stack just below a multiple of 16. */
    is_written = is_written &&
                 push(memory, &sp, (char *)&frame + sizeof sp, sizeof frame - sizeof sp, 16) &&
                 push(memory, &sp, &frame.return_address, sizeof sp, 1);
    close(memory);
    calling.rsi = (uint64_t)call->number;
    calling.rip = call->function;
    calling.rsp = sp;
    calling.rax = 0;
    calling.orig_rax = UINT64_MAX;
    calling.eflags &= ~(uint64_t)DIRECTION_FLAG;
    if (!is_written || ptrace(PTRACE_SETREGS, tid, NULL, &calling) != 0)
        return false;
    uint64_t mask = frame.mask | PP_BORROWED_MASK;
    ptrace(PTRACE_SETSIGMASK, tid, sizeof mask, &mask);
    return true;
}

/* ---- One stop ---- */

static bool borrow_stopped(const struct image *image, pid_t tid, const struct borrowed_call *call) {
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &registers) != 0)
        return false;
    long number = was_interrupted(&registers) ? number_of_call(tid, &registers) : -1;
    bool is_waiting = number >= 0 && is_repeatable_wait(number);
    /* Stopping a thread makes some system calls fail with EINTR. That is undone first, whether or
       not the thread is then borrowed. */
    if (number >= 0 && number != SYS_close && (long)registers.rax == -EINTR) {
        registers.rax = (uint64_t)-RESTART_UNLESS_HANDLED;
        ptrace(PTRACE_SETREGS, tid, NULL, &registers);
    }
    if (!is_waiting && (was_interrupted(&registers) || !may_load_at(image, registers.rip)))
        return false;
    if (!may_load_from(image, tid, is_waiting))
        return false;
    uint64_t mark = 0;
    if (is_waiting) {
        long error = -(long)registers.rax;
        mark = error == RESTART_FIRST            ? PP_CALL_OBEYS_SA_RESTART
               : error >= RESTART_UNLESS_HANDLED ? PP_CALL_ENDS_FOR_ANY_HANDLER
                                                 : 0;
        registers.rip -= SYSCALL_SIZE;
        registers.rax = (uint64_t)number;
    }
    return redirect(image, tid, registers, mark, call);
}

enum borrowing try_to_borrow(const struct image *image, pid_t tid,
                             const struct borrowed_call *call) {
    if (ptrace(PTRACE_SEIZE, tid, NULL, NULL) != 0)
        return errno == ESRCH ? THREAD_GONE : NOT_PERMITTED;
    int status = 0;
    ptrace(PTRACE_INTERRUPT, tid, NULL, NULL);
    if (waitpid(tid, &status, __WALL) != tid || !WIFSTOPPED(status))
        return THREAD_GONE;
    bool is_for_signal = status >> 16 != PTRACE_EVENT_STOP;
    bool is_borrowed =
        !is_for_signal && WSTOPSIG(status) == SIGTRAP && borrow_stopped(image, tid, call);
    ptrace(PTRACE_DETACH, tid, NULL, (long)(is_for_signal ? WSTOPSIG(status) : 0));
    return is_borrowed ? BORROWED : NOT_NOW;
}
#endif
