/* Puts calls to random filters, both in the runtime's copy and in the kernel. It is linked with the
   runtime's base/filters.c, and prints how many calls both allowed and both refused. */
#include "filter.h"

#include "base/filters.h"

#include <sys/mman.h>
#include <sys/wait.h>

enum { FILTERS = 300, CALLS = 16, STEPS = 24, SLOTS = 3 };
#define ANY_OF(...) ((int[]){__VA_ARGS__})[random() % (sizeof(int[]){__VA_ARGS__} / sizeof(int))]

void pp_stop_growing(long error) {
    CHECK(error == 0);
}

static struct sock_filter random_step(unsigned steps_left) {
    unsigned small = random() % 7 + 1, source = ANY_OF(BPF_K, BPF_X);
    unsigned ahead = random() % (steps_left < 4 ? steps_left : 4);
    switch (random() % 8) {
    case 0:
        return (struct sock_filter)LOAD(args[random() % 6]);
    case 1:
        return (struct sock_filter)BPF_STMT(
            ANY_OF(BPF_LD, BPF_LDX) | ANY_OF(BPF_IMM, BPF_MEM, BPF_LEN), random() % SLOTS);
    case 2:
        return (struct sock_filter)BPF_STMT(ANY_OF(BPF_ST, BPF_STX), random() % SLOTS);
    case 3:
        return (struct sock_filter)BPF_STMT(
            ANY_OF(BPF_MISC | BPF_TAX, BPF_MISC | BPF_TXA, BPF_ALU | BPF_NEG, BPF_JMP | BPF_JA),
            ahead);
    case 4:
        return (struct sock_filter)BPF_JUMP(
            BPF_JMP | ANY_OF(BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET) | source, small, ahead, 0);
    case 5:
        return (struct sock_filter)BPF_STMT(BPF_ALU | ANY_OF(BPF_DIV, BPF_LSH, BPF_RSH), small);
    default:
        return (struct sock_filter)BPF_STMT(
            BPF_ALU | ANY_OF(BPF_ADD, BPF_SUB, BPF_MUL, BPF_AND, BPF_OR, BPF_XOR) | source, small);
    }
}

static void try_filter(int counts[2]) {
    struct sock_filter code[7 + STEPS + 3] = {
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 1, 0),
        RETURN(SECCOMP_RET_ALLOW),
        LOAD(args[0]),
        BPF_STMT(BPF_ST, 0),
        BPF_STMT(BPF_ST, 1),
        BPF_STMT(BPF_ST, 2),
        [7 + STEPS] = BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, 1 << random() % 3, 0, 1),
        RETURN(SECCOMP_RET_ERRNO | EPERM),
        RETURN(SECCOMP_RET_ALLOW)};
    for (unsigned i = 0; i < STEPS; i++)
        code[7 + i] = random_step(STEPS - i);
    bool has_no_room;
    struct pp_filter *copy =
        pp_copy_filter(&(struct sock_fprog){sizeof code / sizeof *code, code}, &has_no_room);
    CHECK(copy);
    install(code, sizeof code / sizeof *code);
    for (int i = 0; i < CALLS; i++) {
        struct pp_needed_call calls[] = {PP_NEED(getppid, 0), {0}};
        long *a = calls[0].arguments;
        for (int j = 0; j < 6; j++)
            a[j] = random() % 16 - 4;
        bool is_refused = syscall(SYS_getppid, a[0], a[1], a[2], a[3], a[4], a[5]) < 0;
        CHECK(is_refused == (pp_first_forbidden(copy, calls) != NULL));
        counts[is_refused]++;
    }
}

int main(void) {
    int *counts = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pp_page_size = (size_t)getpagesize();
    for (unsigned seed = 1; seed <= FILTERS; seed++) {
        int status;
        if (fork() == 0) {
            srandom(seed);
            try_filter(counts);
            _exit(0);
        }
        CHECK(wait(&status) > 0 && WIFEXITED(status));
        if (status)
            return WEXITSTATUS(status);
    }
    printf("{\"allowed\": %d, \"refused\": %d}\n", counts[0], counts[1]);
}
