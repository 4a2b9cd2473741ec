// Unrelated condition variables in two wrapper classes, each of which also knows its mutex.
#include "../program.h"

#include <condition_variable>
#include <pthread.h>

class PosixCondition {
  public:
    explicit PosixCondition(pthread_mutex_t *mutex) : mutex_(mutex) {}
    KEEP void time_out() {
        const timespec long_ago = {1, 0};
        CHECK(pthread_mutex_lock(mutex_) == 0);
        CHECK(pthread_cond_timedwait(&condition_, mutex_, &long_ago) == ETIMEDOUT);
        CHECK(pthread_mutex_unlock(mutex_) == 0);
    }

  private:
    pthread_cond_t condition_ = PTHREAD_COND_INITIALIZER;
    pthread_mutex_t *mutex_;
};

struct Mutex {
    std::mutex inner;
};

class Condition {
  public:
    explicit Condition(Mutex &mutex) : mutex_(mutex) {}
    KEEP void time_out() {
        std::unique_lock<std::mutex> guard(mutex_.inner);
        condition_.wait_until(guard, std::chrono::steady_clock::time_point());
    }

  private:
    Mutex &mutex_;
    std::condition_variable condition_;
};

struct Queue {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    PosixCondition not_empty{&mutex}, not_full{&mutex};
};

struct Journal {
    Mutex mutex;
    Condition flushed{mutex}, rotated{mutex};
};

KEEP void use(Queue *queue, Journal *journal, int round) {
    if (round < 1)
        queue->not_empty.time_out();
    if (round < 2)
        queue->not_full.time_out();
    if (round < 3)
        journal->flushed.time_out();
    journal->rotated.time_out();
    NO_TAIL_CALL();
}

int main() {
    Queue queue;
    Journal journal;
    for (int round = 0; round < 4; round++)
        use(&queue, &journal, round);
}
