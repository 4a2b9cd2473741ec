/* A user's program. It fails unless the header sees the plugin. */
#include <fcntl.h>
#include <profplug.h>
#include <pthread.h>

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
