/* Programs that hang for good, each beside a healthy twin that only waits: NUMBER is 1 for the
   twin. Each prints "ready" once it has no step left but to block. */
#include "scenarios.h"

#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

pthread_mutex_t outer_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t inner_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
pthread_once_t settings_once = PTHREAD_ONCE_INIT;
sem_t first_step, second_step;
static long is_healthy;

#define LOCK(mutex) CHECK(pthread_mutex_lock(mutex) == 0)
#define UNLOCK(mutex) CHECK(pthread_mutex_unlock(mutex) == 0)
#define POST(semaphore) CHECK(sem_post(semaphore) == 0)
#define TAKE(semaphore) CHECK(sem_wait(semaphore) == 0)

static void begin(long number) {
    is_healthy = number;
    CHECK(sem_init(&first_step, 0, 0) == 0 && sem_init(&second_step, 0, 0) == 0);
}

static void say_ready(void) {
    CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
}

/* As a server with no clients does. */
KEEP void await_input(void) {
    CHECK(poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1) < 0);
}

static pid_t fork_mortal(void) {
    pid_t child = fork();
    CHECK(child > 0 || (child == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0));
    return child;
}

KEEP void *take_outer(void *unused) {
    say_ready();
    LOCK(&outer_lock); /* the victim's wait */
    UNLOCK(&outer_lock);
    return unused;
}

/* ---- Deadlocks ---- */

SCENARIO(join_under_lock) {
    struct timespec in_an_hour = deadline_in_ms(CLOCK_REALTIME, 3600000);
    LOCK(&outer_lock);
    pthread_t worker = start_thread(take_outer, NULL);
    CHECK(pthread_timedjoin_np(worker, NULL, number ? &in_an_hour : NULL) == 0);
}

KEEP void *join_back(void *thread) {
    say_ready();
    if (is_healthy)
        await_input();
    TAKE(&first_step);
    CHECK(pthread_join(*(pthread_t *)thread, NULL) == 0);
    return NULL;
}

KEEP void *join_next(void *first) {
    run_thread(join_back, first);
    return NULL;
}

/* libc refuses a cycle of two. */
SCENARIO(join_in_a_ring) {
    pthread_t self = pthread_self();
    begin(number);
    POST(&first_step);
    run_thread(join_next, &self);
}

KEEP void load_settings(void) {
    POST(&first_step);
    TAKE(&second_step);
    if (is_healthy)
        await_input();
    LOCK(&outer_lock);
}

KEEP void *get_setting(void *unused) {
    CHECK(pthread_once(&settings_once, load_settings) == 0);
    return unused;
}

SCENARIO(once_under_lock) {
    begin(number);
    LOCK(&outer_lock);
    start_thread(get_setting, NULL);
    TAKE(&first_step);
    POST(&second_step);
    say_ready();
    get_setting(NULL);
}

/* module.c's constructor calls this, under the loader's lock. */
KEEP void register_module(void) {
    POST(&first_step);
    if (is_healthy)
        await_input();
    LOCK(&outer_lock);
}

KEEP void *load_module(void *unused) {
    CHECK(dlopen("./module.so", RTLD_NOW));
    return unused;
}

SCENARIO(loader_under_lock) {
    Dl_info info;
    begin(number);
    LOCK(&outer_lock);
    start_thread(load_module, NULL);
    TAKE(&first_step);
    say_ready();
    CHECK(dladdr(&outer_lock, &info));
}

KEEP void *lock_within_stream(void *unused) {
    flockfile(stderr);
    POST(&first_step);
    if (is_healthy)
        await_input();
    LOCK(&outer_lock);
    return unused;
}

SCENARIO(stream_under_lock) {
    begin(number);
    LOCK(&outer_lock);
    start_thread(lock_within_stream, NULL);
    TAKE(&first_step);
    say_ready();
    CHECK(fputs("never\n", stderr) < 0);
}

struct books {
    pthread_mutex_t ledger, journal;
    sem_t journal_held;
};

static struct books *shared_books(void) {
    pthread_mutexattr_t shared;
    struct books *books =
        mmap(NULL, sizeof *books, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(books != MAP_FAILED && pthread_mutexattr_init(&shared) == 0);
    CHECK(pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED) == 0);
    CHECK(pthread_mutex_init(&books->ledger, &shared) == 0);
    CHECK(pthread_mutex_init(&books->journal, &shared) == 0);
    CHECK(sem_init(&books->journal_held, 1, 0) == 0);
    return books;
}

KEEP void replay_journal(struct books *books) {
    LOCK(&books->journal);
    POST(&books->journal_held);
    if (is_healthy)
        await_input();
    LOCK(&books->ledger);
}

SCENARIO(across_processes) {
    struct books *books = shared_books();
    begin(number);
    LOCK(&books->ledger);
    if (fork_mortal() == 0)
        replay_journal(books);
    TAKE(&books->journal_held);
    say_ready();
    LOCK(&books->journal);
}

/* ---- Orphaned locks ---- */

KEEP void *hold_outer(void *stays) {
    LOCK(&outer_lock); /* the holder's line */
    POST(&first_step);
    if (stays)
        await_input();
    return NULL;
}

SCENARIO(holder_ends) {
    begin(number);
    pthread_t holder = start_thread(hold_outer, number ? &holder : NULL);
    TAKE(&first_step);
    CHECK(number || pthread_join(holder, NULL) == 0);
    take_outer(NULL);
}

/* The twin's child wants a lock that its one thread brought with it, and keeps. */
SCENARIO(holder_is_left_by_fork) {
    begin(number);
    if (number) {
        LOCK(&outer_lock);
    } else {
        start_thread(hold_outer, &number);
        TAKE(&first_step);
    }
    if (fork_mortal() == 0)
        start_thread(take_outer, NULL);
    await_input();
}

pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;

KEEP void *read_table(void *stays) {
    CHECK(pthread_rwlock_rdlock(&table_lock) == 0);
    POST(&first_step);
    if (stays)
        await_input();
    return NULL;
}

KEEP void write_table(void) {
    say_ready();
    CHECK(pthread_rwlock_wrlock(&table_lock) == 0);
}

SCENARIO(reader_ends) {
    begin(number);
    pthread_t reader = start_thread(read_table, number ? &reader : NULL);
    TAKE(&first_step);
    CHECK(number || pthread_join(reader, NULL) == 0);
    write_table();
}

/* The twin's child has a reader of its own. */
SCENARIO(reader_is_left_by_fork) {
    begin(number);
    if (!number) {
        start_thread(read_table, &number);
        TAKE(&first_step);
    }
    if (fork_mortal() != 0)
        await_input();
    if (number) {
        start_thread(read_table, &number);
        TAKE(&first_step);
    }
    write_table();
}

KEEP void *hold_spinlock(void *lock) {
    CHECK(pthread_spin_lock(lock) == 0);
    POST(&first_step);
    await_input();
    return NULL;
}

/* The twin's lock is in shared memory, where the parent may still release it. */
SCENARIO(spinlock_is_left_by_fork) {
    begin(number);
    void *lock = mmap(NULL, sizeof(pthread_spinlock_t), PROT_READ | PROT_WRITE,
                      MAP_ANONYMOUS | (number ? MAP_SHARED : MAP_PRIVATE), -1, 0);
    CHECK(pthread_spin_init(lock, number ? PTHREAD_PROCESS_SHARED : PTHREAD_PROCESS_PRIVATE) == 0);
    start_thread(hold_spinlock, lock);
    TAKE(&first_step);
    if (fork_mortal() != 0)
        await_input();
    say_ready();
    CHECK(pthread_spin_lock(lock) == 0);
}

/* ---- Stuck ---- */

KEEP void *await_change(void *is_timed) {
    struct timespec in_an_hour = deadline_in_ms(CLOCK_REALTIME, 3600000);
    LOCK(&inner_lock);
    say_ready();
    CHECK((is_timed ? pthread_cond_timedwait(&changed, &inner_lock, &in_an_hour)
                    : pthread_cond_wait(&changed, &inner_lock)) != 0);
    return NULL;
}

SCENARIO(lost_wake_up) {
    CHECK(pthread_cond_signal(&changed) == 0);
    run_thread(await_change, number ? &number : NULL);
}

SCENARIO(nested_monitor) {
    LOCK(&outer_lock);
    start_thread(take_outer, NULL);
    await_change(number ? &number : NULL);
}

SCENARIO(pool_without_a_master) {
    for (int i = 0; i < 3; i++)
        start_thread(await_change, NULL);
    if (number)
        await_input();
    pthread_exit(NULL);
}

static void post_first_step(int signal) {
    (void)signal;
    sem_post(&first_step);
}

SCENARIO(empty_semaphore) {
    begin(number);
    CHECK(!number || signal(SIGTERM, post_first_step) != SIG_ERR);
    say_ready();
    TAKE(&first_step);
}

/* ---- Healthy, with new locks at the addresses of old ones ---- */

struct request {
    pthread_mutex_t lock;
    pthread_rwlock_t cache_lock;
};

/* As in C++, no call makes or destroys the locks. */
KEEP void serve(struct request *request) {
    *request = (struct request){PTHREAD_MUTEX_INITIALIZER, PTHREAD_RWLOCK_INITIALIZER};
    LOCK(&request->lock);
    CHECK(pthread_rwlock_rdlock(&request->cache_lock) == 0);
    CHECK(sem_timedwait(&first_step, &(struct timespec){0}) < 0);
    CHECK(pthread_rwlock_unlock(&request->cache_lock) == 0);
    UNLOCK(&request->lock);
}

SCENARIO(idle_after_requests) {
    struct request *request = malloc(sizeof *request);
    CHECK(request);
    begin(number);
    for (int i = 0; i < 3; i++)
        serve(request);
    free(request);
    LOCK(&outer_lock);
    say_ready();
    TAKE(&first_step);
}

/* ---- Healthy, but nearly always with every thread in a wait ---- */

static long turn;

KEEP void *play(void *side) {
    LOCK(&inner_lock);
    for (;;) {
        while (turn != (long)side)
            CHECK(pthread_cond_wait(&changed, &inner_lock) == 0);
        turn = !turn;
        CHECK(pthread_cond_signal(&changed) == 0);
    }
}

KEEP void *pass_semaphores(void *side) {
    for (;;) {
        POST(side ? &first_step : &second_step);
        TAKE(side ? &second_step : &first_step);
    }
}

KEEP void *take_both(void *unused) {
    LOCK(&outer_lock);
    LOCK(&inner_lock);
    UNLOCK(&inner_lock);
    UNLOCK(&outer_lock);
    return unused;
}

KEEP void *start_and_join(void *unused) {
    for (;;)
        run_thread(take_both, unused);
}

SCENARIO(ping_pong) {
    void *(*const games[])(void *) = {play, pass_semaphores, start_and_join};
    begin(0);
    start_thread(games[number], NULL);
    say_ready();
    run_thread(games[number], (void *)1);
}
