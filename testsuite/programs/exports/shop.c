/* Charges every counter by known amounts. The tests overwrite the marker HOSTILE_x...x, in the
   recording, to get names that no compiler would take. */
#include "../program.h"

#include <fcntl.h>
#include <profplug.h>
#include <pthread.h>
#include <sys/mman.h>
#include <time.h>

static pthread_mutex_t till_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t HOSTILE_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx_lock =
    PTHREAD_MUTEX_INITIALIZER;
static void *volatile kept;

static inline __attribute__((always_inline)) int open_inline(void) {
    return open("/dev/null", O_RDONLY); /* the leak */
}

static KEEP void stock(void) {
    for (int i = 0; i < 12; i++) {
        int file = open_inline();
        if (i % 4 == 0)
            close(file);
    }
    kept = malloc(4096);
}

static KEEP void *queue(void *unused) {
    pthread_mutex_lock(&till_lock);
    pthread_mutex_unlock(&till_lock);
    return unused;
}

/* Keeps the other thread waiting for as long as it takes to earn some CPU samples. */
static KEEP void sell(void) {
    pthread_t customer;
    pthread_mutex_lock(&till_lock);
    pthread_create(&customer, NULL, queue, NULL);
    while (__atomic_load_n(&till_lock.__data.__lock, __ATOMIC_RELAXED) != 2) /* it has a waiter */
        usleep(100);
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 25;)
        ;
    pthread_mutex_unlock(&till_lock);
    pthread_join(customer, NULL);
    profplug_count("sold", 7);
    profplug_count("PRICE_MAX", 5);
    profplug_count("FD_USED", 1000);
    profplug_count("cpu", 11);
}

static void HOSTILE_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx(void);

int main(void) {
    struct profplug_stopwatch watch;
    profplug_stopwatch_init(&watch, PROFPLUG_WALL, "trading");
    profplug_stopwatch_start(&watch);
    stock();
    profplug_stopwatch_stop(&watch);
    profplug_stopwatch_start(&watch);
    sell();
    profplug_stopwatch_stop(&watch);
    HOSTILE_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx();
    return 0;
}

#line 1 "HOSTILE_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx.c"
static KEEP void HOSTILE_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx(void) {
    for (int i = 0; i < 3; i++) {
        pthread_mutex_lock(&HOSTILE_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx_lock);
        CHECK(creat(__func__, 0600) >= 0);
        pthread_mutex_unlock(&HOSTILE_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx_lock);
    }
    profplug_count(__func__, -2);
    kept = malloc(100);
    CHECK(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}
