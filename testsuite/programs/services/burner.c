/* Ways to use CPU time. */
#include "../scenarios.h"
#include "burn.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define BURNER(name)                                                                               \
    KEEP void name(long us) {                                                                      \
        burn_us(us);                                                                               \
    }
BURNER(sixty)
BURNER(thirty)
BURNER(ten)
BURNER(work)

static void stay_on_one_core(char **arguments) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    CHECK(sched_setaffinity(0, sizeof cores, &cores) == 0);
    execv("/proc/self/exe", arguments);
}

SCENARIO(split) {
    for (int i = 0; i < 2; i++) {
        sixty(300000);
        thirty(150000);
        ten(50000);
    }
    printf("%ld\n", cpu_us(CLOCK_THREAD_CPUTIME_ID));
}

KEEP void rest(void) {
    CHECK(poll(NULL, 0, 1) == 0);
    NO_TAIL_CALL();
}

SCENARIO(bursts) {
    for (int i = 0; i < 400; i++) {
        work(500);
        rest();
    }
}

SCENARIO(bursts_on_one_core) {
    stay_on_one_core((char *[]){"burner", "bursts", NULL});
}

KEEP unsigned long leaf(unsigned long x) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        x = ~0UL / (x % 1021 + 3) / (x % 13 + 1) + x;
    return x;
}

SCENARIO(leaves) {
    unsigned long x = 1;
    while (cpu_us(CLOCK_THREAD_CPUTIME_ID) < 200000)
        for (int i = 0; i < 100000; i++)
            x = leaf(x);
}

KEEP void spin(long turns) {
    volatile unsigned long x = 1;
    for (long i = 0; i < turns; i++)
        x = ~0UL / (~0UL / (~0UL / (x % 1021 + 3) + 1) + 1); /* hot */
}

SCENARIO(one_hot_line) {
    while (cpu_us(CLOCK_THREAD_CPUTIME_ID) < 200000)
        spin(100000);
}

KEEP void read_zeros(int zeros) {
    static char block[1 << 22];
    CHECK(read(zeros, block, sizeof block) > 0);
}

/* Prints the milliseconds that the kernel says it took. */
SCENARIO(in_kernel_and_out) {
    int zeros = open("/dev/zero", O_RDONLY);
    while (cpu_us(CLOCK_THREAD_CPUTIME_ID) < 300000)
        read_zeros(zeros);
    while (cpu_us(CLOCK_THREAD_CPUTIME_ID) < 600000)
        spin(100000);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_stime.tv_sec * 1000 + usage.ru_stime.tv_usec / 1000);
}

static void work_in_handler(int signal) {
    (void)signal;
    work(100000);
}

/* The stack has room for one signal's frame, and a guard page below. */
SCENARIO(small_signal_stack) {
    size_t page = (size_t)getpagesize(), size = (size_t)sysconf(_SC_MINSIGSTKSZ) + 2048;
    char *pages = mmap(NULL, page + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(pages + page, size, PROT_READ | PROT_WRITE) == 0);
    stack_t given = {.ss_sp = pages + page, .ss_size = size}, seen;
    CHECK(sigaltstack(&given, NULL) == 0 && sigaltstack(NULL, &seen) == 0);
    CHECK(seen.ss_sp == given.ss_sp && seen.ss_size == size);
    work(1); /* the loader binds its calls here, which takes much stack */
    struct sigaction action = {.sa_handler = work_in_handler, .sa_flags = SA_ONSTACK};
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
}

static sigjmp_buf before_crash;

KEEP void on_crash(int signal) {
    work(50000);
    siglongjmp(before_crash, signal);
}

SCENARIO(surviving_a_crash) {
    CHECK(signal(SIGSEGV, on_crash) == SIG_DFL);
    if (!sigsetjmp(before_crash, 1))
        raise(SIGSEGV);
    sixty(100000);
    CHECK(signal(SIGSEGV, SIG_DFL) == on_crash);
}

KEEP void *fill(void *block, size_t size) {
    return memset(block, 1, size);
}

SCENARIO(library) {
    static char block[1 << 22];
    while (cpu_us(CLOCK_THREAD_CPUTIME_ID) < 200000)
        fill(block, sizeof block);
}

KEEP void *deaf_thread(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    pthread_setname_np(pthread_self(), "deaf");
    work(200000);
    return unused;
}

SCENARIO(blocked_signals) {
    run_thread(deaf_thread, NULL);
}

KEEP void *brief_thread(void *unused) {
    work(500);
    return unused;
}

SCENARIO(brief_threads) {
    for (int i = 0; i < 400; i++)
        run_thread(brief_thread, NULL);
}

__attribute__((no_instrument_function)) static void *foreign_thread(void *unused) {
    burn_us(100000);
    return unused;
}

SCENARIO(foreign) {
    run_thread(foreign_thread, NULL);
}

SCENARIO(forks) {
    pid_t child = number ? _Fork() : fork();
    if (child == 0) {
        sixty(100000);
        _exit(0);
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

KEEP void *idle_thread(void *unused) {
    pause();
    return unused;
}

SCENARIO(among_idle_threads) {
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 16);
    for (pthread_t thread; number--;)
        CHECK(pthread_create(&thread, &small, idle_thread, NULL) == 0);
    sleep(1);
    work(400000);
}
