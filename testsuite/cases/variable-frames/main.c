/* Callers with frames of different sizes reach an alloca or a variable-length array that always
   ends at one address. So the opener has one stack pointer, and unused stack holds stale paths. */
#include "program.h"

#include <alloca.h>
#include <fcntl.h>
#include <stdint.h>
#define KEEP_UNWRITTEN(memory) __asm__ volatile("" : : "r"(memory) : "memory")
#define ROOM_TO_FLOOR ((uintptr_t)__builtin_frame_address(0) - floor_address)

typedef int filler(void);

static uintptr_t floor_address;

KEEP int opener(void) {
    return close(open("/dev/null", O_RDONLY)) == 0;
}

KEEP int with_alloca(void) {
    KEEP_UNWRITTEN(alloca(ROOM_TO_FLOOR));
    return opener() + 1;
}

KEEP int with_array(void) {
    char array[ROOM_TO_FLOOR];
    KEEP_UNWRITTEN(array);
    return opener() + 1;
}

#define CALLER(name, size, alignment, ...)                                                         \
    __attribute__((noipa, ##__VA_ARGS__)) int name(filler *fill) {                                 \
        _Alignas(alignment) char local[size];                                                      \
        KEEP_UNWRITTEN(local);                                                                     \
        return fill() + 1;                                                                         \
    }
CALLER(small, 256, 16)
CALLER(large, 1024, 16)
CALLER(with_frame_pointer, 2048, 16, optimize("no-omit-frame-pointer"))
CALLER(over_aligned, 3072, 256)

/* One call instruction serves all callers, so main's return address never differs either. */
KEEP int main(void) {
    static int (*volatile callers[])(filler *) = {small, large, with_frame_pointer, over_aligned};
    static volatile int caller_count = 4;
    floor_address = (uintptr_t)__builtin_frame_address(0) - 8192;
    for (int round = 0; round < 80; round++)
        for (int i = 0; i < caller_count; i++)
            if (round % 4 <= i)
                CHECK(callers[i](round < 60 ? with_alloca : with_array) == 3);
    puts("done");
    return 0;
}
