/* The source of fixtures/abi-1-rooms*.s.gz, built with -fexceptions at -O2 and at -Os. It has each
   kind of place where the plugin leaves room. With the argument "api" it starts the recording
   itself, and with "wait" it first waits for the end of its input. */
#include "program.h"

#include <fcntl.h>
#include <profplug.h>
#include <pthread.h>
#include <setjmp.h>

void library_visit(void (*visit)(void));

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static jmp_buf way_out;
void *kept_block;

KEEP int square(int number) {
    return number * number;
}

KEEP int leak(void) {
    return open("/dev/null", O_RDONLY); /* in tail position */
}

KEEP int hand_over(int number) {
    return square(number + 1);
}

KEEP int call_pointer(int (*callee)(int), int number) {
    return callee(number);
}

KEEP void update(void) {
    CHECK(pthread_mutex_lock(&table_lock) == 0);
    CHECK(pthread_mutex_unlock(&table_lock) == 0);
}

KEEP void descend(int depth) {
    if (depth == 1)
        longjmp(way_out, 1);
    if (depth > 1)
        descend(depth - 1);
    NO_TAIL_CALL();
}

KEEP void jump_and_update(void) {
    if (!setjmp(way_out))
        descend(4);
    update();
    NO_TAIL_CALL();
}

KEEP void clean_up(const int *unused) {
    (void)unused;
    update();
    NO_TAIL_CALL();
}

KEEP void leave_thread(void) {
    pthread_exit(NULL);
}

KEEP void *worker(void *unused) {
    __attribute__((cleanup(clean_up))) int guard = 0;
    leave_thread();
    return unused;
}

KEEP void called_back(void) {
    CHECK(close(dup(STDIN_FILENO)) == 0);
}

KEEP void burn(void) {
    uint64_t end = profplug_read_clock(PROFPLUG_CPU) + 60000000;
    while (profplug_read_clock(PROFPLUG_CPU) < end)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

KEEP void work(void) {
    pthread_t thread;
    for (int i = 0; i < 500; i++)
        CHECK(hand_over(i) == call_pointer(square, i + 1));
    CHECK(leak() == 3);
    jump_and_update();
    CHECK(pthread_create(&thread, NULL, worker, NULL) == 0 && pthread_join(thread, NULL) == 0);
    library_visit(called_back);
    CHECK(kept_block = malloc(1 << 20));
    profplug_count("rows", 6);
    burn();
    NO_TAIL_CALL();
}

int main(int argc, char **argv) {
    char byte;
    if (argc > 1 && strcmp(argv[1], "api") == 0)
        CHECK(profplug_start("on,calls") == 0);
    if (argc > 1 && strcmp(argv[1], "wait") == 0)
        CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6 && read(STDIN_FILENO, &byte, 1) == 0);
    work();
    return 0;
}
