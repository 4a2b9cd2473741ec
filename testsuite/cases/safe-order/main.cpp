// std::scoped_lock names two mutexes in both orders. It blocks only on the first and tries
// the other, so this is no inversion. The threads run one after the other.
#include "program.h"

#include <cstdio>
#include <mutex>
#include <thread>

std::mutex savings_lock, current_lock;
static int savings = 1000, current = 1000;

extern "C" KEEP void save() {
    std::scoped_lock hold(savings_lock, current_lock);
    savings += 3;
    current -= 3;
}

extern "C" KEEP void spend() {
    std::scoped_lock hold(current_lock, savings_lock);
    savings -= 2;
    current += 2;
}

int main() {
    std::thread([] {
        for (int i = 0; i < 50; i++)
            save();
    }).join();
    std::thread([] {
        for (int i = 0; i < 30; i++)
            spend();
    }).join();
    std::printf("%d %d\n", savings, current);
}
