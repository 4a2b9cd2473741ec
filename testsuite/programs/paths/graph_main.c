/* Runs a generated call graph in three threads. Prints the path of each descriptor opened outside
   recursion as a folded line, and then "events N" on standard error. */
#include "graph.h"

#include <dlfcn.h>
#include <search.h>
#include <sys/time.h>

enum { DEPTH = 7, ROUNDS = 3, MOST_NAMES = 64, ALTERNATE_STACK_SIZE = 256 << 10 };

struct call {
    function *callee;
    int depth;
};

pthread_mutex_t graph_lock = PTHREAD_MUTEX_INITIALIZER;
static long events;
static __thread const char *names[MOST_NAMES];
static __thread int name_count;
static __thread unsigned seed;
static __thread volatile struct call signalled;

int random_below(int limit) {
    return rand_r(&seed) % limit;
}

void push_name(const char *name) {
    CHECK(name_count < MOST_NAMES);
    names[name_count++] = name;
}

KEEP int pop_name(void) {
    return name_count--;
}

int has_recursed(void) {
    for (int i = 0; i < name_count; i++)
        for (int j = 0; j < i; j++)
            if (strcmp(names[i], names[j]) == 0)
                return 1;
    return 0;
}

void print_path(void) {
    flockfile(stdout);
    for (int i = 0; i < name_count; i++)
        printf("%s%s", names[i], i + 1 < name_count ? ";" : " 1\n");
    funlockfile(stdout);
}

void count_event(void) {
    __atomic_fetch_add(&events, 1, __ATOMIC_RELAXED);
}

KEEP int g_open_in_recursion(void) {
    int fd = open("/dev/null", O_RDONLY);
    NO_TAIL_CALL();
    return fd;
}

KEEP int g_lock(void) {
    return pthread_mutex_lock(&graph_lock);
}

KEEP void *g_allocate(void) {
    return malloc(24);
}

KEEP static void g_handler(int number) {
    (void)number;
    push_name(__func__);
    signalled.callee(signalled.depth);
    pop_name();
}

KEEP int g_signal(int number, function *callee, int depth) {
    push_name(__func__);
    signalled = (struct call){callee, depth};
    CHECK(raise(number) == 0);
    return pop_name();
}

KEEP static int g_compare(const void *first, const void *second) {
    const struct call *call = first;
    (void)second;
    push_name(__func__);
    call->callee(call->depth);
    return pop_name();
}

KEEP int g_sort(function *callee, int depth) {
    struct call calls[] = {{callee, depth}, {callee, depth}};
    push_name(__func__);
    qsort(calls, 2, sizeof *calls, g_compare);
    return pop_name();
}

KEEP int g_search(function *callee, int depth) {
    struct call call = {callee, depth};
    size_t count = 1;
    push_name(__func__);
    CHECK(!lfind(&call, &call, &count, sizeof call, g_compare));
    return pop_name();
}

/* The modules differ in their frames, and tend to be loaded at one address. */
KEEP int g_in_module(const char *path, int depth) {
    push_name(__func__);
    void *module = dlopen(path, RTLD_NOW);
    CHECK(module);
    function *const *entry = dlsym(module, "module_entry");
    CHECK(entry);
    (*entry)(depth);
    CHECK(dlclose(module) == 0);
    return pop_name();
}

static void *start_alternate_stack(void) {
    stack_t stack = {.ss_sp = malloc(ALTERNATE_STACK_SIZE), .ss_size = ALTERNATE_STACK_SIZE};
    CHECK(stack.ss_sp && sigaltstack(&stack, NULL) == 0);
    return stack.ss_sp;
}

KEEP static void *g_thread(void *argument) {
    const struct call *call = argument;
    void *stack = start_alternate_stack();
    seed = call->depth;
    push_name(__func__);
    call->callee(call->depth);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    free(stack);
    return NULL;
}

KEEP int g_in_thread(function *callee, int depth) {
    struct call call = {callee, depth};
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, g_thread, &call) == 0);
    return pthread_join(thread, NULL);
}

KEEP static int g_run_all(int depth) {
    push_name(__func__);
    for (int i = 0; i < ROUNDS * function_count; i++)
        functions[i % function_count](depth);
    return pop_name();
}

static void handle(int number, void (*handler)(int), int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags | SA_RESTART};
    CHECK(sigaction(number, &action, NULL) == 0);
}

static void on_timer(int number) {
    int saved = errno;
    (void)number;
    close(open("/dev/null", O_RDONLY));
    errno = saved;
}

KEEP int main(void) {
    handle(SIGUSR1, g_handler, SA_NODEFER);
    handle(SIGUSR2, g_handler, SA_NODEFER | SA_ONSTACK);
    handle(SIGALRM, on_timer, 0);
#ifdef UNRULY
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL) == 0);
#endif
    start_alternate_stack();
    push_name(__func__);
    g_run_all(DEPTH);

    struct call calls[] = {{g_run_all, DEPTH - 1}, {g_run_all, DEPTH - 2}};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&threads[i], NULL, g_thread, &calls[i]) == 0);
    g_run_all(DEPTH - 1);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL) == 0);
    fprintf(stderr, "events %ld\n", events);
    return 0;
}
