/* Descriptors leak inside a library that was built without the plugin, and in callbacks from it
   and from libc. The library's functions are part of each path. */
#include "program.h"

#include <fcntl.h>
#include <search.h>

int plain_connect(void);
int plain_open_log(void);
int plain_each(int count, void (*visit)(void));

KEEP void on_item(void) {
    CHECK(open("/dev/null", O_RDONLY) >= 0);
}

KEEP int compare(const void *a, const void *b) {
    CHECK(open("/dev/null", O_RDONLY) >= 0);
    return *(const int *)a - *(const int *)b;
}

KEEP void use_library(void) {
    CHECK(plain_connect() >= 0 && plain_connect() >= 0 && plain_open_log() >= 0);
    CHECK(plain_each(4, on_item) == 4);
}

KEEP void sort_pair(int *numbers) {
    qsort(numbers, 2, sizeof *numbers, compare);
    CHECK(numbers[0] < numbers[1]);
}

KEEP void find_third(int *numbers) {
    size_t count = 3;
    CHECK(lfind(&numbers[2], numbers, &count, sizeof *numbers, compare) == &numbers[2]);
}

KEEP int main(void) {
    int numbers[] = {2, 1, 3};
    use_library();
    sort_pair(numbers);
    find_third(numbers);
    puts("done");
    return 0;
}
