/* The table has eight locks, yet lookups crawl: a slow job holds each in turn. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

enum { SHARDS = 8, CLIENTS = 3, ROUNDS = 5 };

static struct shard {
    pthread_mutex_t lock;
    long lookups;
} shards[SHARDS];
static atomic_bool is_done;

static void look_up(struct shard *shard) {
    pthread_mutex_lock(&shard->lock);
    shard->lookups++;
    pthread_mutex_unlock(&shard->lock);
}

static void save_to_disk(struct shard *shard) {
    pthread_mutex_lock(&shard->lock);
    usleep(8000); /* the write belongs outside the lock */
    pthread_mutex_unlock(&shard->lock);
}

static void *client(void *unused) {
    for (unsigned key = 0; !is_done; key++) {
        look_up(&shards[key % SHARDS]);
        usleep(100);
    }
    return unused;
}

int main(void) {
    pthread_t clients[CLIENTS];
    for (int i = 0; i < SHARDS; i++)
        pthread_mutex_init(&shards[i].lock, NULL);
    for (int i = 0; i < CLIENTS; i++)
        pthread_create(&clients[i], NULL, client, NULL);
    for (int i = 0; i < ROUNDS * SHARDS; i++)
        save_to_disk(&shards[i * 3 % SHARDS]);
    is_done = true;
    for (int i = 0; i < CLIENTS; i++)
        pthread_join(clients[i], NULL);
    return 0;
}
