// What only C++ has: static initialisers, std::thread and exceptions. Each mode is one argument.
#include "program.h"
#include "services/burn.h"

#include <future>
#include <pthread.h>
#include <semaphore.h>
#include <thread>

pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t constructing;
static bool is_healthy;

KEEP int make_registry() {
    CHECK(sem_post(&constructing) == 0);
    if (is_healthy)
        pause();
    return pthread_mutex_lock(&registry_lock);
}

KEEP int registry() {
    static int instance = make_registry();
    return instance;
}

KEEP void initialize_under_lock() {
    CHECK(sem_init(&constructing, 0, 0) == 0 && pthread_mutex_lock(&registry_lock) == 0);
    std::thread(registry).detach();
    CHECK(sem_wait(&constructing) == 0 && write(STDOUT_FILENO, "ready\n", 6) == 6);
    CHECK(registry() != 0);
}

KEEP void flush_logs() {
    CHECK(usleep(20000) == 0);
}

KEEP void compact() {
    CHECK(usleep(20000) == 0);
}

// Its thread is last seen afterwards, where the library destroys the future and waits for it.
KEEP void hand_over(const std::future<int> & /*unused*/) {
    CHECK(usleep(20000) == 0);
}

struct Indexer {
    KEEP void run() {
        CHECK(usleep(20000) == 0);
        runs++;
    }
    int runs = 0;
};

KEEP void start_threads() {
    Indexer indexer;
    std::thread by_function(flush_logs);
    std::thread by_member(&Indexer::run, &indexer);
    std::thread by_lambda([] { CHECK(usleep(20000) == 0); });
    std::async(std::launch::async, compact).get();
    std::thread with_future(hand_over, std::async(std::launch::async, usleep, 80000));
    with_future.join();
    by_function.join();
    by_member.join();
    by_lambda.join();
}

KEEP void crunch() {
    burn_us(50000);
}

KEEP void blink() {}

KEEP void crunch_then_blink() {
    std::thread(crunch).join();
    for (int i = 0; i < 20; i++)
        std::thread(blink).join();
}

KEEP void parse(int number) {
    CHECK(usleep(number == 5 ? 30000 : 0) == 0);
    if (number % 4 == 3)
        throw number;
}

KEEP void parse_all() {
    for (int number = 0; number < 12; number++) {
        try {
            parse(number);
        } catch (int) {
            CHECK(usleep(number == 3 ? 200000 : 0) == 0);
        }
    }
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    is_healthy = argc > 2 && *argv[2] == '1';
    if (strcmp(argv[1], "initialize_under_lock") == 0)
        initialize_under_lock();
    else if (strcmp(argv[1], "start_threads") == 0)
        start_threads();
    else if (strcmp(argv[1], "crunch_then_blink") == 0)
        crunch_then_blink();
    else
        parse_all();
}
