/* Programs with known waits. */
#include "scenarios.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { WAIT_MS = 100, TIMEOUT_MS = 30, US_PER_MS = 1000 };

pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t disk_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t table_changed = PTHREAD_COND_INITIALIZER;
sem_t permits, has_begun, never_posted;
static pthread_barrier_t start;
static int ends[2], has_changed;

#define LOCK(mutex) CHECK(pthread_mutex_lock(mutex) == 0)
#define UNLOCK(mutex) CHECK(pthread_mutex_unlock(mutex) == 0)
#define SLEEP_MS(ms) CHECK(usleep((ms)*US_PER_MS) == 0)

static int64_t ns_on(clockid_t clock) {
    struct timespec time;
    CHECK(clock_gettime(clock, &time) == 0);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

KEEP void compute(int64_t us) {
    for (int64_t until = ns_on(CLOCK_THREAD_CPUTIME_ID) + us * 1000;
         ns_on(CLOCK_THREAD_CPUTIME_ID) < until;)
        for (volatile int i = 0; i < 5000; i++) {
        }
}

__attribute__((constructor)) static void prepare(void) {
    CHECK(sem_init(&permits, 0, 0) == 0 && sem_init(&has_begun, 0, 0) == 0);
    CHECK(sem_init(&never_posted, 0, 0) == 0);
}

/* ---- Threads that print what the kernel says of them ---- */

static void in_sleep(void) {
    for (int i = 0; i < 10; i++)
        SLEEP_MS(WAIT_MS / 5);
}

static void in_poll(void) {
    for (int i = 0; i < 10; i++)
        CHECK(poll(NULL, 0, WAIT_MS / 5) == 0);
}

static void in_read(void) {
    char byte = 0;
    CHECK(read(ends[0], &byte, 1) == 1);
}

static void in_lock(void) {
    LOCK(&table_lock);
    UNLOCK(&table_lock);
}

static void in_semaphore(void) {
    CHECK(sem_wait(&permits) == 0);
}

static void in_stream(void) {
    CHECK(fflush(stderr) == 0);
}

static void in_loop(void) {
    compute((int64_t)WAIT_MS * US_PER_MS);
}

static void in_turns(void) {
    for (int i = 0; i < 50; i++) {
        compute(1000);
        SLEEP_MS(2);
    }
}

static struct role {
    const char *name;
    void (*play)(void);
    int64_t created_ns, lifetime_ns, running_ns, runnable_ns;
} roles[] = {{.name = "sleep", .play = in_sleep},
             {.name = "poll", .play = in_poll},
             {.name = "io", .play = in_read},
             {.name = "lock", .play = in_lock},
             {.name = "semaphore", .play = in_semaphore},
             {.name = "futex", .play = in_stream},
             {.name = "running", .play = in_loop},
             {.name = "turns", .play = in_turns}};
enum { ROLES = sizeof roles / sizeof *roles };

KEEP void *play(void *data) {
    struct role *role = data;
    char text[96] = "";
    CHECK(pthread_setname_np(pthread_self(), role->name) == 0);
    int schedstat = open("/proc/thread-self/schedstat", O_RDONLY);
    pthread_barrier_wait(&start);
    role->play();
    role->running_ns = ns_on(CLOCK_THREAD_CPUTIME_ID);
    role->runnable_ns =
        pread(schedstat, text, sizeof text - 1, 0) > 0 ? strtoll(strchr(text, ' '), NULL, 10) : -1;
    close(schedstat);
    role->lifetime_ns = ns_on(CLOCK_MONOTONIC) - role->created_ns;
    return NULL;
}

/* They share one processor, so two of them keep each other from it. */
SCENARIO(every_cause) {
    pthread_t threads[ROLES];
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK(pipe(ends) == 0 && pthread_barrier_init(&start, NULL, ROLES + 1) == 0);
    LOCK(&table_lock);
    flockfile(stderr);
    for (int i = 0; i < ROLES; i++) {
        roles[i].created_ns = ns_on(CLOCK_MONOTONIC);
        threads[i] = start_thread(play, &roles[i]);
    }
    pthread_barrier_wait(&start);
    SLEEP_MS(4 * WAIT_MS);
    funlockfile(stderr);
    UNLOCK(&table_lock);
    CHECK(write(ends[1], "x", 1) == 1 && sem_post(&permits) == 0);
    for (int i = 0; i < ROLES; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
        printf("%s{\"name\": \"%s\", \"lifetime\": %ld, \"running\": %ld, \"runnable\": %ld}",
               i ? "," : "[", roles[i].name, roles[i].lifetime_ns, roles[i].running_ns,
               roles[i].runnable_ns);
    }
    puts("]");
}

/* Each is one system call, which strace can time. */
SCENARIO(one_of_each_call) {
    SLEEP_MS(WAIT_MS);
    CHECK(epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, 2 * WAIT_MS) == 0);
    pid_t child = fork();
    if (child == 0)
        _exit(usleep(WAIT_MS * US_PER_MS));
    CHECK(waitpid(child, NULL, 0) == child);
}

/* No handler restarts these calls. */
SCENARIO(work_and_wait) {
    int poller = epoll_create1(0);
    for (int i = 0; i < 50; i++) {
        compute(700);
        CHECK(epoll_wait(poller, &(struct epoll_event){0}, 1, 1) == 0);
        compute(700);
        struct timespec soon = deadline_in_ms(CLOCK_REALTIME, 1);
        CHECK(sem_timedwait(&never_posted, &soon) < 0 && errno == ETIMEDOUT);
    }
}

/* ---- Holders ---- */

/* Returns once another thread or process is asleep on MUTEX. */
static void await_waiter(const pthread_mutex_t *mutex) {
    while (__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) < 2)
        usleep(200);
}

KEEP void *look_up(void *mutex) {
    LOCK(mutex);
    UNLOCK(mutex);
    return NULL;
}

KEEP void *await_jobs(void *unused) {
    CHECK(sem_wait(&never_posted) == 0);
    return unused;
}

SCENARIO(hold_and_dawdle) {
    for (int i = 0; i < 3; i++)
        start_thread(await_jobs, NULL);
    LOCK(&table_lock);
    pthread_t waiter = start_thread(look_up, &table_lock);
    await_waiter(&table_lock);
    SLEEP_MS(2 * WAIT_MS); /* the holder's sleep */
    compute((int64_t)WAIT_MS * US_PER_MS / 2);
    CHECK(poll(NULL, 0, WAIT_MS) == 0);
    UNLOCK(&table_lock);
    CHECK(pthread_join(waiter, NULL) == 0);
}

KEEP void rebuild_index(pthread_mutex_t *mutex, sem_t *is_held) {
    LOCK(mutex);
    CHECK(sem_post(is_held) == 0);
    await_waiter(mutex);
    SLEEP_MS(WAIT_MS);
    UNLOCK(mutex);
}

SCENARIO(hold_in_child) {
    pthread_mutexattr_t shared;
    struct {
        pthread_mutex_t lock;
        sem_t is_held;
    } *index = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(index != MAP_FAILED && pthread_mutexattr_init(&shared) == 0);
    CHECK(pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED) == 0);
    CHECK(pthread_mutex_init(&index->lock, &shared) == 0 && sem_init(&index->is_held, 1, 0) == 0);
    pid_t child = fork();
    if (child == 0) {
        rebuild_index(&index->lock, &index->is_held);
        return;
    }
    CHECK(sem_wait(&index->is_held) == 0);
    look_up(&index->lock);
    CHECK(waitpid(child, NULL, 0) == child);
}

/* ---- Waits that end while they are being read ---- */

enum { SLEEPERS = 100, SLEEPERS_APART_MS = 5, ROUND_MS = SLEEPERS * SLEEPERS_APART_MS };

KEEP void *sleep_in_turn(void *turn) {
    for (long ms = 1 + (long)turn * SLEEPERS_APART_MS;; ms = ROUND_MS)
        SLEEP_MS(ms);
}

static int sleep_briefly(const void *left, const void *right) {
    SLEEP_MS(1);
    return left == right;
}

SCENARIO(staggered_sleeps) {
    qsort(ends, 2, sizeof *ends, sleep_briefly); /* libc's frames take a reader a while to name */
    for (long turn = 0; turn < SLEEPERS; turn++)
        start_thread(sleep_in_turn, (void *)turn);
    SLEEP_MS(ROUND_MS);
    char byte = 0;
    CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6 && read(STDIN_FILENO, &byte, 1) == 0);
}

/* ---- Taking a mutex back ---- */

enum ending { SIGNAL_AND_LINGER, LINGER_PAST_TIMEOUT, LINGER_AND_SIGNAL };

KEEP void *linger(void *data) {
    enum ending ending = (enum ending)(long)data;
    LOCK(&table_lock);
    has_changed = 1;
    CHECK(ending != SIGNAL_AND_LINGER || pthread_cond_signal(&table_changed) == 0);
    SLEEP_MS(ending == LINGER_PAST_TIMEOUT ? WAIT_MS + TIMEOUT_MS : WAIT_MS);
    UNLOCK(&table_lock);
    CHECK(ending != LINGER_AND_SIGNAL || pthread_cond_signal(&table_changed) == 0);
    return NULL;
}

SCENARIO(retake) {
    LOCK(&table_lock);
    pthread_t thread = start_thread(linger, (void *)number);
    while (!has_changed) {
        struct timespec deadline =
            deadline_in_ms(CLOCK_REALTIME, number == LINGER_PAST_TIMEOUT ? TIMEOUT_MS : 3600000);
        pthread_cond_timedwait(&table_changed, &table_lock, &deadline);
    }
    UNLOCK(&table_lock);
    CHECK(pthread_join(thread, NULL) == 0);
}

/* ---- Semaphores ---- */

KEEP void *post_late(void *unused) {
    CHECK(sem_wait(&has_begun) == 0);
    SLEEP_MS(2 * WAIT_MS);
    CHECK(sem_post(&permits) == 0);
    return unused;
}

#ifdef __x86_64__
enum { TRAP_FLAG = 0x100, SYSCALL = 0x050f };

static volatile int steps_left, permits_snatched;

/* Another thread could take the permit at any instruction. This stands in for it. */
static void on_step(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    /* The runtime may be about to block signals, and a blocked trap is fatal. */
    if (--steps_left == 0 || *(const unsigned short *)registers[REG_RIP] == SYSCALL)
        registers[REG_EFL] &= ~TRAP_FLAG;
    if (steps_left == 0 && sem_trywait(&permits) == 0)
        permits_snatched++;
}

/* It needs a frame pointer, since the unwind tables leave out the pushing of the flags. */
KEEP int take_with_flag(unsigned long flag) {
    struct timespec soon = deadline_in_ms(CLOCK_MONOTONIC, 1);
    __asm__ volatile("" : : "r"(__builtin_frame_address(0)));
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | flag);
    int result = sem_clockwait(&permits, CLOCK_MONOTONIC, &soon);
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~flag);
    return result;
}

/* Each round loses its permit one instruction later. Prints how many rounds had to wait. */
SCENARIO(lose_races) {
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    for (volatile int round = 0; permits_snatched >= round - 1; round++) {
        steps_left = round;
        CHECK(sem_post(&permits) == 0);
        CHECK(take_with_flag(round ? TRAP_FLAG : 0) == 0 || errno == ETIMEDOUT);
    }
    printf("%d\n", permits_snatched);
}
#endif

static void *take_when_cancelled(void *unused) {
    CHECK(pthread_cancel(pthread_self()) == 0 && sem_wait(&permits) == 0);
    return unused;
}

/* The first three calls fail although a permit is free. The last has to wait, and keeps errno. */
SCENARIO(keep_to_semaphore_rules) {
    void *result = NULL;
    CHECK(sem_post(&permits) == 0);
    CHECK(sem_timedwait(&permits, &(struct timespec){0, -1}) < 0 && errno == EINVAL);
    CHECK(sem_clockwait(&permits, CLOCK_BOOTTIME, &(struct timespec){0}) < 0 && errno == EINVAL);
    CHECK(pthread_join(start_thread(take_when_cancelled, NULL), &result) == 0);
    CHECK(result == PTHREAD_CANCELED && sem_trywait(&permits) == 0);
    pthread_t thread = start_thread(post_late, NULL);
    errno = EDOM;
    CHECK(sem_post(&has_begun) == 0 && sem_wait(&permits) == 0 && errno == EDOM);
    CHECK(pthread_join(thread, NULL) == 0);
}

SCENARIO(use_semaphore) {
    for (int i = 0; i < 3; i++)
        CHECK(sem_post(&permits) == 0);
    CHECK(sem_wait(&permits) == 0 && sem_wait(&permits) == 0 && sem_trywait(&permits) == 0);
    CHECK(sem_trywait(&permits) < 0 && errno == EAGAIN);
    struct timespec soon = deadline_in_ms(CLOCK_REALTIME, 5);
    CHECK(sem_timedwait(&permits, &soon) < 0 && errno == ETIMEDOUT);
    pthread_t thread = start_thread(post_late, NULL);
    CHECK(sem_post(&has_begun) == 0 && sem_wait(&permits) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}
