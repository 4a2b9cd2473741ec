/* Cycles in the order of locks, with and without what excuses them. */
#include "scenarios.h"

struct folder {
    pthread_mutex_t entries;
};
struct file {
    pthread_mutex_t data;
};

static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER, journal = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER, other_gate = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t schema = PTHREAD_RWLOCK_INITIALIZER;

/* Takes a list of locks that ends in null. */
KEEP static void *nest(void *list) {
    pthread_mutex_t **locks = list, **end = locks;
    for (; *end; end++)
        CHECK(pthread_mutex_lock(*end) == 0);
    while (end > locks)
        CHECK(pthread_mutex_unlock(*--end) == 0);
    return NULL;
}

#define HERE(...) nest((pthread_mutex_t *[]){__VA_ARGS__, NULL})
#define ELSEWHERE(...) run_thread(nest, (pthread_mutex_t *[]){__VA_ARGS__, NULL})

KEEP static struct file *new_file(void) {
    struct file *file = malloc(sizeof *file);
    CHECK(file && pthread_mutex_init(&file->data, NULL) == 0);
    return file;
}

KEEP static pthread_mutex_t *used_file(void) {
    struct file *file = new_file();
    CHECK(pthread_mutex_lock(&file->data) == 0 && pthread_mutex_unlock(&file->data) == 0);
    return &file->data;
}

KEEP static pthread_mutex_t *used_folder(void) {
    struct folder *folder = calloc(1, sizeof *folder);
    CHECK(pthread_mutex_lock(&folder->entries) == 0 && pthread_mutex_unlock(&folder->entries) == 0);
    return &folder->entries;
}

SCENARIO(second_thread_repeats_an_order) {
    for (int i = 0; i < 3; i++) {
        HERE(&table, &journal);
        HERE(&journal, &table);
    }
    ELSEWHERE(&table, &journal);
    ELSEWHERE(&journal, &table);
}

SCENARIO(different_guards) {
    HERE(&gate, &table, &journal);
    ELSEWHERE(&other_gate, &journal, &table);
}

SCENARIO(one_guard_of_two_stays) {
    HERE(&other_gate, &gate, &table, &journal);
    HERE(&gate, &table, &journal);
    ELSEWHERE(&gate, &journal, &table);
}

static void *invert_as_reader(void *unused) {
    CHECK(pthread_rwlock_rdlock(&schema) == 0);
    HERE(&journal, &table);
    CHECK(pthread_rwlock_unlock(&schema) == 0);
    return unused;
}

SCENARIO(writer_guards_against_reader) {
    CHECK(pthread_rwlock_wrlock(&schema) == 0);
    HERE(&table, &journal);
    CHECK(pthread_rwlock_unlock(&schema) == 0);
    run_thread(invert_as_reader, NULL);
}

SCENARIO(readers_guard_nothing) {
    writer_guards_against_reader(0);
    CHECK(pthread_rwlock_rdlock(&schema) == 0);
    HERE(&table, &journal);
    CHECK(pthread_rwlock_unlock(&schema) == 0);
}

SCENARIO(long_cycle_beside_a_guarded_one) {
    HERE(&gate, &journal, &table);
    ELSEWHERE(&journal, &other_gate);
    ELSEWHERE(&other_gate, &table);
    ELSEWHERE(&gate, &table, &journal);
}

SCENARIO(deep_nesting_under_a_lock_of_its_own) {
    static pthread_mutex_t rows[40];
    pthread_mutex_t *all[41] = {NULL};
    for (int i = 0; i < 40; i++)
        all[i] = &rows[i];
    nest(all);
    ELSEWHERE(&rows[39], &rows[1]);
}

/* Locks it NUMBER times out of order. */
SCENARIO(publish) {
    struct file *file = new_file();
    for (long i = 0; i < number; i++)
        HERE(&file->data, &table);
    ELSEWHERE(&table, &file->data);
}

SCENARIO(first_locked_by_a_stranger) {
    struct file *file = new_file();
    ELSEWHERE(&file->data, &table);
    HERE(&table, &file->data);
}

SCENARIO(classes) {
    HERE(used_folder(), used_file());
    ELSEWHERE(used_file(), used_folder());
}

SCENARIO(classes_and_then_instances) {
    classes(0);
    pthread_mutex_t *folder = used_folder(), *file = used_file();
    HERE(folder, file);
    ELSEWHERE(file, folder);
}

/* Each line that first takes a lock with no name makes a class, and both classes are named after
   this function. */
KEEP static pthread_mutex_t *used_nameless(int kind) {
    pthread_mutex_t *lock = calloc(1, sizeof(pthread_mutex_t));
    if (kind)
        CHECK(pthread_mutex_lock(lock) == 0);
    else
        CHECK(pthread_mutex_trylock(lock) == 0);
    CHECK(pthread_mutex_unlock(lock) == 0);
    return lock;
}

SCENARIO(classes_of_one_name) {
    for (int kind = 0; kind < 2; kind++) {
        HERE(used_folder(), used_nameless(kind));
        ELSEWHERE(used_nameless(kind), used_folder());
    }
}

SCENARIO(guarded_classes) {
    HERE(&gate, used_folder(), used_file());
    ELSEWHERE(&gate, used_file(), used_folder());
}

SCENARIO(pairs_within_a_class) {
    HERE(used_file(), used_file());
    ELSEWHERE(used_file(), used_file());
}

static pthread_mutex_t *nodes[2];

KEEP static void *walk_list(void *start) {
    CHECK(pthread_mutex_lock(nodes[(long)start]) == 0);
    CHECK(pthread_mutex_lock(nodes[!start]) == 0 && pthread_mutex_unlock(nodes[(long)start]) == 0);
    CHECK(pthread_mutex_unlock(nodes[!start]) == 0);
    return NULL;
}

/* A list is walked, put in another order, and walked again. */
SCENARIO(hand_over_hand) {
    nodes[0] = used_file();
    nodes[1] = used_file();
    run_thread(walk_list, (void *)0);
    run_thread(walk_list, (void *)1);
}

enum { LOCKS = 5, NESTINGS = 5, GATES = 2 };

struct nesting {
    int outer, inner, gate; /* GATES for none */
};

/* Whether the nestings from AT on can close a cycle at GOAL, with no gate or lock used twice. */
static int can_hang(const struct nesting *all, int at, int goal, unsigned locks, unsigned gates) {
    for (const struct nesting *next = all; next < all + NESTINGS; next++) {
        unsigned own_gate = next->gate < GATES ? 1U << next->gate : 0;
        if (next->outer != at || (locks & 1U << next->inner) || (gates & own_gate))
            continue;
        if (next->inner == goal ||
            can_hang(all, next->inner, goal, locks | 1U << next->inner, gates | own_gate))
            return 1;
    }
    return 0;
}

/* Each nesting is of a new pair, in a thread of its own. Prints whether they could hang. */
SCENARIO(gates_at_random) {
    static pthread_mutex_t locks[LOCKS], gates[GATES];
    static char is_taken[LOCKS][LOCKS];
    struct nesting all[NESTINGS];
    srand((unsigned)number);
    for (struct nesting *at = all; at < all + NESTINGS; at++) {
        do
            *at = (struct nesting){rand() % LOCKS, rand() % LOCKS, rand() % (GATES + 1)};
        while (at->outer == at->inner || is_taken[at->outer][at->inner]++);
        if (at->gate < GATES)
            ELSEWHERE(&gates[at->gate], &locks[at->outer], &locks[at->inner]);
        else
            ELSEWHERE(&locks[at->outer], &locks[at->inner]);
    }
    int hangs = 0;
    for (int lock = 0; lock < LOCKS; lock++)
        hangs |= can_hang(all, lock, lock, 0, 0);
    printf("%d", hangs);
}
