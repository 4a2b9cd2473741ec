/* One thread locks a folder and then a file; another locks a different file and then a different
   folder. No two locks are taken in both orders, but their two classes are. */
#include "program.h"

#include <pthread.h>

struct folder {
    pthread_mutex_t entries_lock;
};
struct file {
    pthread_mutex_t data_lock;
    struct folder *parent;
};

KEEP struct folder *make_folder(void) {
    struct folder *folder = malloc(sizeof *folder);
    CHECK(folder != NULL && pthread_mutex_init(&folder->entries_lock, NULL) == 0);
    CHECK(pthread_mutex_lock(&folder->entries_lock) == 0 &&
          pthread_mutex_unlock(&folder->entries_lock) == 0);
    return folder;
}

KEEP struct file *make_file(struct folder *parent) {
    struct file *file = malloc(sizeof *file);
    CHECK(file != NULL && pthread_mutex_init(&file->data_lock, NULL) == 0);
    CHECK(pthread_mutex_lock(&file->data_lock) == 0);
    file->parent = parent;
    CHECK(pthread_mutex_unlock(&file->data_lock) == 0);
    return file;
}

KEEP void *list_folder(void *arg) {
    struct file *file = arg;
    struct folder *folder = file->parent;
    CHECK(pthread_mutex_lock(&folder->entries_lock) == 0 &&
          pthread_mutex_lock(&file->data_lock) == 0);
    puts("listed");
    CHECK(pthread_mutex_unlock(&file->data_lock) == 0 &&
          pthread_mutex_unlock(&folder->entries_lock) == 0);
    return NULL;
}

KEEP void *rename_file(void *arg) {
    struct file *file = arg;
    struct folder *folder = file->parent;
    CHECK(pthread_mutex_lock(&file->data_lock) == 0 &&
          pthread_mutex_lock(&folder->entries_lock) == 0);
    puts("renamed");
    CHECK(pthread_mutex_unlock(&folder->entries_lock) == 0 &&
          pthread_mutex_unlock(&file->data_lock) == 0);
    return NULL;
}

int main(void) {
    pthread_t thread;
    struct file *letter = make_file(make_folder()), *photo = make_file(make_folder());
    CHECK(pthread_create(&thread, NULL, list_folder, letter) == 0 &&
          pthread_join(thread, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, rename_file, photo) == 0 &&
          pthread_join(thread, NULL) == 0);
    return 0;
}
