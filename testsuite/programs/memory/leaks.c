/* Blocks that are lost, and blocks that only look it. */
#include "../scenarios.h"

#include <malloc.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { SIZE = 1000, PAGE = 65536 };

/* Of early.c, whose constructor allocates it before the runtime is loaded. */
extern void **early_block __attribute__((weak));

static void *volatile global;
static __thread void *volatile thread_local;
static sem_t ready;

static KEEP void *keep(void) {
    void *block = calloc(1, SIZE);
    CHECK(block);
    return block;
}

static KEEP void lose(size_t size) {
    global = calloc(1, size);
    global = NULL;
}

static void *map(size_t size, int flags) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    return pages;
}

/* ---- Each of these loses SIZE bytes ---- */

SCENARIO(last_thing) {
    lose(SIZE);
}

/* glibc's own pointer to the top of its heap lies within such a block. */
SCENARIO(below_free_space) {
    lose(SIZE - 24);
    lose(24);
}

SCENARIO(behind_freed_block) {
    void *volatile *owner = calloc(8, sizeof *owner);
    owner[5] = keep();
    global = (void *)owner;
    free((void *)owner);
}

SCENARIO(ring) {
    void *volatile *first = calloc(1, SIZE / 2), *volatile *second = calloc(1, SIZE / 2);
    *first = (void *)second;
    *second = (void *)first;
}

static void *lose_and_end(void *unused) {
    lose(SIZE);
    return unused;
}

SCENARIO(in_finished_thread) {
    run_thread(lose_and_end, NULL);
}

SCENARIO(in_child) {
    global = keep();
    if (fork() == 0) {
        *(void **)global = keep(); /* only the parent's block leads to it */
        void *inherited = global;
        lose(SIZE);
        global = inherited;
        exit(0);
    }
    CHECK(wait(NULL) > 0);
}

/* ---- None of these loses anything ---- */

SCENARIO(in_variables) {
    global = (char *)keep() + SIZE - 1;
    thread_local = keep();
    pthread_key_t key;
    CHECK(pthread_key_create(&key, NULL) == 0 && pthread_setspecific(key, keep()) == 0);
}

SCENARIO(empty_block) {
    global = malloc(number);
}

SCENARIO(with_tag) {
    global = (void *)((uintptr_t)keep() | 0xfff9ULL << 48 | 1);
}

SCENARIO(on_stack_at_exit) {
    void *volatile block = keep();
    (void)block;
    exit(0);
}

SCENARIO(in_mappings) {
    *(void **)map(PAGE, MAP_PRIVATE) = keep();
    *(void **)map(PAGE, MAP_SHARED) = keep();
    void **sealed = map(PAGE, MAP_PRIVATE);
    *sealed = keep();
    CHECK(mprotect(sealed, PAGE, PROT_READ) == 0);
    void **past_break = sbrk(PAGE);
    *past_break = keep();
}

SCENARIO(in_early_block) {
    *early_block = keep();
}

SCENARIO(in_slack) {
    global = malloc(40);
    free(global);
    void **block = global = malloc(25);
    block[malloc_usable_size(block) / sizeof *block - 1] = keep();
}

SCENARIO(past_guard_page) {
    char *block = global = aligned_alloc(PAGE, 3 * (size_t)PAGE);
    *(void **)(block + 2 * (size_t)PAGE) = keep();
    memset(block, 0, 2 * (size_t)PAGE);
    CHECK(mprotect(block + PAGE, PAGE, PROT_NONE) == 0);
}

SCENARIO(in_huge_block) {
    size_t size = 1ULL << 30;
    char *block = malloc(size);
    CHECK(block);
    *(void **)(block + size - PAGE) = keep();
    global = block + size / 2;
}

static ucontext_t first_context, second_context;

static void exit_from_coroutine(void) {
    exit(0);
}

SCENARIO(on_other_stacks) {
    void *volatile block = keep();
    getcontext(&second_context);
    second_context.uc_stack = (stack_t){.ss_sp = malloc(PAGE), .ss_size = PAGE};
    makecontext(&second_context, exit_from_coroutine, 0);
    swapcontext(&first_context, &second_context);
    free(block);
}

/* ---- Threads that outlive main ---- */

static void *sleep_with_block(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    char *block = keep(); /* in a register */
    thread_local = keep();
    sem_post(&ready);
    for (;;) {
        poll(NULL, 0, -1);
        *block = 1;
        CHECK(write(STDOUT_FILENO, "woken\n", 6) > 0);
    }
    return unused;
}

static void *churn(void *unused) {
    void *volatile *list = NULL;
    sem_post(&ready);
    for (size_t round = 0;; round++) {
        void *volatile *node = calloc(1, 64 + round % 512);
        *node = (void *)list;
        list = realloc((void *)node, 1024 + round % 4096);
        for (; round % 100 == 0 && list; list = node) {
            node = *list;
            free((void *)list);
        }
    }
    return unused;
}

SCENARIO(in_running_threads) {
    for (int i = 0; i < 4; i++) {
        start_thread(i % 2 ? churn : sleep_with_block, NULL);
        sem_wait(&ready);
    }
    usleep(5000);
}

SCENARIO(beside_sleeping_thread) {
    start_thread(sleep_with_block, NULL);
    sem_wait(&ready);
    lose(SIZE);
}

static void *exit_after_main(void *main_thread) {
    pthread_join((pthread_t)main_thread, NULL);
    lose(SIZE);
    exit(0);
}

SCENARIO(after_first_thread) {
    start_thread(exit_after_main, (void *)pthread_self());
    pthread_exit(NULL);
}

/* Waits for a line of input between its steps. The block that is allocated unseen takes the place
   of one that was seen freed. */
SCENARIO(in_steps) {
    char line = 0;
    free(keep());
    free(global = malloc(64));
    CHECK(write(STDOUT_FILENO, "first\n", 6) == 6 && read(STDIN_FILENO, &line, 1) == 1);
    global = malloc(64);
    CHECK(write(STDOUT_FILENO, "second\n", 7) == 7 && read(STDIN_FILENO, &line, 1) == 1);
    *(void **)global = keep();
    lose(SIZE);
}

/* ---- No search ---- */

SCENARIO(killed) {
    lose(SIZE);
    raise(SIGKILL);
}

SCENARIO(out_of_descriptors) {
    lose(SIZE);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3}) == 0);
}

/* ---- One line, two callers ---- */

static KEEP void on_purpose(void) {
    lose(10);
    NO_TAIL_CALL();
}

static KEEP void by_mistake(void) {
    lose(20);
    NO_TAIL_CALL();
}

SCENARIO(for_two_callers) {
    on_purpose();
    by_mistake();
}

/* NUMBER blocks in one list, less every hundredth. Prints the CPU time that has gone so far. */
static void link_blocks(long number, int is_shuffled) {
    void **blocks = map((size_t)number * sizeof *blocks, MAP_PRIVATE);
    for (long i = 0; i < number; i++) {
        long other = is_shuffled ? random() % (i + 1) : i;
        blocks[i] = blocks[other];
        blocks[other] = calloc(1, 108);
    }
    for (long i = 0; i < number; i++) {
        *(void **)blocks[i] = global;
        global = i % 100 ? blocks[i] : global;
    }
    munmap(blocks, (size_t)number * sizeof *blocks);
    printf("%f\n", (double)clock() / CLOCKS_PER_SEC);
}

SCENARIO(blocks_in_order) {
    link_blocks(number, 0);
}

SCENARIO(blocks_shuffled) {
    link_blocks(number, 1);
}
