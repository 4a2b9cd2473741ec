/* Does what each line of its input says, then prints "done N" for line N. */
#include "../program.h"
#include "burn.h"

#include <fcntl.h>
#include <pthread.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static int descriptors[1000], open_count;
static void *blocks[1000];
static int block_count;
static void (*volatile release_block)(void *);

KEEP void leak(void) {
    descriptors[open_count++] = open("/dev/null", O_RDONLY);
}

KEEP void shut(void) {
    CHECK(close(descriptors[--open_count]) == 0);
}

KEEP void allocate(void) {
    blocks[block_count++] = memset(malloc(100000), 1, 100000);
}

KEEP void discard(void) {
    release_block(blocks[--block_count]);
}

/* Frees all but the last, so that the allocator cannot simply shrink its heap. */
KEEP void hollow(void) {
    for (int i = 0; i + 1 < block_count; i++)
        free(blocks[i]);
    block_count = 0;
}

KEEP void hold(void) {
    CHECK(pthread_mutex_lock(&table_lock) == 0);
}

KEEP void drop(void) {
    CHECK(pthread_mutex_unlock(&table_lock) == 0);
}

KEEP void compute(void) {
    burn_us(10000);
}

KEEP void *churn_forever(void *unused) {
    for (;; usleep(50)) {
        hold();
        void *volatile block = malloc(64);
        CHECK(close(open("/dev/null", O_RDONLY)) == 0);
        free(block);
        drop();
    }
    return unused;
}

KEEP void churn(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, churn_forever, NULL) == 0);
}

#define ACTION(name)                                                                               \
    { #name, name }

KEEP void serve(void) {
    static const struct {
        const char *name;
        void (*act)(void);
    } actions[] = {ACTION(leak), ACTION(shut), ACTION(allocate), ACTION(discard), ACTION(hollow),
                   ACTION(hold), ACTION(drop), ACTION(compute),  ACTION(churn)};
    char line[64];
    for (int number = 1; fgets(line, sizeof line, stdin); number++) {
        long times = strtol(line + strcspn(line, " "), NULL, 10);
        for (size_t i = 0; i < sizeof actions / sizeof *actions; i++)
            for (long n = 0; n < times && strstr(line, actions[i].name) == line; n++)
                actions[i].act();
        printf("done %d\n", number);
    }
}

int main(void) {
    static char input[256], output[256];
    setvbuf(stdin, input, _IOLBF, sizeof input);
    setvbuf(stdout, output, _IOLBF, sizeof output);
    release_block = free;
    CHECK(chdir("/") == 0);
    puts("ready");
    serve();
    return 0;
}
