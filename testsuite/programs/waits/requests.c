/* Many fast calls and a few slow ones, each slow for a reason of its own. */
#include "scenarios.h"

#include <profplug.h>
#include <semaphore.h>
#include <sys/mman.h>

enum { SLEEPS = 100, WAITS_FOR_LOCK = 200, COMPUTES = 300, FAULTS = 400, PAGES = 2000 };

pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_held;
static volatile long sink;

KEEP void *rebuild_cache(void *unused) {
    CHECK(pthread_mutex_lock(&cache_lock) == 0); /* the holder's line */
    CHECK(sem_post(&is_held) == 0);
    while (__atomic_load_n(&cache_lock.__data.__lock, __ATOMIC_RELAXED) < 2)
        usleep(200);
    CHECK(usleep(60000) == 0); /* the holder's sleep */
    CHECK(pthread_mutex_unlock(&cache_lock) == 0);
    return unused;
}

KEEP void compress(void) {
    for (clock_t until = clock() + CLOCKS_PER_SEC / 25; clock() < until;)
        for (int i = 0; i < 100000; i++)
            sink = i;
}

KEEP void touch_pages(void) {
    size_t page = (size_t)getpagesize();
    char *pages =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    madvise(pages, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++)
        pages[i * page] = 1;
}

KEEP void handle(long id) {
    profplug_event("request", id);
    if (id == SLEEPS) {
        CHECK(usleep(80000) == 0); /* the request's sleep */
        profplug_text("retry", "backend was busy");
    } else if (id == WAITS_FOR_LOCK) {
        CHECK(pthread_mutex_lock(&cache_lock) == 0); /* the request's wait */
        CHECK(pthread_mutex_unlock(&cache_lock) == 0);
    } else if (id == COMPUTES) {
        compress();
    } else if (id == FAULTS) {
        touch_pages();
    }
    sink = id;
}

SCENARIO(serve) {
    CHECK(sem_init(&is_held, 0, 0) == 0);
    for (long id = 0; id < number; id++) {
        if (id == WAITS_FOR_LOCK) {
            CHECK(pthread_detach(start_thread(rebuild_cache, NULL)) == 0);
            CHECK(sem_wait(&is_held) == 0);
        }
        handle(id);
    }
}

/* Each line of input is a request's id. */
SCENARIO(serve_input) {
    char line[32];
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    while (fgets(line, sizeof line, stdin)) {
        handle(strtol(line, NULL, 10));
        printf("done %s", line);
    }
}

KEEP void wait_for_ever(void) {
    CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
    CHECK(pause() == 0);
}

SCENARIO(never_return) {
    wait_for_ever();
    NO_TAIL_CALL();
}

static inline __attribute__((always_inline)) void always_inlined(long id) {
    PROFPLUG_REGION("commit");
    if (id == 7)
        CHECK(usleep(30000) == 0); /* the region's sleep */
}

SCENARIO(use_regions) {
    for (long id = 0; id < 50; id++) {
        PROFPLUG_REGION("batch");
        always_inlined(id);
    }
}

/* Only the outermost region has the sleep in it. */
KEEP void nest(long depth, long deepest) {
    PROFPLUG_REGION("nested");
    if (depth < deepest)
        nest(depth + 1, deepest);
    CHECK(depth || usleep(30000) == 0);
}

SCENARIO(nest_regions) {
    nest(0, number);
}

SCENARIO(overlap_regions) {
    char name[32];
    for (long i = 0; i < 2 * number; i++) {
        snprintf(name, sizeof name, "overlapping %ld", i % number);
        if (i < number)
            profplug_begin(name);
        else
            profplug_end(name);
    }
}

KEEP void finish(long id) {
    CHECK(id != 7 || usleep(30000) == 0);
}

KEEP void dispatch(long id) {
    sink = id;
    finish(id);
}

KEEP void dispatch_through(void (*handler)(long), long id) {
    sink = id;
    handler(id);
}

SCENARIO(use_tail_calls) {
    for (long id = 0; id < 50; id++) {
        dispatch(id);
        finish(0);
        dispatch_through(finish, 0);
    }
    NO_TAIL_CALL();
}

KEEP void descend(long depth) {
    if (depth)
        descend(depth - 1);
    sink = depth;
}

SCENARIO(recurse) {
    for (long i = 0; i < number; i++)
        descend(i % 4);
    NO_TAIL_CALL();
}
