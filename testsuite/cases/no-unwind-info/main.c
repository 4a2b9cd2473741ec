/* Calls pass through x86-64 assembly that has no unwind information, and leaves rbp and its frame
   pointing at a forbidden page. Paths may stop there, but counts are exact and none is misplaced.
 */
#include "program.h"

#include <fcntl.h>
#include <sys/mman.h>

int relay(int (*callback)(void), void *junk);
__asm__(".pushsection .text\n"
        "relay:\n"
        "  push %rbp; push %rsi; push %rsi; mov %rsi, %rbp\n"
        "  mov $1000000, %ecx\n"
        "1: imul %eax, %eax; dec %ecx; jnz 1b\n"
        "  call *%rdi\n"
        "  add $16, %rsp; pop %rbp\n"
        "  ret\n"
        ".popsection");

static void *forbidden;

KEEP int opener(void) {
    return close(open("/dev/null", O_RDONLY)) == 0;
}
KEEP int callback(void) {
    return opener() + 1;
}

KEEP void often(void) {
    CHECK(relay(callback, forbidden) == 2);
}
KEEP void seldom(void) {
    CHECK(relay(callback, forbidden) == 2);
}
KEEP void directly(void) {
    CHECK(callback() == 2);
}

KEEP int main(void) {
    forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(forbidden != MAP_FAILED);
    for (int round = 0; round < 200; round++) {
        if (round % 10 == 0)
            seldom();
        often();
        if (round % 4 == 0)
            directly();
    }
    puts("done");
    return 0;
}
