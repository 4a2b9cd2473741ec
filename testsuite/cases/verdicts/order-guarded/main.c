/* Two threads take two mutexes in opposite orders, but always under the same outer mutex.
   They can never hang. */
#include "program.h"

#include <pthread.h>

pthread_mutex_t bank_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t cash_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t card_lock = PTHREAD_MUTEX_INITIALIZER;

KEEP void *load_card(void *arg) {
    CHECK(pthread_mutex_lock(&bank_lock) == 0);
    CHECK(pthread_mutex_lock(&cash_lock) == 0 && pthread_mutex_lock(&card_lock) == 0);
    puts("loaded");
    CHECK(pthread_mutex_unlock(&card_lock) == 0 && pthread_mutex_unlock(&cash_lock) == 0);
    CHECK(pthread_mutex_unlock(&bank_lock) == 0);
    return arg;
}

KEEP void *draw_cash(void *arg) {
    CHECK(pthread_mutex_lock(&bank_lock) == 0);
    CHECK(pthread_mutex_lock(&card_lock) == 0 && pthread_mutex_lock(&cash_lock) == 0);
    puts("drawn");
    CHECK(pthread_mutex_unlock(&cash_lock) == 0 && pthread_mutex_unlock(&card_lock) == 0);
    CHECK(pthread_mutex_unlock(&bank_lock) == 0);
    return arg;
}

int main(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, load_card, NULL) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, draw_cash, NULL) == 0 && pthread_join(thread, NULL) == 0);
    return 0;
}
