/* Ways to use memory. With a NUMBER of 1, a scenario that prints "ready" waits there for its input
   to end. */
#include "../scenarios.h"

#include <limits.h>
#include <locale.h>
#include <profplug.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define MIB (1L << 20)

static void *volatile kept;

static void be_ready(long waits) {
    char byte = 0;
    CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
    while (waits && read(STDIN_FILENO, &byte, 1) > 0)
        continue;
}

static void *touch(void *block, size_t size) {
    CHECK(block && block != MAP_FAILED);
    return kept = memset(block, 1, size);
}

static KEEP void *map(void *place, size_t size, int flags) {
    void *pages =
        mmap(place, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    CHECK(pages != MAP_FAILED);
    return pages;
}

/* ---- Mappings ---- */

enum { PAGES = 4096 };

static KEEP void map_first(char *place, size_t size) {
    map(place, size, MAP_FIXED);
    NO_TAIL_CALL();
}

static KEEP void map_second(char *place, size_t size) {
    CHECK(syscall(SYS_mmap, place, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                  0) > 0);
}

static KEEP void move_page(char *from, char *to, size_t page) {
    CHECK(mremap(from, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to);
}

/* Prints the bytes that those three have left. The range is far from anything else's. */
SCENARIO(random_mappings) {
    static char owners[PAGES];
    size_t page = (size_t)getpagesize(), left[4] = {0};
    char *base = (char *)(1L << 36);
    srandom((unsigned)number);
    for (int i = 0; i < 3000; i++) {
        size_t first = (size_t)random() % (PAGES - 64), count = 1 + (size_t)random() % 64;
        size_t size = count * page - (size_t)random() % page, other = (size_t)random() % PAGES;
        int owner = (int)(random() % 4);
        if (owner == 0) {
            CHECK(munmap(base + first * page + 1, size) < 0 &&
                  munmap(base + first * page, size) == 0);
        } else if (owner < 3) {
            (owner == 1 ? map_first : map_second)(base + first * page, size);
        } else if (owners[other] && other != first) {
            move_page(base + other * page, base + first * page, page);
            owners[other] = 0;
            count = 1;
        } else {
            continue;
        }
        memset(owners + first, owner, count);
    }
    for (size_t i = 0; i < PAGES; i++)
        left[(int)owners[i]] += page;
    printf("%zu %zu %zu\n", left[1], left[2], left[3]);
}

static void *map_and_unmap(void *unused) {
    for (int i = 0; i < 3000; i++)
        munmap(map(NULL, 65536, 0), i % 100 ? 65536 : 0);
    return unused;
}

/* Each thread leaves 30 mappings. */
SCENARIO(racing_mappings) {
    pthread_t other = start_thread(map_and_unmap, NULL);
    map_and_unmap(NULL);
    pthread_join(other, NULL);
}

/* ---- The peak ---- */

static void *swing(void *seed) {
    void *blocks[4] = {0};
    unsigned state = (unsigned)(long)seed;
    for (int i = 0; i < 50000; i++) {
        void **slot = &blocks[rand_r(&state) % 4];
        free(*slot);
        *slot = malloc((size_t)(rand_r(&state) % (i % 2 ? 100 : 100000)));
    }
    for (int i = 0; i < 4; i++)
        free(blocks[i]);
    return NULL;
}

SCENARIO(racing_peaks) {
    pthread_t others[] = {start_thread(swing, (void *)1), start_thread(swing, (void *)2)};
    swing(NULL);
    pthread_join(others[0], NULL);
    pthread_join(others[1], NULL);
}

enum { KEPT_BLOCKS = 100, KEPT_SIZE = 24 };

static KEEP void keep_small_blocks(void **blocks) {
    for (int i = 0; i < KEPT_BLOCKS; i++)
        blocks[i] = malloc(KEPT_SIZE);
}

/* It is busy for long enough to get a batch, and its last changes stay in that. */
static void *churn_then_keep(void *done) {
    void *blocks[KEPT_BLOCKS];
    for (int round = 0; round < 200; round++) {
        keep_small_blocks(blocks);
        for (int i = round < 199 ? 0 : KEPT_BLOCKS / 2; i < KEPT_BLOCKS; i++)
            free(blocks[i]);
    }
    pthread_barrier_wait(done);
    return pause(), NULL;
}

/* Three threads each hold half of their last blocks. */
SCENARIO(busy_threads) {
    static pthread_barrier_t done;
    pthread_barrier_init(&done, NULL, 4);
    for (int i = 0; i < 3; i++)
        start_thread(churn_then_keep, &done);
    pthread_barrier_wait(&done);
    be_ready(number);
}

static KEEP void first_line(void **block, size_t size) {
    *block = malloc(size);
}

static KEEP void second_line(void **block, size_t size) {
    *block = malloc(size);
}

/* Enough of them give the thread a batch. */
static KEEP void churn_and_keep_one(void (*line)(void **, size_t)) {
    void *block = NULL;
    for (int i = 0; i < 2500; i++) {
        free(block);
        line(&block, KEPT_SIZE);
    }
}

/* The first block's end is still in the batch when the second is made. */
SCENARIO(smaller_block_after_peak) {
    void *block = NULL;
    churn_and_keep_one(second_line);
    first_line(&block, 3000);
    free(block);
    second_line(&block, 2000);
}

/* One line makes a block of 3000 bytes, and after a reset one of NUMBER. */
SCENARIO(smaller_block_after_reset) {
    void *block = NULL;
    churn_and_keep_one(second_line);
    for (volatile int round = 0; round < 2; round++) {
        first_line(&block, round ? (size_t)number : 3000);
        free(block);
        CHECK(round || profplug_reset() == 0);
    }
}

static pthread_key_t last_key;

/* Its last round comes after the runtime has seen the thread end. */
static void churn_in_last_round(void *round) {
    if ((long)round < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(last_key, (char *)round + 1);
    else
        churn_and_keep_one(first_line);
}

static void *churn_early_or_late(void *is_late) {
    if (is_late)
        pthread_setspecific(last_key, (void *)1);
    else
        churn_and_keep_one(second_line);
    return NULL;
}

/* Each of NUMBER threads keeps one block from first_line, and as many one from second_line. */
SCENARIO(busy_at_thread_end) {
    CHECK(pthread_key_create(&last_key, churn_in_last_round) == 0);
    for (long i = 0; i < 2 * number; i++)
        run_thread(churn_early_or_late, (void *)(long)(i < number));
}

/* ---- Over time ---- */

static KEEP void *allocate(size_t size) {
    kept = malloc(size);
    return kept;
}

static KEEP void leak_steadily(void) {
    allocate(2000);
    NO_TAIL_CALL();
}

static KEEP void load_table(void) {
    allocate(MIB);
    NO_TAIL_CALL();
}

static KEEP void fill_cache(long slot) {
    static void *cache[100];
    free(cache[slot % 100]);
    cache[slot % 100] = malloc(50000);
}

static KEEP void collect_now_and_then(long round) {
    static void *garbage[23];
    for (int i = 0; round % 23 == 0 && i < 23; i++)
        free(garbage[i]);
    garbage[round % 23] = malloc(30000);
}

/* Each round is due at a set time, so that a busy machine keeps the shape. */
SCENARIO(serves) {
    load_table();
    struct timespec due = deadline_in_ms(CLOCK_MONOTONIC, 0);
    for (long round = 0; round < 400; round++) {
        leak_steadily();
        fill_cache(round);
        collect_now_and_then(round);
        due.tv_sec += (due.tv_nsec + 2000000) / 1000000000;
        due.tv_nsec = (due.tv_nsec + 2000000) % 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
}

static KEEP void copy_name(void) {
    kept = strdup("short");
}

SCENARIO(uses_libc) {
    time_t now = 0;
    CHECK(puts("hello") >= 0 && localtime(&now) && setlocale(LC_ALL, "C.UTF-8"));
    CHECK(dlopen("libm.so.6", RTLD_NOW));
    copy_name();
}

/* ---- Resident memory ---- */

static char variables[6 * MIB];
static pthread_barrier_t stack_is_used;

static void *use_stack(void *unused) {
    char frame[4 * MIB];
    touch(frame, sizeof frame);
    pthread_barrier_wait(&stack_is_used);
    pause();
    return unused;
}

/* 20 MiB live, 30 free, 12 mapped, 4 of stack and 6 of variables. */
SCENARIO(some_of_each) {
    enum { BLOCKS = 40 << 8 };
    static void *blocks[BLOCKS];
    touch(malloc(10 * MIB), 10 * MIB);
    touch(map(NULL, 1000 * MIB, MAP_NORESERVE), 12 * MIB);
    touch(variables, sizeof variables);
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = touch(malloc(4096), 4096);
    for (int i = 0; i < BLOCKS; i++)
        if (i % 4)
            free(blocks[i]);
    pthread_barrier_init(&stack_is_used, NULL, 2);
    start_thread(use_stack, NULL);
    pthread_barrier_wait(&stack_is_used);
    be_ready(number);
}

SCENARIO(small_blocks) {
    for (int i = 0; i < 48 << 8; i++)
        touch(malloc(4096), 4096);
    be_ready(number);
}

SCENARIO(forks_when_large) {
    small_blocks(0);
    if (fork() == 0)
        exit(0);
    CHECK(wait(NULL) > 0);
}

SCENARIO(padded_blocks) {
    for (int i = 0; i < 48 << 8; i++)
        touch(aligned_alloc(4096, 16), 16);
}

SCENARIO(by_mallocx) {
    void *(*obtain)(size_t, int) = dlsym(RTLD_DEFAULT, "mallocx");
    void *(*resize)(void *, size_t, int) = dlsym(RTLD_DEFAULT, "rallocx");
    void (*discard)(void *, int) = dlsym(RTLD_DEFAULT, "dallocx");
    void (*discard_sized)(void *, size_t, int) = dlsym(RTLD_DEFAULT, "sdallocx");
    discard(obtain(1, 0), 0);
    discard_sized(obtain(20, 0), 20, 0);
    kept = resize(obtain(300, 0), 4000, 0);
}

SCENARIO(own_mappings) {
    touch(map(NULL, 48 * MIB, 0), 48 * MIB);
}

SCENARIO(moves_the_break) {
    for (int i = 0; i < 200; i++)
        free(allocate(MIB));
    touch(sbrk(48 * MIB), 48 * MIB);
}
