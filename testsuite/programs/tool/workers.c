/* A master with two workers, one of which has a worker of its own. Each keeps descriptors open. */
#include "program.h"

#include <fcntl.h>
#include <sys/wait.h>

KEEP static int open_log(void) {
    return open("/dev/null", O_RDONLY); /* the one open */
}

KEEP static void layer_with_a_name_that_takes_most_of_a_row(int count) {
    for (int i = 0; i < count; i++)
        CHECK(open_log() >= 0); /* the call of open_log */
}

KEEP static void another_layer_with_a_name_that_is_as_long(int count) {
    layer_with_a_name_that_takes_most_of_a_row(count);
    __asm__ volatile("");
}

KEEP static void on_upload(void) {
    another_layer_with_a_name_that_is_as_long(2);
    __asm__ volatile("");
}

KEEP static void on_download(void) {
    another_layer_with_a_name_that_is_as_long(3);
    __asm__ volatile("");
}

int main(void) {
    for (int i = 0; i < 2; i++)
        CHECK(fork() >= 0);
    on_upload();
    on_download();
    CHECK(write(STDOUT_FILENO, ".", 1) == 1);
    CHECK(getchar() == EOF);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
