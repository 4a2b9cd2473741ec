/* For each number on its input, takes that many of its locks, evenly spread, and says so. */
#include "../program.h"

#include <pthread.h>

enum { LOCKS = 100000 };

int main(void) {
    pthread_mutex_t *locks = calloc(LOCKS, sizeof(pthread_mutex_t));
    CHECK(locks);
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        long count = strtol(line, NULL, 10);
        for (long i = 0; i < count; i++) {
            pthread_mutex_lock(&locks[i * (LOCKS / count)]);
            pthread_mutex_unlock(&locks[i * (LOCKS / count)]);
        }
        printf("took %ld\n", count);
        fflush(stdout);
    }
    free(locks);
}
