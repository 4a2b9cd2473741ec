/* Ways for a process to end, or to lose the way to its recording. */
#include "scenarios.h"

#include <fcntl.h>
#include <profplug.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { NOBODY = 65534 };

KEEP static void leak(void) {
    CHECK(open("/", O_RDONLY | O_CLOEXEC) >= 0);
}

/* Takes a little more than this many MiB of a streamed trace. */
KEEP static void fill(long mebibytes) {
    static const char page[4000];
    for (long i = 0; i < mebibytes * 262; i++)
        profplug_bytes("page", page, sizeof page);
}

static void await_child(pid_t child) {
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

SCENARIO(die) {
    fill(number);
    leak();
    raise(SIGKILL);
}

/* ---- exec ---- */

enum { WAYS_TO_EXEC = 10 };

/* The shell prints the variable WAY, and arguments that no register can have held. */
static void exec_shell(int way, const char *path, const char *name) {
#define ARGUMENTS "sh", "-c", "echo $WAY $*", "sh", "a", "b", "c", "d", "e", NULL
    char *arguments[] = {ARGUMENTS}, *given[] = {"WAY=given", NULL};
    if (way == 0)
        execl(path, ARGUMENTS);
    else if (way == 1)
        execlp(name, ARGUMENTS);
    else if (way == 2)
        execv(path, arguments);
    else if (way == 3)
        execvp(name, arguments);
    else if (way == 4)
        execle(path, ARGUMENTS, given);
    else if (way == 5)
        execve(path, arguments, given);
    else if (way == 6)
        execvpe(name, arguments, given);
    else if (way == 7)
        execveat(AT_FDCWD, path, arguments, given, 0);
    else if (way == 8)
        syscall(SYS_execve, path, arguments, given);
    else
        fexecve(open(path, O_RDONLY | O_CLOEXEC), arguments, given);
}

SCENARIO(exec_in_every_way) {
    setenv("WAY", "inherited", 1);
    for (int way = 0; way < WAYS_TO_EXEC; way++) {
        pid_t child = fork();
        if (child == 0) {
            exec_shell(way, "/bin/sh", "sh");
            _exit(1);
        }
        await_child(child);
    }
}

SCENARIO(die_after_failed_execs) {
    for (int way = 0; way < WAYS_TO_EXEC - 1; way++) {
        errno = 0;
        exec_shell(way, "./absent", "./absent");
        CHECK(errno == ENOENT);
    }
    die(number);
}

SCENARIO(die_after_exec_in_vfork_child) {
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execl("/bin/true", "true", NULL);
        _exit(1);
    }
    await_child(child);
    die(number);
}

/* ---- Losing the way to the file ---- */

static void need(int result) {
    if (result != 0)
        exit(STATUS_DENIED);
}

SCENARIO(change_user) {
    need(getuid() == NOBODY || setgid(NOBODY) || setuid(NOBODY));
    fill(number);
    leak();
}

SCENARIO(change_user_and_use_locks) {
    need(getuid() == NOBODY || setgid(NOBODY) || setuid(NOBODY));
    pthread_mutex_t *locks = calloc(number, sizeof(pthread_mutex_t));
    for (long i = 0; i < number; i++) {
        pthread_mutex_lock(&locks[i]);
        pthread_mutex_unlock(&locks[i]);
    }
    free(locks);
}

SCENARIO(change_root) {
    need(chroot("jail") || chdir("/"));
    fill(number);
    leak();
}

SCENARIO(rename_folder) {
    CHECK(rename("before", "rec") == 0);
    fill(number);
    leak();
}

/* ---- A child with its parent's pid ---- */

/* Returns in the child only. */
static void become_process_one(void) {
    need(unshare(CLONE_NEWPID) && unshare(CLONE_NEWUSER | CLONE_NEWPID));
    pid_t child = fork();
    if (child == 0)
        return;
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    exit(WEXITSTATUS(status));
}

SCENARIO(fork_with_same_pid) {
    become_process_one();
    leak();
    become_process_one();
    CHECK(getpid() == 1);
    leak();
    leak();
    NO_TAIL_CALL();
}

/* The child goes on only once its parent has left the wrapper of clone. */
static int end_when_told(void *is_told) {
    while (!__atomic_load_n((int *)is_told, __ATOMIC_ACQUIRE))
        sched_yield();
    _exit(0);
}

SCENARIO(clone_with_same_pid) {
    static _Alignas(16) char stack[1 << 16];
    static int is_told;
    become_process_one();
    pid_t child =
        clone(end_when_told, stack + sizeof stack, CLONE_VM | CLONE_SETTLS | CLONE_NEWPID | SIGCHLD,
              &is_told, NULL, __builtin_thread_pointer());
    __atomic_store_n(&is_told, 1, __ATOMIC_RELEASE);
    await_child(child);
    execl("/bin/true", "true", NULL);
}
