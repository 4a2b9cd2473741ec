/* A program to step through. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

__attribute__((noipa)) int leaf(int value, double factor) {
    int scaled = (int)(value * factor);
    return scaled + 1;
}

__attribute__((noipa)) int opens(const char *path, int extra) {
    int fd = open(path, O_RDONLY);
    int result = leaf(extra, 2.5);
    close(fd);
    return result + extra;
}

__attribute__((noipa)) int jumps(int value) {
    return leaf(value + 1, 1.5);
}

int main(void) {
    int first = opens("/dev/null", 4);
    int second = jumps(first);
    printf("%d %d\n", first, second);
    return 0;
}
