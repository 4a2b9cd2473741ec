/* GCC inlines the test at the start of reopen, and splits the rest off. */
#include <fcntl.h>
#include <stdio.h>

volatile int sink;

static inline void tidy(int number) {
    if (number & 1)
        sink = number;
}

void reopen(int wanted) {
    if (__builtin_expect(!wanted, 1))
        return;
    for (int i = 0; i < wanted; i++) {
        printf("%d %d %d\n", sink, i, open("/dev/null", O_RDONLY));
        puts("opened");
        puts("and kept");
        printf("%d\n", sink);
    }
}

int main(int count, char **words) {
    reopen(count - 1); /* first call */
    tidy(count);
    reopen(count); /* second call */
    tidy(count + 1);
    return !words;
}
