/* A heap that peaks in the middle of the run, and many small functions. With an argument it keeps
   more blocks, and loads no table. */
#include "../program.h"

enum { ROUNDS = 8, ROW = 1 << 20, NOTE = 64 << 10 };

static void *volatile rows[ROUNDS], *volatile kept;
static volatile int visits;

static KEEP void load_row(int round) {
    rows[round] = malloc(ROW);
}

static KEEP void keep_note(void) {
    kept = malloc(NOTE);
}

#define FOUR(each, name) each(name##0) each(name##1) each(name##2) each(name##3)
#define SIXTEEN(each, name)                                                                        \
    FOUR(each, name##0) FOUR(each, name##1) FOUR(each, name##2) FOUR(each, name##3)
#define SIXTY_FOUR(each, name)                                                                     \
    SIXTEEN(each, name##0) SIXTEEN(each, name##1) SIXTEEN(each, name##2) SIXTEEN(each, name##3)
#define DEFINE(name)                                                                               \
    static KEEP void name(void) {                                                                  \
        visits++;                                                                                  \
    }
#define CALL(name) name();

SIXTY_FOUR(DEFINE, small_)

static KEEP void large(void) {
    visits++;
}

static KEEP void visit_all(void) {
    SIXTY_FOUR(CALL, small_)
    for (int i = 0; i < 935; i++)
        large();
    NO_TAIL_CALL();
}

int main(int argc, char **argv) {
    (void)argv;
    visit_all();
    for (int round = 0; round < ROUNDS; round++) {
        keep_note();
        if (argc > 1)
            keep_note();
        else
            load_row(round);
        usleep(2000);
    }
    for (int round = 0; round < ROUNDS; round++)
        free(rows[round]);
    usleep(10000);
    return 0;
}
