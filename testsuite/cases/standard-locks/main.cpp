// Correct use of the C++ library's locks raises no alarm: scoped_lock in both orders, mutexes that
// take each other's place on the stack, and locks taken by thread-local destructors.
#include "program.h"

#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include <thread>

static std::mutex left_lock, right_lock;
static std::shared_timed_mutex table_lock;
static std::recursive_timed_mutex nested_lock;

extern "C" {
KEEP void transfer(std::mutex &from, std::mutex &to) {
    std::scoped_lock both(from, to);
}

KEEP void borrow(bool is_reversed) {
    std::mutex pair[2];
    std::lock_guard outer(pair[is_reversed]);
    std::lock_guard inner(pair[!is_reversed]);
}

KEEP void farewell() {
    std::unique_lock writing(table_lock);
    CHECK(close(dup(STDIN_FILENO)) == 0);
}
}

static void work(std::mutex &from, std::mutex &to) {
    thread_local struct leaver {
        ~leaver() {
            farewell();
        }
    } at_end;
    for (int i = 0; i < 100; i++)
        transfer(from, to);
    std::shared_lock reading(table_lock, std::chrono::hours(1));
    std::unique_lock outer(nested_lock);
    std::unique_lock inner(nested_lock, std::chrono::hours(1));
}

int main() {
    std::thread one(work, std::ref(left_lock), std::ref(right_lock));
    std::thread other(work, std::ref(right_lock), std::ref(left_lock));
    one.join();
    other.join();
    borrow(false);
    borrow(true);
}
