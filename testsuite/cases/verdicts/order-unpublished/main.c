/* A thread makes a client, locks it, and only then takes the table's mutex to publish it.
   Another takes the table first, but could not have reached that client yet. */
#include "program.h"

#include <pthread.h>

struct client {
    pthread_mutex_t lock;
    int visits;
};

pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static struct client *table;

KEEP void *create_client(void *arg) {
    struct client *client = calloc(1, sizeof *client);
    CHECK(client != NULL && pthread_mutex_init(&client->lock, NULL) == 0);
    CHECK(pthread_mutex_lock(&client->lock) == 0 && pthread_mutex_lock(&table_lock) == 0);
    table = client;
    CHECK(pthread_mutex_unlock(&table_lock) == 0 && pthread_mutex_unlock(&client->lock) == 0);
    return arg;
}

KEEP void *visit_clients(void *arg) {
    CHECK(pthread_mutex_lock(&table_lock) == 0 && pthread_mutex_lock(&table->lock) == 0);
    printf("visits %d\n", ++table->visits);
    CHECK(pthread_mutex_unlock(&table->lock) == 0 && pthread_mutex_unlock(&table_lock) == 0);
    return arg;
}

int main(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, create_client, NULL) == 0 &&
          pthread_join(thread, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, visit_clients, NULL) == 0 &&
          pthread_join(thread, NULL) == 0);
    return 0;
}
