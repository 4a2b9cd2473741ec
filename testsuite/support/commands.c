#include "formatting.h"
#include "support.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int command_timeout_seconds = 120;

__attribute__((noreturn)) static void become_shell(const struct job *job, int input) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(input, STDIN_FILENO);
    dup2(job->out, STDOUT_FILENO);
    dup2(job->err, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    execl("/bin/sh", "sh", "-c", job->command, NULL);
    _exit(127);
}

/* Appending keeps the output of several processes from landing at one offset. */
static int new_capture(void) {
    int capture = memfd_create("capture", MFD_CLOEXEC);
    cr_assert(capture >= 0 && fcntl(capture, F_SETFL, O_APPEND) == 0);
    return capture;
}

static char *captured(int capture) {
    return read_file(formatted("/proc/self/fd/%d", capture));
}

static struct job launch(const char *command) {
    int input[2];
    cr_assert(pipe2(input, O_CLOEXEC) == 0);
    struct job job = {0, input[1], new_capture(), new_capture(), command};
    job.pid = fork();
    if (job.pid == 0)
        become_shell(&job, input[0]);
    cr_assert(job.pid > 0, "cannot fork");
    close(input[0]);
    return job;
}

static void pause_until(time_t deadline, const struct job *job) {
    usleep(1000);
    if (time(NULL) < deadline)
        return;
    kill(-job->pid, SIGKILL);
    cr_assert_fail("timed out: %s\n%.3000s%.3000s", job->command, captured(job->out),
                   captured(job->err));
}

struct job start_job(const char *command, ...) {
    FORMAT_ARGUMENTS(command);
    return launch(formatted("exec env %s", text));
}

static bool has_ended(const struct job *job) {
    siginfo_t end = {0};
    return waitid(P_PID, (id_t)job->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid;
}

char *await_output(const struct job *job, const char *text) {
    for (time_t deadline = time(NULL) + command_timeout_seconds;; pause_until(deadline, job)) {
        bool is_over = has_ended(job);
        char *out = captured(job->out);
        if (strstr(out, text))
            return out;
        if (is_over)
            cr_assert_fail("%s ended without printing \"%s\":\n%.3000s%.3000s", job->command, text,
                           out, captured(job->err));
    }
}

void send_input(const struct job *job, const char *text) {
    cr_assert(write(job->input, text, strlen(text)) == (ssize_t)strlen(text));
}

struct outcome finish_job(const struct job *job) {
    close(job->input);
    int status = 0;
    time_t deadline = time(NULL) + command_timeout_seconds;
    while (waitpid(job->pid, &status, WNOHANG) == 0)
        pause_until(deadline, job);
    struct outcome outcome = {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                              captured(job->out), captured(job->err)};
    close(job->out);
    close(job->err);
    return outcome;
}

struct outcome signal_job(const struct job *job, int signal) {
    cr_assert(kill(job->pid, signal) == 0);
    return finish_job(job);
}

struct outcome run(const char *command, ...) {
    FORMAT_ARGUMENTS(command);
    struct job job = launch(text);
    return finish_job(&job);
}

char *run_ok(const char *command, ...) {
    FORMAT_ARGUMENTS(command);
    struct outcome outcome = run("%s", text);
    cr_assert(outcome.status == 0, "%s\nexited with %d:\n%.3000s%.3000s", text, outcome.status,
              outcome.out, outcome.err);
    return outcome.out;
}
