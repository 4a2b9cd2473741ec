/* Each scenario uses declared locks rightly or wrongly. The argument names one. */
#include "program.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/wait.h>

struct spin {
    atomic_int is_taken;
};

static inline void spin_init(struct spin *spin) {
    spin->is_taken = 0;
}

static inline int spin_try(struct spin *spin) {
    return !atomic_exchange(&spin->is_taken, 1);
}

static inline void spin_lock(struct spin *spin) {
    while (!spin_try(spin))
        sched_yield();
}

KEEP static void spin_unlock(struct spin *spin) {
    spin->is_taken = 0;
}

static struct spin first, second;
static atomic_int stage;

static void await_stage(int wanted) {
    while (stage < wanted)
        usleep(1000);
}

static pthread_t start(void *(*routine)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, argument) == 0);
    return thread;
}

static void finish(pthread_t thread) {
    CHECK(pthread_join(thread, NULL) == 0);
}

/* ---- Sound uses ---- */

struct nested {
    int depth;
};

static void nested_lock(struct nested *lock) {
    lock->depth++;
}

static void nested_unlock(struct nested *lock) {
    lock->depth--;
}

struct wrapped {
    pthread_mutex_t mutex;
};

static void wrapped_lock(struct wrapped *lock) {
    pthread_mutex_lock(&lock->mutex);
}

static void wrapped_unlock(struct wrapped *lock) {
    pthread_mutex_unlock(&lock->mutex);
}

struct account {
    long balance;
    struct spin guard;
};

static struct nested interpreter;
static struct wrapped outer = {PTHREAD_MUTEX_INITIALIZER};

KEEP static void deposit(struct account *account) {
    spin_lock(&account->guard);
    account->balance++;
    spin_unlock(&account->guard);
}

KEEP static void sound(void) {
    struct account *account = calloc(1, sizeof *account);
    for (int i = 0; i < 3; i++) {
        nested_lock(&interpreter);
        nested_lock(&interpreter);
        wrapped_lock(&outer);
        deposit(account);
        wrapped_unlock(&outer);
        nested_unlock(&interpreter);
        nested_unlock(&interpreter);
    }
    free(account);
}

/* Parent and child each release both levels. */
KEEP static void forks(void) {
    nested_lock(&interpreter);
    nested_lock(&interpreter);
    pid_t child = fork();
    nested_unlock(&interpreter);
    nested_unlock(&interpreter);
    CHECK(child == 0 || wait(NULL) == child);
}

static long total;

KEEP static void *add_many(void *unused) {
    for (int i = 0; i < 50000; i++) {
        spin_lock(&first);
        total++;
        spin_unlock(&first);
    }
    return unused;
}

KEEP static void crowd(void) {
    pthread_t others[] = {start(add_many, NULL), start(add_many, NULL), start(add_many, NULL)};
    for (int i = 0; i < 3; i++)
        finish(others[i]);
    CHECK(total == 150000);
}

/* ---- Contention ---- */

/* The lock is free as this is called, but a rival gets in first. */
static void late_lock(struct spin *spin) {
    stage = 1;
    await_stage(2);
    spin_lock(spin);
}

KEEP static void *hold_long(void *unused) {
    await_stage(1);
    spin_lock(&first);
    stage = 2;
    usleep(100000);
    spin_unlock(&first);
    return unused;
}

KEEP static void late(void) {
    pthread_t rival = start(hold_long, NULL);
    late_lock(&first);
    spin_unlock(&first);
    finish(rival);
}

KEEP static void waits(void) {
    stage = 1;
    pthread_t rival = start(hold_long, NULL);
    await_stage(2);
    spin_lock(&first);
    spin_unlock(&first);
    finish(rival);
}

/* ---- Orders and misuse ---- */

KEEP static void *take_both(void *pair) {
    struct spin **locks = pair;
    for (int i = 0; i < 2; i++) {
        spin_lock(locks[0]);
        spin_lock(locks[1]);
        spin_unlock(locks[1]);
        spin_unlock(locks[0]);
    }
    return NULL;
}

static void invert(struct spin *a, struct spin *b, int makes_them_anew) {
    take_both((struct spin *[]){a, b});
    if (makes_them_anew) {
        spin_init(a);
        spin_init(b);
    }
    finish(start(take_both, (struct spin *[]){b, a}));
}

KEEP static void order(void) {
    invert(&first, &second, 0);
}

KEEP static void remade(void) {
    invert(&first, &second, 1);
}

/* With no sign of their making, these could be other locks the second time. */
KEEP static void unknown(void) {
    struct spin *locks = calloc(2, sizeof *locks);
    invert(&locks[0], &locks[1], 0);
    free(locks);
}

KEEP static void *keep_first(void *unused) {
    spin_lock(&first);
    return unused;
}

KEEP static void misuse(void) {
    finish(start(keep_first, NULL));
    spin_unlock(&first);
}

KEEP static void *block_on(void *lock) {
    spin_lock(lock == &first ? &second : &first);
    stage++;
    await_stage(2);
    spin_lock(lock);
    return NULL;
}

KEEP static void deadlock(void) {
    start(block_on, &first);
    block_on(&second);
}

/* ---- Locks that sleep ---- */

struct gate {
    int is_napping;
    sem_t turns;
};

static void gate_lock(struct gate *gate) {
    while (gate->is_napping ? sem_trywait(&gate->turns) : sem_wait(&gate->turns))
        usleep(2000);
}

static void gate_unlock(struct gate *gate) {
    sem_post(&gate->turns);
}

struct room {
    long guests;
    struct gate door;
};

static struct room *rooms[2];

KEEP static void *visit_both(void *first_room) {
    struct room *own = first_room, *other = rooms[own == rooms[0]];
    gate_lock(&own->door);
    stage++;
    await_stage(2);
    gate_lock(&other->door);
    gate_unlock(&other->door);
    return NULL;
}

/* One thread waits on a semaphore, and the other in short sleeps. */
KEEP static void sleepers(void) {
    for (int i = 0; i < 2; i++) {
        rooms[i] = calloc(1, sizeof *rooms[i]);
        rooms[i]->door.is_napping = i;
        sem_init(&rooms[i]->door.turns, 0, 1);
    }
    start(visit_both, rooms[0]);
    visit_both(rooms[1]);
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"sound", sound},       {"crowd", crowd},   {"late", late},
                     {"waits", waits},       {"order", order},   {"remade", remade},
                     {"unknown", unknown},   {"misuse", misuse}, {"deadlock", deadlock},
                     {"sleepers", sleepers}, {"forks", forks}};
    for (size_t i = 0; count == 2 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (!strcmp(arguments[1], scenarios[i].name))
            scenarios[i].run();
    return 0;
}
