/* A new thread begins here, takes its seat and its CPU timer, and then jumps to its start routine,
   so that no frame of the runtime's stays on its stack. */
#include "process/thread_starts.h"

#include "base/clock.h"
#include "code/wrappers.h"
#include "cpu/sample_signal.h"
#include "heap/memory.h"
#include "paths/capture.h"
#include "paths/sites.h"
#include "paths/thread_counts.h"
#include "process/checkers.h"
#include "process/fork.h"
#include "service/thread.h"

#include <pthread.h>
#include <sys/resource.h>
#include <threads.h>

typedef void *start_routine(void *);
typedef int main_function(int, char **, char **);

struct launch {
    start_routine *routine;
    void *argument;
    size_t stack_size;
    const struct pp_node *creator;
    pp_ticks created;
    pp_ref gauge; /* of THREAD_LIVE, or 0 */
    bool is_noted;
    struct launch *next_spare;
};

/* A launch may have the only pointer to a block, so it must lie where searches for leaks look. */
enum { STATIC_LAUNCHES = 1024 };
static struct launch static_launches[STATIC_LAUNCHES];
static PP_PER_RECORDING size_t static_launches_used;
static PP_PER_RECORDING struct launch *spare_launches;

/* A sanitizer takes a live thread's argument for reachable, but it is given the launch instead. */
static __thread void *volatile argument_for_sanitizer;

static main_function *programs_main;

static struct launch *new_launch(void) {
    return static_launches_used < STATIC_LAUNCHES ? &static_launches[static_launches_used++]
                                                  : pp_allocate(sizeof(struct launch));
}

static struct launch *take_launch(void) {
    pp_enter_critical();
    struct launch *launch = spare_launches ? spare_launches : new_launch();
    spare_launches = spare_launches ? spare_launches->next_spare : NULL;
    pp_leave_critical();
    return launch;
}

static void give_back(struct launch *launch) {
    pp_enter_critical();
    *launch = (struct launch){.next_spare = spare_launches};
    spare_launches = launch;
    pp_leave_critical();
}

/* The new thread and its creator each call this once. Whichever is first notes the thread, before
   either can detach it, and so while *THREAD is still valid. The second frees the launch. */
static void leave_launch(struct launch *launch, const pthread_t *thread) {
    pp_enter_critical();
    if (launch->is_noted) {
        give_back(launch);
    } else {
        pp_note_new_thread(*thread, launch->gauge);
        launch->is_noted = true;
    }
    pp_leave_critical();
}

/* Out of line, so that nothing keeps its caller from making a tail call. */
__attribute__((noinline)) static void begin_thread(struct launch *launch, uintptr_t return_address,
                                                   uintptr_t sp) {
    pp_hold_signals();
    pp_local.start =
        (struct pp_thread_start){(uintptr_t)launch->routine, return_address,  sp,
                                 launch->stack_size,         launch->creator, launch->created};
    if (pp_has_heap_checker())
        argument_for_sanitizer = launch->argument;
    leave_launch(launch, &(pthread_t){pthread_self()});
    pp_release_signals();
    pp_local.is_counted_live = pp_seat_thread(true);
    if (pp_local.is_counted_live)
        pp_shared_add(&pp.header->unseen_threads, -1U);
    else /* its end will not be seen, and the runtime's thread must not wait for that */
        pp_count_live_threads(-1);
}

static void *start_thread(void *data) {
    struct launch *launch = data;
    start_routine *routine = launch->routine;
    void *argument = launch->argument;
    begin_thread(launch, (uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa());
    return routine(argument);
}

static size_t stack_size_in(const pthread_attr_t *attributes) {
    pthread_attr_t defaults;
    size_t size = 0;
    if (!attributes)
        pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    return size;
}

static bool starts_detached(const pthread_attr_t *attributes) {
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes)
        pthread_attr_getdetachstate(attributes, &state);
    return state == PTHREAD_CREATE_DETACHED;
}

/* The routine and its argument are the arguments at ROUTINE and after it. Both functions return 0
   for success. */
static long create_thread(struct pp_call *call, int routine, const pthread_attr_t *attributes) {
    pp_catch_up_with_fork();
    struct launch *launch = pp.tracked && !pp_local.suspensions ? take_launch() : NULL;
    if (!launch)
        return pp_pass_on(call);
    struct pp_node *creator = pp_thread_records() ? pp_node_of(call->caller) : NULL;
    *launch = (struct launch){(start_routine *)call->arguments[routine],
                              (void *)call->arguments[routine + 1], stack_size_in(attributes),
                              creator, .created = pp_now()};
    pp_note_stack_size(launch->stack_size);
    struct pp_tally *tally = pp_thread_tally_at(creator);
    launch->gauge = tally && !starts_detached(attributes) ? tally->gauge : 0;
    call->arguments[routine] = (long)start_thread;
    call->arguments[routine + 1] = (long)launch;
    if (creator)
        pp_note_position(creator, launch->created);
    pp_count_live_threads(1);
    pp_shared_add(&pp.header->unseen_threads, 1);
    long result = pp_pass_on(call);
    pp_reclaim_sample_signal();
    if ((int)result != 0) {
        give_back(launch);
        pp_count_live_threads(-1);
        pp_shared_add(&pp.header->unseen_threads, -1U);
        return result;
    }
    leave_launch(launch, (const pthread_t *)call->arguments[0]);
    if (tally)
        pp_charge(tally, 1);
    return result;
}

PP_DEFINE_WRAPPER(pthread_create, create_thread(&call, 2, (const pthread_attr_t *)b))
PP_DEFINE_WRAPPER(thrd_create, create_thread(&call, 1, NULL))

/* The low bits of unseen_threads count threads that are starting. This bit is never cleared. */
void pp_note_unseen_thread(void) {
    __atomic_or_fetch(&pp.header->unseen_threads, 1U << 31, __ATOMIC_RELAXED);
}

static long pass_on_and_reclaim(const struct pp_call *call) {
    pp_catch_up_with_fork();
    if (pp.tracked && !pp_local.suspensions)
        pp_note_unseen_thread();
    long result = pp_pass_on(call);
    pp_reclaim_sample_signal();
    return result;
}

#define PP_THREADING_CALL(name) PP_DEFINE_WRAPPER(name, pass_on_and_reclaim(&call))
#include "profplug/wrapped_calls.def"

__attribute__((noinline)) static void begin_main(uintptr_t return_address) {
    pp_local.start.routine = (uintptr_t)programs_main;
    pp_local.start.return_address = return_address;
    if (pp_local.seat) {
        pp_outdate_cache(&pp_local.seat->cache);
        pp_local.thread->start = pp_site_at(pp_local.start.routine, PP_TAIL_CALLER);
    }
}

static int start_main(int argc, char **argv, char **environment) {
    begin_main((uintptr_t)__builtin_return_address(0));
    return programs_main(argc, argv, environment);
}

/* This learns where main is, so that main stays on paths after a tail call. A runtime that is
   loaded later misses it, but then main was built with the plugin and makes no tail call. The
   wrapper ends in a jump, so it leaves no frame. */
PP_WRAPPER long __wrap___libc_start_main(main_function *main, long a, long b, long c, long d,
                                         long e, long f) {
    programs_main = main;
    return pp_real[PP_CALL___libc_start_main]((long)start_main, a, b, c, d, e, f);
}

void pp_adopt_first_thread(void) {
    enum { LARGEST_STACK = 1 << 30 };
    extern void *libc_stack_end __asm__("__libc_stack_end");
    struct rlimit limit = {0, 0};
    if (pp_syscall(SYS_gettid) == pp.header->pid &&
        pp_syscall(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit) == 0) {
        pp_local.start.stack_top = (uintptr_t)libc_stack_end;
        pp_local.start.stack_size = limit.rlim_cur < LARGEST_STACK ? limit.rlim_cur : LARGEST_STACK;
    }
    pp_seat_thread(true);
}
