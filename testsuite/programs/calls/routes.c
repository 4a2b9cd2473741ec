/* Reaches the same few lines by hundreds of paths that look alike to the runtime's caches: their
   frames have equal sizes, and many have equal depths. It keeps its own path, and prints a line
   "COUNTER PATH AMOUNT" for everything that should be counted. */
#include "../program.h"

#include <fcntl.h>
#include <pthread.h>

#define INLINE static inline __attribute__((always_inline))

enum { LEVELS = 24, ROUTES = 400, TRIPS = 2500, BLOCK = 24 };
enum turn { LEFT, RIGHT, HOP, TURNS };

struct route {
    int length;
    int stop; /* a level that has an event of its own, after which its frame knows its node */
    unsigned char turns[LEVELS];
};

typedef void step(const struct route *route, char *path_end);

static step *const steps[LEVELS][TURNS];
static char path[LEVELS * 16] = "main";
static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t inner = PTHREAD_RWLOCK_INITIALIZER;
static int (*volatile lock_by_pointer)(pthread_mutex_t *) = pthread_mutex_lock;
static void *volatile block;

INLINE void expect(const char *counter, int amount) {
    printf("%s %s %d\n", counter, path, amount);
}

INLINE char *enter(char *path_end, const char *function) {
    path_end += sprintf(path_end, ";%s", function);
    expect("CALL_COUNT", 1);
    return path_end;
}

KEEP static int tiny(int number) {
    return number + 1;
}

KEEP static void *allocate(char *path_end) {
    enter(path_end, __func__);
    expect("MEM_TOTAL", BLOCK);
    return malloc(BLOCK);
}

KEEP static int take(char *path_end) {
    enter(path_end, __func__);
    expect("LOCK_COUNT", 1);
    return lock_by_pointer(&outer);
}

KEEP static void arrive(const struct route *route, char *path_end) {
    path_end = enter(path_end, __func__);
    expect("FD_USED", 1);
    expect("LOCK_COUNT", 1);
    int fd = open("/dev/null", O_RDONLY);
    take(path_end);
    if (route->length % 2)
        pthread_rwlock_wrlock(&inner);
    else
        pthread_rwlock_rdlock(&inner);
    block = allocate(path_end);
    free(block);
    enter(path_end, "tiny");
    close(tiny(fd) - 1);
    pthread_rwlock_unlock(&inner);
    pthread_mutex_unlock(&outer);
    NO_TAIL_CALL();
}

INLINE step *next(const struct route *route, int level) {
    if (level == route->stop) {
        expect("MEM_TOTAL", 1);
        block = malloc(1);
        free(block);
    }
    int below = (level + 1) % LEVELS;
    return level + 1 < route->length ? steps[below][route->turns[below]] : arrive;
}

#define CALLING(name, level)                                                                       \
    KEEP static void name(const struct route *route, char *path_end) {                             \
        path_end = enter(path_end, __func__);                                                      \
        next(route, level)(route, path_end);                                                       \
        NO_TAIL_CALL();                                                                            \
    }

/* A hop leaves by a tail call, so that what it calls takes its place in the path. */
#define DEFINE_LEVEL(level)                                                                        \
    CALLING(left_##level, level)                                                                   \
    CALLING(right_##level, level)                                                                  \
    KEEP static void hop_##level(const struct route *route, char *path_end) {                      \
        enter(path_end, __func__);                                                                 \
        next(route, level)(route, path_end);                                                       \
    }
#define LIST_LEVEL(level) {left_##level, right_##level, hop_##level},

/* clang-format off */
#define EACH_LEVEL(X)                                                                              \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)    \
    X(17) X(18) X(19) X(20) X(21) X(22) X(23)
/* clang-format on */

EACH_LEVEL(DEFINE_LEVEL)
static step *const steps[LEVELS][TURNS] = {EACH_LEVEL(LIST_LEVEL)};

/* Most routes differ from the one before in a single turn, which may be far from their end. */
INLINE void plan(struct route routes[ROUTES], unsigned *seed) {
    for (int i = 0; i < ROUTES; i++) {
        struct route *route = &routes[i];
        if (i % 8) {
            *route = route[-1];
            route->turns[rand_r(seed) % route->length] = rand_r(seed) % TURNS;
            continue;
        }
        route->length = 1 + i / 8 % LEVELS;
        route->stop = rand_r(seed) % (2 * LEVELS);
        for (int level = 0; level < LEVELS; level++)
            route->turns[level] = rand_r(seed) % 5 % TURNS;
    }
}

int main(void) {
    static char buffer[BUFSIZ];
    static struct route routes[ROUTES];
    unsigned seed = 1;
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    plan(routes, &seed);
    expect("CALL_COUNT", 1);
    for (int trip = 0; trip < TRIPS; trip++) {
        const struct route *route = &routes[trip / 50 * 8 % ROUTES + rand_r(&seed) % 8];
        steps[0][route->turns[0]](route, path + strlen("main"));
    }
    return 0;
}
