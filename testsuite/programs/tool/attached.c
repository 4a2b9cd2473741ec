/* Programs to attach to. Each checks that nothing has disturbed it, until its input ends. */
#include "scenarios.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

static bool has_input_ended(void) {
    char byte;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    return poll(&input, 1, 0) == 1 && read(STDIN_FILENO, &byte, 1) == 0;
}

KEEP static int open_session(void) {
    return open("/dev/null", O_RDONLY);
}

/* A tracer's stop makes epoll_wait fail with EINTR, unless the tracer mends that. */
SCENARIO(serves) {
    static pthread_mutex_t early_lock = PTHREAD_MUTEX_INITIALIZER;
    int poller = epoll_create1(0), early = open("/dev/null", O_RDONLY);
    struct epoll_event event = {.events = EPOLLIN};
    sigset_t blocked, now;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    CHECK(sigprocmask(SIG_SETMASK, &blocked, NULL) == 0 && pthread_mutex_lock(&early_lock) == 0);
    CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, STDIN_FILENO, &event) == 0);
    for (char byte = 1; write(STDOUT_FILENO, ".", 1) == 1;) {
        CHECK(epoll_wait(poller, &event, 1, -1) == 1);
        if (read(STDIN_FILENO, &byte, 1) != 1)
            break;
        CHECK(open_session() >= 0);
        CHECK(early < 0 || (close(early) == 0 && pthread_mutex_unlock(&early_lock) == 0));
        early = -1;
    }
    CHECK(sigprocmask(SIG_SETMASK, NULL, &now) == 0 && sigismember(&now, SIGUSR1) &&
          !sigismember(&now, SIGUSR2));
}

SCENARIO(restarts) {
    CHECK(execl("/proc/self/exe", "app: worker", "serves", NULL) == 0);
}

/* track/declared.track declares these. */
KEEP static void gate_lock(sem_t *gate) {
    CHECK(sem_wait(gate) == 0);
}

KEEP static void gate_unlock(sem_t *gate) {
    CHECK(sem_post(gate) == 0);
}

static void *pass_gate(void *gate) {
    gate_lock(gate);
    gate_unlock(gate);
    return NULL;
}

/* It holds the gate whenever it waits for input. Another thread then comes to wait for the gate. */
SCENARIO(keeps_gate) {
    static sem_t gate;
    CHECK(sem_init(&gate, 0, 1) == 0);
    gate_lock(&gate);
    for (char byte; write(STDOUT_FILENO, ".", 1) == 1 && read(STDIN_FILENO, &byte, 1) == 1;) {
        pthread_t other = start_thread(pass_gate, &gate);
        usleep(100000);
        gate_unlock(&gate);
        CHECK(pthread_join(other, NULL) == 0);
        gate_lock(&gate);
    }
}

/* A dlopen that fails on a noexec mount leaves such a mapping behind. */
SCENARIO(maps_runtime) {
    char byte;
    int file = open("runtime.so", O_RDONLY);
    CHECK(mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0) !=
          MAP_FAILED);
    CHECK(write(STDOUT_FILENO, ".", 1) == 1 && read(STDIN_FILENO, &byte, 1) == 0);
}

static void *outlive(void *first_thread) {
    CHECK(pthread_join((pthread_t)first_thread, NULL) == 0);
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1;)
        CHECK(open_session() >= 0 && write(STDOUT_FILENO, "..", 2) == 2);
    return NULL;
}

/* The first thread, which is the one to be borrowed, ends at the first input. */
SCENARIO(hands_over) {
    char byte;
    start_thread(outlive, (void *)pthread_self());
    CHECK(write(STDOUT_FILENO, ".", 1) == 1 && read(STDIN_FILENO, &byte, 1) == 1);
    pthread_exit(NULL);
}

SCENARIO(forks) {
    for (char byte; write(STDOUT_FILENO, ".", 1) == 1 && read(STDIN_FILENO, &byte, 1) == 1;) {
        if (fork() == 0)
            _exit(open_session() < 0);
        CHECK(wait(NULL) > 0);
    }
}

/* Its sums stay in vector registers, where the loader's own work would spoil them. */
SCENARIO(computes) {
    typedef uint32_t lanes __attribute__((vector_size(32)));
    CHECK(write(STDOUT_FILENO, ".", 1) == 1);
    while (!has_input_ended()) {
        lanes sums = {0}, steps = {1, 2, 3, 4, 5, 6, 7, 8};
        uint32_t count = 3000000 + (uint32_t)number;
        for (uint32_t i = 0; i < count; i++)
            sums += steps ^ (sums >> 31);
        for (int lane = 0; lane < 8; lane++)
            CHECK(sums[lane] == count * (uint32_t)(lane + 1));
    }
}

SCENARIO(allocates) {
    char *blocks[64] = {0};
    CHECK(write(STDOUT_FILENO, ".", 1) == 1);
    for (unsigned turn = 0; turn % 4096 || !has_input_ended(); turn++) {
        char **block = &blocks[turn % 64];
        CHECK(!*block || **block == (char)(turn - 64));
        free(*block);
        CHECK((*block = malloc(1 + turn * 7919 % 5000)));
        **block = (char)turn;
        void *library = turn % 256 ? NULL : dlopen("libm.so.6", RTLD_NOW);
        CHECK(turn % 256 || (library && dlclose(library) == 0));
    }
    for (int i = 0; i < 64; i++)
        free(blocks[i]);
}

#ifdef __x86_64__
/* Calls FUNCTION on the stack that ends at TOP, where unwinding ends as at a thread's start. */
void call_on_stack(void (*function)(void), void *top);
__asm__("call_on_stack: .cfi_startproc; .cfi_undefined rip; push %rbp; mov %rsp, %rbp;"
        "mov %rsi, %rsp; call *%rdi; leave; ret; .cfi_endproc");

static void wait_a_moment(void) {
    usleep(20000);
}

/* Most of its time goes to a small stack, below which lies other data. */
SCENARIO(waits_in_coroutine) {
    enum { DATA = 64 << 10, STACK = 2 << 10 };
    static _Alignas(16) char area[DATA + STACK], zeros[DATA];
    wait_a_moment(); /* binding it takes stack */
    CHECK(write(STDOUT_FILENO, ".", 1) == 1);
    while (!has_input_ended()) {
        call_on_stack(wait_a_moment, area + sizeof area);
        CHECK(memcmp(area, zeros, DATA) == 0);
        usleep(5000);
    }
}
#endif

static volatile sig_atomic_t alarms, wants_alarms;

static void count_alarm(int number) {
    alarms += number != 0;
}

#ifdef RAISES_ALARMS
/* The runtime calls the first of these as it is loaded, and the second as it starts. */
char *secure_getenv(const char *name) {
    CHECK(!wants_alarms || raise(SIGALRM) == 0);
    return getenv(name);
}

int pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    CHECK(!wants_alarms || raise(SIGALRM) == 0);
    return ((__typeof__(pthread_key_create) *)dlsym(RTLD_NEXT, __func__))(key, destructor);
}
#endif

/* Each signal must end the wait that the thread was borrowed from: a read, and then a poll. */
SCENARIO(waits_for_alarms) {
    char byte;
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_alarm}, NULL) == 0);
    wants_alarms = true;
    CHECK(write(STDOUT_FILENO, ".", 1) == 1);
    CHECK(read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR && alarms == 1);
    CHECK(signal(SIGALRM, count_alarm) != SIG_ERR); /* with SA_RESTART, which poll ignores */
    CHECK(poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1) < 0 && errno == EINTR &&
          alarms == 2);
    CHECK(read(STDIN_FILENO, &byte, 1) == 0);
}

static void *send_second_half(void *end) {
    while (!has_input_ended())
        usleep(1000);
    CHECK(write(*(int *)end, "b", 1) == 1);
    return NULL;
}

SCENARIO(receives_whole_message) {
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && write(ends[1], "a", 1) == 1);
    start_thread(send_second_half, &ends[1]);
    CHECK(write(STDOUT_FILENO, ".", 1) == 1);
    CHECK(recv(ends[0], (char[2]){0}, 2, MSG_WAITALL) == 2);
}
