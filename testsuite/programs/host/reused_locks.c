/* Locks are held while their memory is put to other uses. Then come events that concern every held
   lock but are handed none of them. No byte of that memory may change, and none may be touched. */
#include "program.h"

#include <profplug.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum { REUSED, READ_ONLY, UNREADABLE, FATES };

static struct locks {
    pthread_mutex_t mutex;
    pthread_rwlock_t read, written;
    pthread_spinlock_t spin;
} * pages[FATES];
static int pattern;

static void check_untouched(void) {
    for (size_t i = 0; i < sizeof(struct locks); i++)
        CHECK(((unsigned char *)pages[REUSED])[i] == pattern);
}

KEEP void take_all(struct locks *locks) {
    CHECK(pthread_spin_init(&locks->spin, PTHREAD_PROCESS_PRIVATE) == 0);
    CHECK(pthread_mutex_lock(&locks->mutex) == 0 && pthread_rwlock_rdlock(&locks->read) == 0);
    CHECK(pthread_rwlock_wrlock(&locks->written) == 0 && pthread_spin_lock(&locks->spin) == 0);
}

KEEP void nest_another(void) {
    static pthread_mutex_t other = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    CHECK(pthread_mutex_lock(&other) == 0);
    CHECK(pthread_cond_timedwait(&condition, &other, &(struct timespec){0, 0}) == ETIMEDOUT);
    CHECK(pthread_mutex_unlock(&other) == 0);
}

KEEP void *abandon_locks(void *unused) {
    for (int i = 0; i < FATES; i++) {
        pages[i] = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        take_all(pages[i]);
    }
    memset(pages[REUSED], pattern, sizeof(struct locks));
    CHECK(mprotect(pages[READ_ONLY], 4096, PROT_READ) == 0);
    CHECK(mprotect(pages[UNREADABLE], 4096, PROT_NONE) == 0);
    char answer[256];
    profplug_command("start lock", answer, sizeof answer);
    profplug_command("reset", answer, sizeof answer);
    nest_another();
    int status;
    if (fork() == 0) {
        nest_another();
        check_untouched();
        exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    return unused;
}

/* Zeroes look like a fresh lock, which invites a mark. */
int main(void) {
    for (pattern = 0; pattern <= 0xa5; pattern += 0xa5) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, abandon_locks, NULL) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
        check_untouched();
    }
}
