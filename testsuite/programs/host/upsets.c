/* Rare things that a sound program may do in the middle of a wrapped call, or beside the runtime's
   thread. Each scenario ends in silence, with status 0. */
#include "scenarios.h"

#include <link.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* With _FORTIFY_SOURCE this is a call with seven arguments. */
SCENARIO(receive_with_sender) {
    int ends[2];
    char text[8];
    struct sockaddr_storage sender;
    socklen_t size = sizeof sender;
    CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0 && send(ends[0], "hi", 2, 0) == 2);
    CHECK(recvfrom(ends[1], text, number, 0, (struct sockaddr *)&sender, &size) == 2);
    CHECK(size == 0);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sigjmp_buf escape;

static void jump_out(int number) {
    siglongjmp(escape, number);
}

static void on_alarm(void (*handler)(int), unsigned first_us) {
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler}, NULL) == 0);
    ualarm(first_us, 0);
}

KEEP void scrub_stack(void) {
    volatile char bytes[4096];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = 1;
}

SCENARIO(jump_out_of_condition_wait) {
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    if (!sigsetjmp(escape, 1)) {
        on_alarm(jump_out, 100000);
        pthread_cond_wait(&condition, &mutex);
    }
    pthread_mutex_unlock(&mutex);
    scrub_stack();
    pthread_exit(NULL);
}

static void *wait_until_alarm(void *unused) {
    sigset_t none;
    sigemptyset(&none);
    if (!sigsetjmp(escape, 1)) {
        CHECK(pthread_sigmask(SIG_SETMASK, &none, NULL) == 0);
        on_alarm(jump_out, 100000);
        pthread_mutex_lock(&mutex);
    }
    return unused;
}

KEEP void hold_alone(void) {
    pthread_mutex_lock(&mutex);
    usleep(10000);
    pthread_mutex_unlock(&mutex);
}

SCENARIO(jump_out_of_lock_wait) {
    sigset_t all;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_SETMASK, &all, NULL) == 0);
    pthread_mutex_lock(&mutex);
    run_thread(wait_until_alarm, NULL);
    pthread_mutex_unlock(&mutex);
    hold_alone();
}

KEEP int lock_ever_deeper(int depth) {
    volatile char frame[100] = {1};
    pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&own);
    pthread_mutex_unlock(&own);
    return depth < 0 ? 0 : lock_ever_deeper(depth + 1) + frame[0];
}

static void *overflow(void *unused) {
    static char stack[1 << 16];
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    if (!sigsetjmp(escape, 1))
        lock_ever_deeper(0);
    return unused;
}

SCENARIO(overflow_in_wrapper) {
    pthread_t thread;
    pthread_attr_t small;
    struct sigaction action = {.sa_handler = jump_out, .sa_flags = SA_ONSTACK};
    CHECK(sigaction(SIGSEGV, &action, NULL) == 0);
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 1 << 17) == 0);
    CHECK(pthread_create(&thread, &small, overflow, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void *leave_by_system_call(void *unused) {
    syscall(SYS_exit, 0);
    return unused;
}

SCENARIO(end_after_bare_exit) {
    run_thread(leave_by_system_call, NULL);
    pthread_exit(NULL);
}

static void *meet(void *barrier) {
    pthread_barrier_wait(barrier);
    return NULL;
}

SCENARIO(end_after_many_threads) {
    static pthread_barrier_t barrier;
    CHECK(pthread_barrier_init(&barrier, NULL, number) == 0);
    for (long i = 0; i < number; i++)
        start_thread(meet, &barrier);
    pthread_exit(NULL);
}

static void await_success(pid_t child) {
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

KEEP void open_at_each_depth(int depth) {
    if (depth)
        open_at_each_depth(depth - 1);
    close(dup(STDERR_FILENO));
}

static int open_often(void *unused) {
    for (int depth = 300; depth < 310; depth++)
        open_at_each_depth(depth);
    return unused != NULL;
}

SCENARIO(clone_with_same_locals) {
    static _Alignas(16) char stack[1 << 18];
    pid_t child = clone(open_often, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL);
    open_often(NULL);
    await_success(child);
}

static volatile int is_in_main;

KEEP void *spin(void *unused) {
    while (!is_in_main)
        continue;
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 10;)
        continue;
    return unused;
}

static void *trim_heap(void *unused) {
    while (!is_in_main) {
        memset(sbrk(1 << 16), 1, 1 << 16);
        usleep(3000);
        sbrk(-(1 << 16));
        usleep(1000);
    }
    return unused;
}

/* This comes before the runtime starts. */
static pthread_t early_thread;
static void start_early(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "join_early_thread") == 0)
        early_thread = start_thread(argc > 2 ? trim_heap : spin, NULL);
}
__attribute__((used, section(".preinit_array"))) static void (*const early)(int,
                                                                            char **) = start_early;

/* With a NUMBER that thread trims the heap. */
SCENARIO(join_early_thread) {
    is_in_main = 1;
    CHECK(pthread_join(early_thread, NULL) == 0);
}

static volatile pid_t forked;
static pthread_mutex_t many[1000];

static void fork_now(int number) {
    (void)number;
    forked = fork();
}

static void use_lock(size_t index) {
    pthread_mutex_lock(&many[index % 1000]);
    pthread_mutex_unlock(&many[index % 1000]);
}

/* The children return from the handler, to a wait or to any instruction of a lock call. */
SCENARIO(fork_in_handler) {
    sem_t never;
    CHECK(sem_init(&never, 0, 0) == 0);
    for (size_t i = 0; i < 1000; i++)
        use_lock(i);
    for (long round = 0; round < number; round++) {
        forked = -1;
        on_alarm(fork_now, round ? 1000 : 200000);
        CHECK(round || sem_wait(&never) < 0);
        for (size_t i = 0; forked < 0; i++)
            use_lock(i);
        if (forked == 0)
            exit(open_often(NULL));
        await_success(forked);
    }
}

SCENARIO(fork_in_pause) {
    on_alarm(fork_now, 200000);
    pause();
    if (forked)
        await_success(forked);
}

/* upsets.track declares these. They take no lock, so a thread may stop anywhere in them. */
KEEP int take_ticket(void) {
    return 1;
}

KEEP void return_ticket(int ticket) {
    (void)ticket;
}

KEEP void *take_buffer(size_t size) {
    static char buffer[100000];
    return size <= sizeof buffer ? buffer : NULL;
}

KEEP void return_buffer(void *buffer) {
    (void)buffer;
}

static void allocate_and_free(void) {
    return_buffer(take_buffer(100000));
    return_ticket(take_ticket());
}

static void *allocate_for_ever(void *unused) {
    for (;;)
        allocate_and_free();
    return unused;
}

/* On one processor, the first thread keeps waking up in the middle of the other's calls. */
SCENARIO(allocate_at_high_priority) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    pthread_t other = start_thread(allocate_for_ever, NULL);
    if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){2}) != 0)
        _exit(STATUS_DENIED);
    CHECK(pthread_setschedparam(other, SCHED_FIFO, &(struct sched_param){1}) == 0);
    for (int i = 0; i < 200; i++) {
        usleep(100);
        allocate_and_free();
    }
}

SCENARIO(exit_beside_allocations) {
    start_thread(allocate_for_ever, NULL);
    allocate_and_free();
    usleep(30000);
}

static sem_t has_stopped, may_go_on;

static void stop_here(int number) {
    (void)number;
    sem_post(&has_stopped);
    sem_wait(&may_go_on);
}

/* As a garbage collector does. It ends early once the other thread has been in its way. */
SCENARIO(allocate_while_world_is_stopped) {
    CHECK(sem_init(&has_stopped, 0, 0) == 0 && sem_init(&may_go_on, 0, 0) == 0);
    CHECK(signal(SIGUSR1, stop_here) != SIG_ERR);
    pthread_t other = start_thread(allocate_for_ever, NULL);
    struct timespec slow = {0}, now = {0};
    for (int i = 0; i < 100 && now.tv_sec * 1e9 + now.tv_nsec <= slow.tv_sec * 1e9 + slow.tv_nsec;
         i++) {
        usleep(100);
        CHECK(pthread_kill(other, SIGUSR1) == 0 && sem_wait(&has_stopped) == 0);
        slow = deadline_in_ms(CLOCK_MONOTONIC, 100);
        allocate_and_free();
        now = deadline_in_ms(CLOCK_MONOTONIC, 0);
        sem_post(&may_go_on);
    }
}

SCENARIO(forbid_reading_counter) {
    if (prctl(PR_SET_TSC, PR_TSC_SIGSEGV) != 0)
        _exit(STATUS_DENIED);
    use_lock(0);
    open_at_each_depth(1);
}

SCENARIO(pass_bad_pointers) {
    CHECK(syscall(SYS_clone3, 8L, 64L) < 0 && (errno == EFAULT || errno == ENOSYS));
    CHECK(syscall(SYS_rt_sigaction, 33L, 8L, NULL, 8L) < 0 && errno == EFAULT);
}

/* A block of three pages, which stays reachable. The first has been written to. */
static char *untouched_page_in_block(size_t page_size) {
    static char *volatile block;
    CHECK((block = aligned_alloc(page_size, 3 * page_size)));
    block[0] = 1;
    CHECK(madvise(block + page_size, page_size, MADV_DONTNEED) == 0);
    return block + page_size;
}

/* Since Linux 6.13 a guard needs no area of its own. */
SCENARIO(exit_with_guard_in_block) {
    enum { INSTALL_GUARD = 102 };
    if (madvise(untouched_page_in_block(getpagesize()), getpagesize(), INSTALL_GUARD) != 0)
        _exit(STATUS_DENIED);
}

/* Nobody would answer a fault there. */
SCENARIO(exit_with_page_on_demand) {
    struct uffdio_register pages = {.mode = UFFDIO_REGISTER_MODE_MISSING};
    pages.range.start = (uintptr_t)untouched_page_in_block(getpagesize()) - getpagesize();
    pages.range.len = 2L * getpagesize();
    int faults = (int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
    if (faults < 0 || ioctl(faults, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API}) != 0)
        _exit(STATUS_DENIED);
    CHECK(ioctl(faults, UFFDIO_REGISTER, &pages) == 0);
}

static int stop_at_first(struct dl_phdr_info *object, size_t size, void *unused) {
    return object && size && !unused;
}

/* Until its input ends. Each child takes the loader's lock, as dlopen does. */
SCENARIO(fork_and_use_loader) {
    CHECK(write(STDOUT_FILENO, "ready", 5) == 5);
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 0) {
        pid_t child = fork();
        if (child == 0) {
            alarm(10);
            _exit(!dl_iterate_phdr(stop_at_first, NULL));
        }
        await_success(child);
    }
}

static void *pause_near_stacks_end(void *is_there) {
    pthread_attr_t own;
    void *lowest = NULL;
    size_t size = 0;
    CHECK(pthread_getattr_np(pthread_self(), &own) == 0);
    CHECK(pthread_attr_getstack(&own, &lowest, &size) == 0);
    usleep(1); /* binding it takes stack too */
    volatile char used[(char *)&own - (char *)lowest - 1024];
    used[0] = 1;
    __atomic_store_n((int *)is_there, 1, __ATOMIC_RELEASE);
    while (used[0])
        usleep(100000);
    return NULL;
}

SCENARIO(exit_beside_full_stack) {
    static int is_there;
    start_thread(pause_near_stacks_end, &is_there);
    while (!__atomic_load_n(&is_there, __ATOMIC_ACQUIRE))
        usleep(1000);
}
