// File streams open and close their descriptors inside the C++ library.
// One stream is allocated and never deleted.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#define CHECK(x)                                                                                   \
    do {                                                                                           \
        if (!(x))                                                                                  \
            exit(99);                                                                              \
    } while (0)

std::ifstream *forgotten;

extern "C" __attribute__((noipa)) void write_note(int n) {
    std::ofstream out("note.txt");
    CHECK(out << "value " << n << '\n');
}

extern "C" __attribute__((noipa)) int read_note() {
    std::ifstream in("note.txt");
    std::string word;
    int n = 0;
    CHECK(in >> word >> n);
    return n;
}

extern "C" __attribute__((noipa)) void forget_stream() {
    forgotten = new std::ifstream("note.txt");
    CHECK(forgotten->is_open());
}

int main() {
    int sum = 0;
    for (int i = 1; i <= 3; i++) {
        write_note(i);
        sum += read_note();
    }
    forget_stream();
    std::printf("sum %d\n", sum);
    return std::remove("note.txt");
}
