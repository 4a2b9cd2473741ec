/* Allocates, links, moves, frees and drops blocks at random: `./random_heap SEED`. It prints what
   each of its allocating functions held at the heap's peak. */
#include "../program.h"

enum { ROOTS = 64, LINKS = 3, MAKERS = 3, STEPS = 20000 };

struct block {
    struct block *links[LINKS];
    size_t size;
    int maker, owners;
};

static struct block *roots[ROOTS];
static long held[MAKERS], held_at_peak[MAKERS], peak;

static void account(const struct block *block, long sign) {
    held[block->maker] += sign * (long)block->size;
    if (held[0] + held[1] + held[2] > peak) {
        peak = held[0] + held[1] + held[2];
        memcpy(held_at_peak, held, sizeof held);
    }
}

static struct block *fill(struct block *block, size_t size, int maker) {
    CHECK(block);
    memset(block + 1, 0, size - sizeof *block);
    block->size = size;
    block->maker = maker;
    block->owners = 1;
    account(block, 1);
    return block;
}

static KEEP struct block *by_malloc(size_t size) {
    struct block *block = malloc(size);
    CHECK(block);
    *block = (struct block){0};
    return fill(block, size, 0);
}

static KEEP struct block *by_calloc(size_t size) {
    struct block *block = fill(calloc(1, size), size, 1);
    NO_TAIL_CALL();
    return block;
}

static KEEP struct block *by_realloc(struct block *old, size_t size) {
    account(old, -1);
    struct block *block = fill(realloc(old, size), size, 2);
    NO_TAIL_CALL();
    return block;
}

/* Counting owners never frees a ring, which is one way to lose blocks. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void release(struct block *block) {
    if (!block || --block->owners)
        return;
    for (int i = 0; i < LINKS; i++)
        release(block->links[i]);
    account(block, -1);
    free(block);
}

static struct block **random_link(void) {
    struct block **link = &roots[random() % ROOTS];
    while (*link && random() % 3)
        link = &(*link)->links[random() % LINKS];
    return link;
}

static KEEP void step(void) {
    struct block **link = random_link(), *old = *link;
    size_t size = sizeof *old + (size_t)(random() % (random() % 200 ? 300 : 400000));
    long choice = random() % 100;
    if (choice < 70) {
        *link = choice % 2 ? by_malloc(size) : by_calloc(size);
    } else if (choice < 85) {
        *link = old && old->owners == 1 ? by_realloc(old, size) : old;
        return;
    } else if (choice < 99) {
        if ((*link = *random_link()))
            (*link)->owners++;
    } else {
        *link = NULL;
        return;
    }
    release(old);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    srandom((unsigned)strtol(argv[1], NULL, 10));
    for (int i = 0; i < STEPS; i++)
        step();
    char line[100]; /* stdout would allocate a buffer */
    int length = snprintf(line, sizeof line, "%ld %ld %ld\n", held_at_peak[0], held_at_peak[1],
                          held_at_peak[2]);
    return write(STDOUT_FILENO, line, (size_t)length) != length;
}
