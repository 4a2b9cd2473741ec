/* Usage: stress SEED STEPS [switch]
   Threads take random steps, while a timer's signal interrupts them. The program checks its own
   memory, and prints its true counts. With `switch`, it also starts and stops words. The seed fixes
   each thread's choices, but not how the threads interleave. */
#include "stress.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { WORKERS = 3, MOST_NESTING = 3, MOST_GENERATIONS = 2, STACK_SIZE = 256 << 10 };

static bool switches_words;
static int generation;
static __thread uint64_t random_state;
static __thread int nesting;

unsigned random_below(unsigned limit) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(random_state >> 33) % limit;
}

static void take_steps(unsigned count);

static void take_some_steps(moment called) {
    (void)called;
    take_steps(random_below(20));
}

/* ---- Stacks ---- */

/* Arguments in every register, and frames of varying size, must come through unharmed. */
KEEP static double descend(moment called, long depth, long twice, double half, action *at_bottom) {
    NOTE(CALL_COUNT, 1, called);
    CHECK(twice == 2 * depth && half == (double)depth / 2);
    size_t size = 1 + random_below(3) * 24;
    volatile unsigned char frame[size];
    for (size_t i = 0; i < size; i++)
        frame[i] = (unsigned char)depth;
    if (depth)
        CHECK(descend(now(), depth - 1, twice - 2, half - 0.5, at_bottom) == half - 0.5);
    else
        at_bottom(now());
    for (size_t i = 0; i < size; i++)
        CHECK(frame[i] == (unsigned char)depth);
    return half;
}

static void go_down_to(action *at_bottom) {
    long depth = random_below(random_below(50) ? 6 : 200);
    descend(now(), depth, 2 * depth, (double)depth / 2, at_bottom);
}

static void recurse(void) {
    go_down_to(take_some_steps);
}

static __thread sigjmp_buf *landing;

static void jump_back(moment called) {
    take_some_steps(called);
    siglongjmp(*landing, 1);
}

static void jump_from_handler(int signal) {
    (void)signal;
    counted_pipe(now());
    siglongjmp(*landing, 1);
}

static void raise_and_jump(moment called) {
    (void)called;
    raise(SIGUSR2);
}

static void long_jump(void) {
    sigjmp_buf here, *outer = landing;
    landing = &here;
    if (!sigsetjmp(here, true))
        go_down_to(random_below(2) ? jump_back : raise_and_jump);
    landing = outer;
}

static __thread ucontext_t fiber, fiber_caller;
static __thread bool has_fiber;

static void yield(moment called) {
    counted_open(called);
    CHECK(swapcontext(&fiber, &fiber_caller) == 0);
}

static void fiber_main(void) {
    for (;;)
        go_down_to(yield);
}

/* The fiber is dropped in the middle of its calls. */
static void run_fiber(void) {
    if (has_fiber)
        return;
    has_fiber = true;
    void *stack = malloc(STACK_SIZE);
    CHECK(stack && getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    makecontext(&fiber, fiber_main, 0);
    for (unsigned turns = 1 + random_below(4); turns; turns--) {
        CHECK(swapcontext(&fiber_caller, &fiber) == 0);
        counted_malloc(now());
    }
    free(stack);
    has_fiber = false;
}

/* ---- Signals ---- */

static void on_signal(int signal) {
    (void)signal;
    int saved = errno;
    counted_pipe(now());
    errno = saved;
}

static void raise_signal(void) {
    raise(SIGUSR1);
}

static void catch_signal(int signal, void (*handler)(int), int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | flags};
    CHECK(sigaction(signal, &action, NULL) == 0);
}

static void set_timer(long microseconds) {
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, 0) ==
          0);
}

static void mask_timer(int how) {
    sigset_t timer;
    sigemptyset(&timer);
    sigaddset(&timer, SIGALRM);
    CHECK(pthread_sigmask(how, &timer, NULL) == 0);
}

/* ---- Modules ---- */

/* A child that was forked in the middle of a dlopen could not use the loader. */
static pthread_rwlock_t loader_turn = PTHREAD_RWLOCK_INITIALIZER;

static void use_module(void) {
    static const char *const files[] = {"./alpha.so", "./beta.so", "./gamma.so", "./delta.so"};
    CHECK(pthread_rwlock_rdlock(&loader_turn) == 0);
    void *module =
        dlopen(files[random_below(COUNT_OF(files))], random_below(2) ? RTLD_NOW : RTLD_LAZY);
    CHECK(module);
    void (*entry)(action *) = (void (*)(action *))dlsym(module, "module_entry");
    for (unsigned calls = random_below(4); calls; calls--)
        entry(random_below(2) ? counted_malloc : counted_open);
    CHECK(dlclose(module) == 0 && pthread_rwlock_unlock(&loader_turn) == 0);
}

/* ---- Threads ---- */

struct plan {
    uint64_t seed;
    unsigned steps;
    int nesting;
};

static pthread_key_t last_words;

static void say_last_words(void *unused) {
    (void)unused;
    counted_malloc(now());
    counted_nested_locks(now());
    NO_TAIL_CALL();
}

static void exit_thread(moment called) {
    (void)called;
    pthread_exit(NULL);
}

/* No handler may run, since its calls are cancellation points too. */
static void cancel_thread(moment called) {
    (void)called;
    mask_timer(SIG_BLOCK);
    pthread_cancel(pthread_self());
    pthread_testcancel();
}

static void *thread_main(void *argument) {
    const struct plan *plan = argument;
    random_state = plan->seed;
    nesting = plan->nesting;
    static __thread char signal_stack[64 << 10];
    if (random_below(2))
        CHECK(sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0) ==
              0);
    pthread_setspecific(last_words, random_below(2) ? argument : NULL);
    take_steps(plan->steps);
    if (random_below(2))
        go_down_to(random_below(2) ? exit_thread : cancel_thread);
    return NULL;
}

static void run_threads(unsigned count, unsigned steps) {
    struct plan plans[WORKERS];
    pthread_t threads[WORKERS];
    for (unsigned i = 0; i < count; i++) {
        plans[i] = (struct plan){random_below(~0U), steps, nesting};
        CHECK(pthread_create(&threads[i], NULL, thread_main, &plans[i]) == 0);
    }
    take_steps(steps);
    for (unsigned i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

static void start_threads(void) {
    run_threads(1 + random_below(WORKERS), random_below(30));
}

/* ---- Processes ---- */

static void live_as_child(void) {
    generation++;
    loader_turn = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    make_shared_locks();
    set_timer(700);
    take_steps(random_below(200));
    set_timer(0);
    check_shared_locks();
    unsigned ending = random_below(4);
    release_kept(ending ? 50 : 100);
    if (ending == 0)
        execl("/bin/true", "true", NULL);
    if (ending == 1)
        raise(SIGKILL);
    if (ending == 2)
        exit(0);
    _exit(0);
}

static void await(pid_t child) {
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    if (status != 0 && status != SIGKILL)
        fprintf(stderr, "child %d ended with status %#x\n", child, (unsigned)status);
    CHECK(status == 0 || status == SIGKILL);
}

static void fork_child(void) {
    if (generation == MOST_GENERATIONS)
        return;
    CHECK(pthread_rwlock_wrlock(&loader_turn) == 0);
    mask_timer(SIG_BLOCK); /* a handler that runs inside fork is not recorded */
    pid_t child = fork_with_kept();
    mask_timer(SIG_UNBLOCK);
    if (child == 0)
        live_as_child();
    CHECK(pthread_rwlock_unlock(&loader_turn) == 0);
    await(child);
}

static void spawn_child(void) {
    pid_t child;
    CHECK(posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, environ) == 0);
    await(child);
}

/* ---- Steps ---- */

static void switch_some_word(void) {
    if (switches_words)
        switch_word(random_below(~0U));
}

static void release_some(void) {
    release_kept(20);
}

static void take_steps(unsigned count) {
    static action *const plain_steps[] = {
        counted_open,    counted_dup2,          counted_pipe,         counted_malloc,
        counted_realloc, counted_aligned_alloc, counted_nested_locks, counted_rwlock,
        counted_try,     counted_wait,          counted_heap_locks,   counted_spinlock};
    static const struct {
        void (*take)(void);
        unsigned in_2000;
    } rare_steps[] = {{recurse, 100},     {long_jump, 60},      {raise_signal, 40}, {run_fiber, 20},
                      {release_some, 20}, {use_module, 20},     {start_threads, 8}, {fork_child, 2},
                      {spawn_child, 1},   {switch_some_word, 6}};
    int outer = nesting;
    while (count--) {
        unsigned roll = outer < MOST_NESTING ? random_below(2000) : 2000;
        size_t rare = 0;
        while (rare < COUNT_OF(rare_steps) && roll >= rare_steps[rare].in_2000)
            roll -= rare_steps[rare++].in_2000;
        nesting = outer + 1;
        if (rare < COUNT_OF(rare_steps))
            rare_steps[rare].take();
        else
            plain_steps[random_below(COUNT_OF(plain_steps))](now());
    }
    nesting = outer;
}

int main(int argc, char **argv) {
    CHECK(argc >= 3);
    random_state = strtoull(argv[1], NULL, 10);
    switches_words = argc > 3;
    /* libc would load libgcc at the first pthread_exit, and a fork in the middle of that would
       break the child, profplug or not. */
    backtrace(&(void *){NULL}, 1);
    begin_truth();
    make_shared_locks();
    CHECK(pthread_key_create(&last_words, say_last_words) == 0);
    catch_signal(SIGALRM, on_signal, random_below(2) ? SA_ONSTACK : 0);
    catch_signal(SIGUSR1, on_signal, random_below(2) ? SA_ONSTACK : 0);
    catch_signal(SIGUSR2, jump_from_handler, random_below(2) ? SA_ONSTACK : 0);
    set_timer(300 + random_below(1000));
    run_threads(WORKERS, (unsigned)strtoul(argv[2], NULL, 10));
    set_timer(0);
    check_shared_locks();
    release_kept(30);
    print_truth();
    return 0;
}
