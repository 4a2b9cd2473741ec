/* The only thread takes two mutexes in one order at start-up and in the other at shut-down.
   That is suspect, but it could not hang as it ran. */
#include "program.h"

#include <pthread.h>

pthread_mutex_t config_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;

KEEP void start_up(void) {
    CHECK(pthread_mutex_lock(&config_lock) == 0 && pthread_mutex_lock(&log_lock) == 0);
    puts("started");
    CHECK(pthread_mutex_unlock(&log_lock) == 0 && pthread_mutex_unlock(&config_lock) == 0);
}

KEEP void shut_down(void) {
    CHECK(pthread_mutex_lock(&log_lock) == 0 && pthread_mutex_lock(&config_lock) == 0);
    puts("stopped");
    CHECK(pthread_mutex_unlock(&config_lock) == 0 && pthread_mutex_unlock(&log_lock) == 0);
}

int main(void) {
    start_up();
    shut_down();
    return 0;
}
