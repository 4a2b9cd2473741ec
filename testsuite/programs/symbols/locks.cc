// Static locks of many shapes. Each is taken once, and printed with its address in the file.
#include <cstdio>
#include <mutex>
#include <pthread.h>
#include <shared_mutex>

extern "C" char __executable_start;

pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

struct shard {
    long hits;
    pthread_mutex_t lock;
} shards[4], grid[2][3];

namespace store {
std::mutex table_lock;
struct Index {
    static std::shared_mutex all;
};
std::shared_mutex Index::all;
} // namespace store

namespace {
class Guard {
  public:
    std::mutex inner;
} wrapped;

struct Derived : shard {
    int size;
    std::recursive_mutex own;
} derived;
} // namespace

static void show(const char *label, void *lock) {
    std::printf("%s %td\n", label, static_cast<char *>(lock) - &__executable_start);
}

static void take(const char *label, pthread_mutex_t *lock) {
    show(label, lock);
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
}

template <typename Lock> static void take(const char *label, Lock &lock) {
    show(label, &lock);
    std::lock_guard<Lock> guard(lock);
}

int main() {
    static pthread_mutex_t local_lock = PTHREAD_MUTEX_INITIALIZER;
    take("cache_lock", &cache_lock);
    take("shards[2].lock", &shards[2].lock);
    take("grid[1][2].lock", &grid[1][2].lock);
    take("store::table_lock", store::table_lock);
    take("store::Index::all", store::Index::all);
    take("wrapped", wrapped.inner);
    take("derived.lock", &derived.lock);
    take("derived.own", derived.own);
    take("local_lock", &local_lock);
}
