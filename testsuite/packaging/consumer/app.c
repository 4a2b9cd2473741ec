#include <fcntl.h>
#include <pthread.h>

/* Where the flags bring the header, it must see the plugin. */
#if __has_include(<profplug.h>)
#include <profplug.h>
#else
#define PROFPLUG_ENABLED 1
#endif

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

static int leak_one(void) {
    pthread_mutex_lock(&table_lock);
    int descriptor = open("/dev/null", O_RDONLY);
    pthread_mutex_unlock(&table_lock);
    return descriptor;
}

int main(void) {
    return leak_one() < 0 || !PROFPLUG_ENABLED;
}
