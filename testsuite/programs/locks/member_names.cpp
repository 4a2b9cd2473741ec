// Each lock is taken once, in one of the ways that C++ programs reach them.
#include "../program.h"

#include <array>
#include <mutex>
#include <pthread.h>
#include <shared_mutex>

struct Account {
    long balance;
    std::mutex guard;
};

struct Queue {
    std::mutex front;
    int length;
};

struct Table {
    std::shared_mutex readers;
    int size;
};

struct Sharded {
    struct Shard {
        int key;
        std::mutex own;
    };
    std::array<Shard, 4> shards;
    std::mutex stripes[8];
};

class Wrapped {
  public:
    void cycle() {
        std::lock_guard<std::mutex> hold(inner);
    }

  private:
    std::mutex inner;
};

struct Database {
    KEEP Database() {}
    long rows[9] = {};
    Wrapped mutex_;
};

struct Connection {
    int fd;
    pthread_mutex_t lock;
};

namespace app {
std::array<std::mutex, 3> ring;
struct {
    int turn;
    std::recursive_mutex again;
} state;
} // namespace app

KEEP void helper(pthread_mutex_t *lock) {
    CHECK(pthread_mutex_lock(lock) == 0 && pthread_mutex_unlock(lock) == 0);
}

KEEP void use(Account &account, Queue *queue, Table &table, Sharded *sharded, int index) {
    std::lock_guard<std::mutex> first(account.guard);
    std::unique_lock<std::mutex> second(queue->front);
    std::shared_lock<std::shared_mutex> third(table.readers);
    std::lock_guard<std::mutex> fourth(sharded->shards[index].own);
    std::lock_guard<std::mutex> fifth(sharded->stripes[index]);
}

KEEP bool use(Connection *connection) {
    helper(&connection->lock);
    return connection->fd == 0;
}

int main(int count, char **) {
    Account account{};
    Queue queue{};
    Table table{};
    Sharded sharded{};
    Connection connection{0, PTHREAD_MUTEX_INITIALIZER};
    use(account, &queue, table, &sharded, count);
    CHECK(use(&connection));
    auto *database = new Database;
    database->mutex_.cycle();
    delete database;
    std::lock_guard<std::mutex> element(app::ring[count]);
    std::lock_guard<std::recursive_mutex> member(app::state.again);
}
