// File streams open and close their descriptors inside the C++ library.
// One stream is allocated and never deleted.
#include "program.h"

#include <cstdio>
#include <fstream>
#include <string>

std::ifstream *forgotten;

extern "C" KEEP void write_note(int n) {
    std::ofstream out("note.txt");
    CHECK(out << "value " << n << '\n');
}

extern "C" KEEP int read_note() {
    std::ifstream in("note.txt");
    std::string word;
    int n = 0;
    CHECK(in >> word >> n);
    return n;
}

extern "C" KEEP void forget_stream() {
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
