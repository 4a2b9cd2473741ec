/* calls THREADS ROUNDS [ENDING]: each thread makes six function events a round. */
#define _GNU_SOURCE 1
#include "../program.h"

#include <pthread.h>
#include <signal.h>

enum { MOST_THREADS = 256, DEPTH = 5000 };

static long rounds;
static const char *ending = "";

KEEP static void inner(void) {
    NO_TAIL_CALL();
}

KEEP static void outer(void) {
    inner();
    inner();
    NO_TAIL_CALL();
}

KEEP static void last_words(void) {
    if (strcmp(ending, "kill") == 0)
        raise(SIGKILL);
    NO_TAIL_CALL();
}

KEEP static void run_rounds(void) {
    for (long round = 0; round < rounds; round++)
        outer();
    if (strcmp(ending, "forever") == 0) {
        puts("ready");
        fflush(stdout);
        alarm(60);
        for (;;)
            outer();
    }
    last_words();
    NO_TAIL_CALL();
}

KEEP static void descend(int depth) {
    if (depth > 1)
        descend(depth - 1);
    else
        run_rounds();
    NO_TAIL_CALL();
}

KEEP static void *worker(void *number) {
    char name[32];
    snprintf(name, sizeof name, "worker%ld", (long)number);
    pthread_setname_np(pthread_self(), name);
    if (strcmp(ending, "deep") == 0)
        descend(DEPTH);
    else
        run_rounds();
    NO_TAIL_CALL();
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t threads[MOST_THREADS];
    CHECK(argc >= 3);
    long count = strtol(argv[1], NULL, 10);
    rounds = strtol(argv[2], NULL, 10);
    ending = argc > 3 ? argv[3] : "";
    int takes_turns = strcmp(ending, "in-turn") == 0;
    for (long i = 0; i < count; i++) {
        CHECK(pthread_create(&threads[i], NULL, worker, (void *)i) == 0);
        if (takes_turns)
            pthread_join(threads[i], NULL);
    }
    for (long i = 0; i < count && !takes_turns; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
