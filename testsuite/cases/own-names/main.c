/* The program's own static open, close and dup have nothing to do with descriptors
   and must be left as they are. Only the fopen is real. program.h would declare libc's. */
#include <stdio.h>
#include <stdlib.h>

struct door {
    const char *name;
    int swings;
};

__attribute__((noipa)) static int open(struct door *door) {
    return ++door->swings;
}
__attribute__((noipa)) static int close(int height) {
    return height * 2;
}
__attribute__((noipa)) static double dup(double x) {
    return x + x;
}

__attribute__((noipa)) void real_file(void) {
    if (!fopen("/dev/null", "r"))
        abort();
}

__attribute__((noipa)) int main(void) {
    struct door front = {"front", 0};
    int total = 0;
    real_file();
    for (int i = 0; i < 7; i++) {
        total += open(&front);
        total += close(3);
    }
    printf("%s %d %d %.2f\n", front.name, front.swings, total, dup(1.25));
    return 0;
}
