/* Usage: many threads|locks|read-locks|descriptors|paths|deep-paths|events COUNT
   Has COUNT of them at once, and prints the KiB that are resident then. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#define OPAQUE __attribute__((noipa))

static volatile long sink;
static pthread_barrier_t all_started;

static void lock_once(pthread_mutex_t *lock) {
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
}

static void *idle(void *unused) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    lock_once(&lock);
    pthread_barrier_wait(&all_started);
    pause();
    return unused;
}

static void make_threads(long count) {
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 64 << 10);
    pthread_barrier_init(&all_started, NULL, count + 1);
    for (pthread_t thread; count > 0; count--)
        if (pthread_create(&thread, &small_stack, idle, NULL) != 0)
            errx(1, "cannot start a thread");
    pthread_barrier_wait(&all_started);
}

static void make_locks(long count) {
    static pthread_mutex_t *locks;
    locks = calloc(count, sizeof(pthread_mutex_t));
    for (long i = 0; i < count; i++)
        lock_once(&locks[i]);
}

static void hold_read_locks(long count) {
    static pthread_rwlock_t *locks;
    locks = calloc(count, sizeof(pthread_rwlock_t));
    for (long i = 0; i < count; i++)
        pthread_rwlock_rdlock(&locks[i]);
    for (long i = 0; i < count; i++)
        pthread_rwlock_unlock(&locks[i]);
}

static void make_descriptors(long count) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    while (count-- > 0)
        if (open("/dev/null", O_RDONLY) < 0)
            err(1, "/dev/null");
}

/* Six levels of ten functions. Each digit of a number chooses one, so no two share a path. */
typedef void step(long number);
/* clang-format off */
#define TEN(X, ...) \
    X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) \
    X(5, __VA_ARGS__) X(6, __VA_ARGS__) X(7, __VA_ARGS__) X(8, __VA_ARGS__) X(9, __VA_ARGS__)
/* clang-format on */
#define STEP(digit, level, call)                                                                   \
    OPAQUE static void level##_##digit(long number) {                                              \
        call;                                                                                      \
        sink = number;                                                                             \
    }
#define NAME(digit, level) level##_##digit,
#define LEVEL(level, call) TEN(STEP, level, call) static step *const level[] = {TEN(NAME, level)};
LEVEL(sixth, (void)0)
LEVEL(fifth, sixth[number % 10](number))
LEVEL(fourth, fifth[number / 10 % 10](number))
LEVEL(third, fourth[number / 100 % 10](number))
LEVEL(second, third[number / 1000 % 10](number))
LEVEL(first, second[number / 10000 % 10](number))

static void make_paths(long count) {
    for (long i = 0; i < count; i++)
        first[i / 100000 % 10](i);
}

/* Twenty levels of two functions, chosen by a number's bits, and then two calls that each path
   has to itself. The last allocates. */
static void *volatile block;
#define TWO(X, ...) X(0, __VA_ARGS__) X(1, __VA_ARGS__)
#define FORK(level, call) TWO(STEP, level, call) static step *const level[] = {TWO(NAME, level)};
#define ABOVE(level, below) FORK(level, (below)[number & 1](number >> 1))
#define FIVE_ABOVE(level, below)                                                                   \
    ABOVE(level##1, below)                                                                         \
    ABOVE(level##2, level##1)                                                                      \
    ABOVE(level##3, level##2) ABOVE(level##4, level##3) ABOVE(level##5, level##4)
STEP(2, tail, free(block = malloc(16)))
FORK(tail, tail_2(number))
FIVE_ABOVE(low, tail)
FIVE_ABOVE(middle, low5)
FIVE_ABOVE(high, middle5)
FIVE_ABOVE(top, high5)

static void make_deep_paths(long count) {
    for (long i = 0; i < count; i++)
        top5[i & 1](i >> 1);
}

/* A traced call is two events. */
static void make_events(long count) {
    for (long i = 0; i < count; i += 2)
        sixth_0(i);
}

/* The kernel's running counts are approximate; this file's are not. */
static void print_resident(void) {
    char line[256];
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    if (!file)
        err(1, "/proc/self/smaps_rollup");
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "Rss:", 4) == 0)
            printf("%ld KiB\n", strtol(line + 4, NULL, 10));
    fclose(file);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*make)(long count);
    } kinds[] = {{"threads", make_threads},       {"locks", make_locks},
                 {"read-locks", hold_read_locks}, {"descriptors", make_descriptors},
                 {"paths", make_paths},           {"deep-paths", make_deep_paths},
                 {"events", make_events}};
    for (size_t i = 0; argc == 3 && i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(argv[1], kinds[i].name) == 0) {
            kinds[i].make(strtol(argv[2], NULL, 10));
            print_resident();
            return 0;
        }
    }
    errx(2, "usage: many threads|locks|read-locks|descriptors|paths|deep-paths|events COUNT");
}
