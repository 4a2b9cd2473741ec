/* Every way to allocate, each in a function of its own. */
#include "../program.h"

#include <malloc.h>
#include <new>
#include <string>

static void *volatile kept;

struct alignas(256) Wide {
    char bytes[512];
};

extern "C" {
KEEP void by_malloc() {
    free(kept = malloc(1000));
    kept = malloc(24);
}

KEEP void by_calloc() {
    kept = calloc(30, 100);
}

KEEP void by_realloc() {
    kept = malloc(10);
    kept = realloc(kept, 5000);
    kept = reallocarray(kept, 7, 1000);
}

KEEP void by_aligned() {
    void *block = nullptr;
    CHECK(posix_memalign(&block, 64, 100) == 0);
    free(block);
    free(kept = aligned_alloc(128, 256));
    kept = memalign(32, 1000);
}

KEEP void by_new() {
    delete static_cast<long *>(kept = new long);
    delete[] static_cast<char *>(kept = new char[300]);
    delete static_cast<Wide *>(kept = new Wide);
    kept = new (std::nothrow) int;
}

KEEP void by_libc(const char *text) {
    kept = strdup(text);
}

KEEP void by_string() {
    std::string text;
    text.reserve(4000);
    kept = text.data();
}

KEEP void by_failure(size_t size) {
    CHECK(!(kept = malloc(size)));
}
}

int main() {
    by_malloc();
    by_calloc();
    by_realloc();
    by_aligned();
    by_new();
    by_libc("123456789");
    by_string();
    by_failure(~size_t{0} - 4096);
    return 0;
}
