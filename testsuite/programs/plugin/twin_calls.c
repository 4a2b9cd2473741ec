/* Calls that differ only in their line, and so are worth merging. */
#include "program.h"

#include <pthread.h>

/* NOLINTBEGIN(bugprone-branch-clone) */
void closes(int choice, int fd) {
    if (choice > 5)
        close(fd); /* first close */
    else if (choice == 2)
        rand();
    else if (choice == 0)
        close(fd); /* second close */
}

void frees(int choice, void *block) {
    if (choice > 5)
        free(block); /* first free */
    else if (choice == 2)
        rand();
    else if (choice == 0)
        free(block); /* second free */
}

void unlocks(int choice, pthread_mutex_t *mutex) {
    if (choice > 5)
        pthread_mutex_unlock(mutex); /* first unlock */
    else if (choice == 2)
        rand();
    else if (choice == 0)
        pthread_mutex_unlock(mutex); /* second unlock */
}
/* NOLINTEND(bugprone-branch-clone) */
