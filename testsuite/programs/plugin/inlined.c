/* Code whose instructions come from many lines, inlined functions and files. */
#include "program.h"

#include "inlined.h"

#include <fcntl.h>

#define TWICE(statement)                                                                           \
    statement;                                                                                     \
    statement

INLINE int sum(const int *values, int count) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += scale(values[i], i);
    return total;
}

INLINE int spread(const int *values, int count) {
    int low = sum(values, count / 2);
    int high = sum(values + count / 2, count / 2);
    return scale(high - low, count);
}

KEEP __attribute__((cold)) void complain(int about) {
    fprintf(stderr, "%d\n", about);
}

int has_cold_half(const int *values, int count) {
    int result = spread(values, count);
    if (result == 42) {
        complain(sum(values, 3));
        abort();
    }
    TWICE(result += rand());
    return result;
}

int chooses(int choice, const char *text) {
    switch (choice) {
    case 0:
        return atoi(text);
    case 1:
        return open(text, O_RDONLY);
    case 2:
        return scale(choice, rand());
    case 3:
        return puts(text);
    case 4:
        return has_cold_half(&choice, 1);
    default:
        return -1;
    }
}

int is_generated(int value) {
    value += rand();
#line 70000 "grammar.y"
    value ^= scale(value, rand());
#line 20 "other.y"
    return value + rand();
}
