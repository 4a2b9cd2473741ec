/* Programs of a size that is given by their number. */
#include "peak_memory.h"
#include "scenarios.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* ---- A binary tree of calls: depth N has 2^(N+1) - 1 paths, and no recursion ---- */

static int should_misuse;

__attribute__((always_inline)) static inline void at_leaf(void) {
    if (!should_misuse)
        return;
    int fd = dup(STDIN_FILENO);
    CHECK(close(fd) == 0);
    CHECK(close(fd) < 0);
}

#define BRANCH(name, below)                                                                        \
    KEEP static void name(long depth) {                                                            \
        if (depth)                                                                                 \
            left##below(depth - 1), right##below(depth - 1);                                       \
        else                                                                                       \
            at_leaf();                                                                             \
        NO_TAIL_CALL();                                                                            \
    }
#define LEVEL(level, below) BRANCH(left##level, below) BRANCH(right##level, below)
#define FOUR_LEVELS(top, below)                                                                    \
    LEVEL(top##3, below) LEVEL(top##2, top##3) LEVEL(top##1, top##2) LEVEL(top, top##1)
#define left_end(depth) abort()
#define right_end(depth) abort()

/* clang-format off */
FOUR_LEVELS(_f, _end) FOUR_LEVELS(_e, _f) FOUR_LEVELS(_d, _e)
FOUR_LEVELS(_c, _d) FOUR_LEVELS(_b, _c) FOUR_LEVELS(_a, _b)

SCENARIO(branch_out) {
    /* clang-format on */
    left_a(number);
    CHECK(dup(STDIN_FILENO) >= 0);
    puts("done");
}

SCENARIO(misuse_everywhere) {
    should_misuse = 1;
    right_a(number);
}

SCENARIO(branch_out_in_a_child) {
    branch_out(number);
    fflush(stdout);
    int status = 0;
    if (fork() == 0)
        branch_out(number);
    else
        CHECK(wait(&status) > 0 && status == 0);
}

/* ---- Depth ---- */

KEEP static void sink(long depth) {
    if (depth > 1)
        sink(depth - 1);
    else
        CHECK(close(dup(STDIN_FILENO)) == 0);
    NO_TAIL_CALL();
}

KEEP static void resurface(void) {
    CHECK(dup(STDIN_FILENO) >= 0);
}

KEEP static void *dive(void *depth) {
    sink((long)depth);
    resurface();
    return NULL;
}

KEEP static void open_at_each_level(long depth) {
    CHECK(close(dup(STDIN_FILENO)) == 0);
    if (depth > 1)
        open_at_each_level(depth - 1);
    NO_TAIL_CALL();
}

SCENARIO(open_while_sinking) {
    open_at_each_level(number);
    resurface();
    NO_TAIL_CALL();
}

/* As in an interpreter, two functions call each other in ever new orders. */
KEEP static void apply(long depth);

KEEP static void evaluate(long depth) {
    if (depth)
        (random() % 2 ? evaluate : apply)(depth - 1);
    else
        CHECK(close(dup(STDIN_FILENO)) == 0);
    NO_TAIL_CALL();
}

KEEP static void apply(long depth) {
    (depth > 1 && random() % 2 ? apply : evaluate)(depth ? depth - 1 : 0);
    NO_TAIL_CALL();
}

SCENARIO(open_while_interpreting) {
    for (long i = 0; i < number; i++)
        evaluate(40);
    resurface();
    NO_TAIL_CALL();
}

static pthread_t start_with_stack(size_t size, void *(*routine)(void *), void *argument) {
    pthread_t thread;
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, size) == 0);
    if (pthread_create(&thread, &attributes, routine, argument) != 0)
        _exit(STATUS_DENIED);
    return thread;
}

SCENARIO(nest_calls) {
    CHECK(pthread_join(start_with_stack(256 << 20, dive, (void *)number), NULL) == 0);
}

/* ---- Locks and threads ---- */

static void *pass_through(void *lock) {
    CHECK(pthread_mutex_lock(lock) == 0 && pthread_mutex_unlock(lock) == 0);
    return NULL;
}

SCENARIO(use_locks) {
    pthread_mutex_t *locks = calloc(number, sizeof *locks);
    for (long i = 0; i < number; i++)
        pass_through(&locks[i]);
}

/* Makes the number's square of order edges, and no cycle. */
SCENARIO(order_locks) {
    pthread_mutex_t *locks = calloc(2 * number, sizeof *locks);
    for (long outer = 0; outer < number; outer++) {
        CHECK(pthread_mutex_lock(&locks[outer]) == 0);
        for (long inner = number; inner < 2 * number; inner++)
            pass_through(&locks[inner]);
        CHECK(pthread_mutex_unlock(&locks[outer]) == 0);
    }
}

static pthread_mutex_t common_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all_alive;

KEEP static void *gather(void *unused) {
    pass_through(&common_lock);
    pthread_barrier_wait(&all_alive);
    return unused;
}

SCENARIO(keep_threads) {
    pthread_t *threads = calloc(number, sizeof *threads);
    CHECK(pthread_barrier_init(&all_alive, NULL, number) == 0);
    for (long i = 0; i < number; i++)
        threads[i] = start_with_stack(1 << 17, gather, NULL);
    for (long i = 0; i < number; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

/* ---- Length ---- */

/* Like a server's request, it has a thread, a lock and a file name of its own. */
KEEP static void *serve(void *request) {
    char name[40];
    snprintf(name, sizeof name, "request-%ld", (long)request);
    pthread_mutex_t *lock = malloc(sizeof *lock + (long)request % 999);
    CHECK(pthread_mutex_init(lock, NULL) == 0 && pthread_mutex_lock(lock) == 0);
    pass_through(&common_lock);
    CHECK(pthread_mutex_unlock(lock) == 0 && pthread_mutex_destroy(lock) == 0);
    CHECK(close(memfd_create(name, 0)) == 0 && close(socket(AF_UNIX, SOCK_STREAM, 0)) == 0);
    free(lock);
    return NULL;
}

SCENARIO(serve_requests) {
    for (long i = 0; i < number; i++)
        run_thread(serve, (void *)i);
    printf("%ld", peak_kilobytes());
}

SCENARIO(lock_memory) {
    if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
        _exit(STATUS_DENIED);
    left_a(10);
    printf("%ld", peak_kilobytes());
}

/* ---- Being killed ---- */

static atomic_long *rounds;

KEEP static void *one_round(void *unused) {
    pass_through(&common_lock);
    left_a(*rounds % 6);
    CHECK(close(dup(STDIN_FILENO)) == 0);
    ++*rounds;
    return unused;
}

KEEP static void *stay_busy(void *starts_threads) {
    for (;; one_round(NULL))
        if (starts_threads)
            run_thread(one_round, NULL);
}

/* Keeps its count of finished rounds in the file "rounds". */
SCENARIO(work_until_killed) {
    int file = open("rounds", O_RDWR | O_CREAT | O_TRUNC, 0600);
    CHECK(ftruncate(file, sizeof *rounds) == 0);
    rounds = mmap(NULL, sizeof *rounds, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(close(file) == 0 && puts("ready") >= 0 && fflush(stdout) == 0);
    for (long i = 1; i < number; i++)
        start_thread(stay_busy, (void *)(i % 2));
    stay_busy(NULL);
}
