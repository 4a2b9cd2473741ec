/* Code that is inlined, cloned, split and fortified. It is only read, never run. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

volatile int sink;

static inline __attribute__((always_inline)) int innermost(int n) {
    sink = n * 7;
    return puts("innermost");
}

static inline __attribute__((always_inline)) int middle(int n) {
    for (int i = 0; i < n; i++)
        sink = innermost(i);
    return sink;
}

static __attribute__((noinline)) int cloned(int n, int constant) {
    if (n == 12345) {
        fputs("rare", stderr);
        abort();
    }
    return middle(n + constant) + 1;
}

__attribute__((noinline)) int exported(const char *path) {
    char copy[64];
    memcpy(copy, path, sink);
    return open(copy, sink) + cloned(sink, 3);
}

int main(int argc, char **argv) {
    return exported(argv[0]) + cloned(argc, 3) + middle(argc);
}
