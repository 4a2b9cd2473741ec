// Correct C++ locking that a careless checker takes for misuse, and one slow holder behind guards.
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include <thread>

namespace bank {

class Account {
  public:
    __attribute__((noinline)) void audit(std::thread &customer) {
        std::lock_guard<std::mutex> guard(mutex_); // the holder
        customer = std::thread([this] { deposit(); });
        std::this_thread::sleep_for(std::chrono::milliseconds(300));
    }

    __attribute__((noinline)) void deposit() {
        std::lock_guard<std::mutex> guard(mutex_); // the waiter
        balance_++;
    }

  private:
    std::mutex mutex_;
    int balance_ = 0;
};

} // namespace bank

namespace {

std::mutex left, right, outer;
std::shared_mutex index_lock, data_lock;

void scoped_in_both_orders() {
    { std::scoped_lock both(left, right); }
    { std::scoped_lock both(right, left); }
}

void read_in_both_orders() {
    { std::shared_lock first(index_lock), second(data_lock); }
    { std::shared_lock first(data_lock), second(index_lock); }
}

void reuse_an_address() {
    auto *inner = new std::mutex;
    { std::lock_guard first(outer), second(*inner); }
    delete inner;
    auto *successor = new std::mutex;
    { std::lock_guard first(*successor), second(outer); }
    delete successor;
}

void wait_in_vain() {
    static std::condition_variable never;
    std::unique_lock guard(left);
    never.wait_for(guard, std::chrono::milliseconds(20), [] { return false; });
}

} // namespace

int main() {
    scoped_in_both_orders();
    read_in_both_orders();
    reuse_an_address();
    wait_in_vain();

    auto *account = new bank::Account;
    std::thread customer;
    account->audit(customer);
    customer.join();
    delete account;
}
