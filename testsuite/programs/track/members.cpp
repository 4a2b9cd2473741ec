// Declared member, virtual, template and operator functions, and exceptions that leave them.
#include "program.h"

#include <atomic>
#include <mutex>

namespace app {

class SpinLock {
  public:
    void lock() {
        while (!try_lock())
            continue;
    }
    bool try_lock() {
        return !is_taken.exchange(true);
    }
    void unlock() {
        is_taken = false;
    }

  private:
    std::atomic<bool> is_taken{false};
};

template <typename T> struct Pool {
    T *take(size_t count, size_t size) {
        if (!count)
            throw 1;
        return static_cast<T *>(malloc(count * size + 64));
    }
    // An overload that the declaration does not fit.
    int take() {
        return 0;
    }
    virtual void give(T *block) {
        free(block);
    }
};

struct Node {
    static void *operator new(size_t size) {
        return malloc(2 * size);
    }
    static void operator delete(void *block) {
        free(block);
    }
    long words[5];
};

struct Session {
    explicit Session(bool fails) {
        if (fails)
            throw 2;
    }
    Session(const Session &) = delete;
    virtual ~Session() = default;
};

struct Table {
    long rows = 0;
    SpinLock guard;
};

} // namespace app

void *volatile kept[4];

KEEP void insert(app::Table *table) {
    std::lock_guard<app::SpinLock> hold(table->guard);
    table->rows++;
}

KEEP void use_pool(app::Pool<int> *pool) {
    pool->give(pool->take(2, 10));
    kept[0] = pool->take(3, 10);
    CHECK(pool->take() == 0);
}

KEEP void after_throw(app::Pool<char> *pool) {
    try {
        kept[1] = pool->take(0, 10);
    } catch (int) {
        kept[1] = malloc(333);
    }
}

KEEP void use_nodes() {
    kept[2] = new app::Node;
    delete static_cast<app::Node *>(kept[2]);
    kept[2] = new app::Node;
}

KEEP void end_session(app::Session *session) {
    delete session;
}

KEEP void use_sessions() {
    app::Session scoped(false);
    end_session(new app::Session(false));
    try {
        app::Session failed(true);
    } catch (int) {
        kept[3] = new app::Session(false);
    }
}

int main() {
    app::Table table;
    app::Pool<int> numbers;
    app::Pool<char> letters;
    insert(&table);
    insert(&table);
    use_pool(&numbers);
    after_throw(&letters);
    use_nodes();
    use_sessions();
}
