/* Most writes take microseconds, but a few take far longer, and not for anything that they do:

       profplug slowest write_record profplug.stall.*.prof

   follows them to the compactor, and from there to the backup that holds up the compactor. */
#define _GNU_SOURCE 1
#include <profplug.h>
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum { RECORDS = 1000, TABLE_SIZE = 400 };

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t disk_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t table_is_full = PTHREAD_COND_INITIALIZER;
static pthread_cond_t table_has_room = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t backup_has_begun;
static int table_count;
static bool is_closing;

NOINLINE static void make_room(void) {
    while (table_count == TABLE_SIZE) {
        pthread_cond_signal(&table_is_full);
        pthread_cond_wait(&table_has_room, &table_lock);
    }
}

NOINLINE static void write_record(int key) {
    profplug_event("write", key);
    pthread_mutex_lock(&table_lock);
    make_room();
    table_count++;
    pthread_mutex_unlock(&table_lock);
}

NOINLINE static void merge_files(void) {
    pthread_mutex_lock(&disk_lock);
    usleep(20000);
    pthread_mutex_unlock(&disk_lock);
}

static void *compactor(void *unused) {
    pthread_setname_np(pthread_self(), "compactor");
    pthread_mutex_lock(&table_lock);
    while (!is_closing) {
        if (table_count < TABLE_SIZE) {
            pthread_cond_wait(&table_is_full, &table_lock);
            continue;
        }
        PROFPLUG_REGION("compaction");
        pthread_mutex_unlock(&table_lock);
        merge_files();
        pthread_mutex_lock(&table_lock);
        table_count = 0;
        pthread_cond_signal(&table_has_room);
    }
    pthread_mutex_unlock(&table_lock);
    return unused;
}

NOINLINE static void copy_files(void) {
    usleep(300000);
}

static void *backup(void *unused) {
    pthread_setname_np(pthread_self(), "backup");
    pthread_mutex_lock(&disk_lock);
    pthread_barrier_wait(&backup_has_begun);
    copy_files();
    pthread_mutex_unlock(&disk_lock);
    return unused;
}

int main(void) {
    pthread_t threads[2];
    pthread_barrier_init(&backup_has_begun, NULL, 2);
    pthread_create(&threads[0], NULL, compactor, NULL);
    pthread_create(&threads[1], NULL, backup, NULL);
    pthread_barrier_wait(&backup_has_begun);
    for (int key = 0; key < RECORDS; key++)
        write_record(key);

    pthread_mutex_lock(&table_lock);
    is_closing = true;
    pthread_cond_signal(&table_is_full);
    pthread_mutex_unlock(&table_lock);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    return 0;
}
