/* A crash handler tests memory: it inverts each private anonymous mapping but its stack, dwells,
   and restores it. The test must finish, and the program die of its own signal. */
#include "program.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>

enum { MOST_MAPPINGS = 256 };

struct mapping {
    uintptr_t start, end;
};

/* Calls nothing meanwhile. The thread's control block is spared, because the kernel reads it. */
KEEP void invert_and_restore(const struct mapping *mappings, int count, uintptr_t spared) {
    for (int i = 0; i < count; i++)
        for (int pass = 0; pass < 2; pass++) {
            for (uintptr_t at = mappings[i].start; at < mappings[i].end; at += sizeof at)
                if (at - spared >= 4096)
                    *(volatile uintptr_t *)at ^= UINTPTR_MAX;
            for (long dwell = 0; pass == 0 && dwell < 50000000; dwell++)
                __asm__ volatile("");
        }
}

KEEP int list_mappings(struct mapping *mappings) {
    char line[512], access[5];
    unsigned long inode;
    int count = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    while (count < MOST_MAPPINGS && fgets(line, sizeof line, maps)) {
        struct mapping *next = &mappings[count];
        count += sscanf(line, "%lx-%lx %4s %*x %*s %lu", &next->start, &next->end, access,
                        &inode) == 4 &&
                 strcmp(access, "rw-p") == 0 && inode == 0 && !strstr(line, "[stack]");
    }
    fclose(maps);
    return count;
}

static void on_crash(int number) {
    struct mapping mappings[MOST_MAPPINGS];
    (void)number;
    invert_and_restore(mappings, list_mappings(mappings), (uintptr_t)pthread_self());
    CHECK(write(STDOUT_FILENO, "memory is sound\n", 16) == 16);
}

KEEP int main(void) {
    CHECK(signal(SIGABRT, on_crash) != SIG_ERR);
    abort();
}
