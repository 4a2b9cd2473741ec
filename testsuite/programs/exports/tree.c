/* Makes 131,071 distinct call paths, with no recursion for the runtime to fold. */
#include "../program.h"

static volatile int visits;

#define BODY(next)                                                                                 \
    {                                                                                              \
        visits++;                                                                                  \
        if (depth) {                                                                               \
            left_##next(depth - 1);                                                                \
            right_##next(depth - 1);                                                               \
        }                                                                                          \
        NO_TAIL_CALL();                                                                            \
    }
#define LEVEL(level, next)                                                                         \
    static KEEP void left_##level(int depth) BODY(next) static KEEP void right_##level(int depth)  \
        BODY(next)
#define FOUR_LEVELS(a, b, c, d, next) LEVEL(d, next) LEVEL(c, d) LEVEL(b, c) LEVEL(a, b)

static KEEP void left_17(int depth) {
    visits += depth;
}

static KEEP void right_17(int depth) {
    visits += depth;
}

FOUR_LEVELS(13, 14, 15, 16, 17)
FOUR_LEVELS(9, 10, 11, 12, 13)
FOUR_LEVELS(5, 6, 7, 8, 9)
FOUR_LEVELS(1, 2, 3, 4, 5)

int main(void) {
    left_1(15);
    right_1(15);
    return 0;
}
