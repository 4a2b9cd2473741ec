#include <fcntl.h>
#include <pthread.h>

#if __has_include(<profplug.h>)
#include <profplug.h>
#if !PROFPLUG_ENABLED
#error "the header does not see the plugin"
#endif
#endif

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

static int leak_one(void) {
    pthread_mutex_lock(&table_lock);
    int descriptor = open("/dev/null", O_RDONLY);
    pthread_mutex_unlock(&table_lock);
    return descriptor;
}

int main(void) {
    return leak_one() < 0;
}
