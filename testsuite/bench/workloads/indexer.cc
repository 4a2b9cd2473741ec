// Threads take documents from a bounded queue and count their words in a sharded index.
#include <array>
#include <condition_variable>
#include <deque>
#include <iostream>
#include <map>
#include <mutex>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace {

class queue {
  public:
    // An empty value tells one worker to end.
    void push(std::optional<std::string> document) {
        std::unique_lock<std::mutex> hold(lock);
        has_room.wait(hold, [&] { return documents.size() < 256; });
        documents.push_back(std::move(document));
        has_work.notify_one();
    }

    std::optional<std::string> pop() {
        std::unique_lock<std::mutex> hold(lock);
        has_work.wait(hold, [&] { return !documents.empty(); });
        auto document = std::move(documents.front());
        documents.pop_front();
        has_room.notify_one();
        return document;
    }

  private:
    std::mutex lock;
    std::condition_variable has_work, has_room;
    std::deque<std::optional<std::string>> documents;
};

struct shard {
    std::mutex lock;
    std::map<std::string, long> counts;
};
using word_index = std::array<shard, 64>;

std::string write_document(unsigned seed) {
    std::string text;
    for (int i = 0; i < 200; i++) {
        seed = seed * 1664525 + 1013904223;
        text += "a-rather-long-word-" + std::to_string((seed >> 8) % 20000) + ' ';
    }
    return text;
}

void count_words(const std::string &document, word_index &index) {
    std::istringstream words(document);
    for (std::string word; words >> word;) {
        shard &home = index[std::hash<std::string>()(word) % index.size()];
        const std::lock_guard<std::mutex> hold(home.lock);
        home.counts[word]++;
    }
}

} // namespace

int main() {
    queue documents;
    word_index index;
    std::vector<std::thread> workers(4);
    for (std::thread &worker : workers)
        worker = std::thread([&] {
            while (auto document = documents.pop())
                count_words(*document, index);
        });
    for (unsigned i = 0; i < 5000; i++)
        documents.push(write_document(i));
    for (size_t i = 0; i < workers.size(); i++)
        documents.push({});
    for (std::thread &worker : workers)
        worker.join();
    std::cout << index[0].counts.size() << '\n';
}
