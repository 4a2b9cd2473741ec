#include "command/command.h"

#include "base/message.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <profplug/abi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct options {
    struct list words;
    const char *output;
    bool is_quiet, wants_report;
    char **command;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the signature */
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    switch (key) {
    case 'w':
        list_add(&options->words, argument);
        return 0;
    case 'o':
        options->output = argument;
        return 0;
    case 'q':
        options->is_quiet = true;
        return 0;
    case 'r':
        options->wants_report = true;
        return 0;
    case ARGP_KEY_ARG:
        options->command = state->argv + state->next - 1;
        state->next = state->argc;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name the program to run");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const char *out_word(const char *path) {
    if (strchr(path, '\'') && strchr(path, '"'))
        fail("PROFPLUG cannot name a path with both kinds of quote in it: %s", path);
    return text_format(strchr(path, '\'') ? "out=\"%s\"" : "out='%s'", path);
}

/* Absolute, so that a program started after a chdir records to the same place. */
static const char *prepare_output(const char *path) {
    char folder[PATH_MAX];
    if (!*path)
        fail("--output needs a path");
    if (path[strlen(path) - 1] == '/' && !strchr(path, '%') && mkdir(path, 0777) && errno != EEXIST)
        fail("cannot make the folder %s: %s", path, strerror(errno));
    if (*path == '/' || !getcwd(folder, sizeof folder) || strchr(folder, '%'))
        return path;
    return text_format("%s/%s", folder, path);
}

static const char *compose_words(struct options *options) {
    const char *inherited = getenv("PROFPLUG");
    struct list *words = &options->words;
    if (!words->count) {
        bool is_on =
            inherited && *inherited && strcmp(inherited, "0") != 0 && strcmp(inherited, "off") != 0;
        list_add(words, is_on ? inherited : "on");
    }
    if (options->is_quiet)
        list_add(words, "quiet");
    if (options->wants_report)
        list_add(words, "report");
    if (options->output)
        list_add(words, out_word(prepare_output(options->output)));
    return text_join(words, ",");
}

/* ---- The program ---- */

static pid_t start_program(char **command, const sigset_t *mask, sighandler_t on_child) {
    pid_t pid = fork();
    if (pid < 0)
        fail("cannot start a process: %s", strerror(errno));
    if (pid > 0)
        return pid;
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(*command, command);
    int error = errno;
    bool is_here = error == ENOENT && !strchr(*command, '/') && access(*command, X_OK) == 0;
    fail("cannot run %s: %s", *command,
         is_here ? text_format("not in PATH; try ./%s", *command) : strerror(error));
}

/* Signals from the terminal reach the program by themselves; those sent to this process alone are
   passed on. */
static int wait_for_program(pid_t pid, const sigset_t *signals) {
    int status;
    while (waitpid(pid, &status, WNOHANG) != pid) {
        siginfo_t info;
        int number = sigwaitinfo(signals, &info);
        if (number > 0 && number != SIGCHLD && info.si_code <= 0 && info.si_pid != pid)
            kill(pid, number);
    }
    return status;
}

static int run_program(char **command, pid_t *pid) {
    static const int passed_on[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT,  SIGUSR1,
                                    SIGUSR2, SIGALRM, SIGTERM, SIGWINCH, SIGCHLD};
    sigset_t signals, original;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof passed_on / sizeof *passed_on; i++)
        sigaddset(&signals, passed_on[i]);
    sigprocmask(SIG_BLOCK, &signals, &original);
    *pid = start_program(command, &original, signal(SIGCHLD, SIG_DFL));
    return wait_for_program(*pid, &signals);
}

static int end_as_the_program_did(int status) {
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, WTERMSIG(status));
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    return 128 + WTERMSIG(status);
}

/* ---- What it left ---- */

/* The folder that recordings go to, or NULL if only the runtime can tell. */
static const char *output_folder(const char *words) {
    const char *path = NULL;
    for (const char *at = words; !path && (at = strstr(at, "out=")); at++)
        path = strstr(at + 1, ",out=") ? NULL : at + strlen("out=");
    if (!path)
        return ".";
    bool is_quoted = *path == '\'' || *path == '"';
    char *copy = is_quoted ? text_copy(path + 1, strcspn(path + 1, (char[]){*path, '\0'}))
                           : text_copy(path, strcspn(path, ", "));
    struct stat status;
    if (stat(copy, &status) != 0 || !S_ISDIR(status.st_mode))
        copy = *copy && copy[strlen(copy) - 1] == '/' ? copy : dirname(copy);
    return strchr(copy, '%') ? NULL : copy;
}

struct outcome {
    pid_t pid;
    struct timespec started;
    bool has_recording;
    const char *cut_short; /* the program's own recording, if it never saw the exit */
};

/* A killed program's file still has the length that it might have grown to. */
static void consider_file(struct outcome *outcome, const char *path) {
    struct stat status;
    struct recording recording;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_mtime + 2 < outcome->started.tv_sec ||
        recording_open(&recording, &(struct recording_file){.path = path}))
        return;
    int64_t started_ns = outcome->started.tv_sec * NS_PER_SECOND + outcome->started.tv_nsec;
    bool is_new = (int64_t)recording.header.start_realtime_ns >= started_ns;
    outcome->has_recording |= is_new;
    if (is_new && recording.header.pid == outcome->pid && recording.state == PROCESS_KILLED) {
        outcome->cut_short = strncmp(path, "./", 2) == 0 ? path + 2 : path;
        if (truncate(path, (off_t)recording.header.used) != 0)
            notice("cannot trim %s: %s", path, strerror(errno));
    }
    recording_close(&recording);
}

static void comment_on_outcome(const struct options *options, struct outcome *outcome,
                               const char *folder, int status) {
    DIR *entries = folder ? opendir(folder) : NULL;
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));)
        consider_file(outcome, text_format("%s/%s", folder, entry->d_name));
    closedir(entries);
    if (!outcome->has_recording)
        notice("%s wrote no recording. Unless a message above says why, compile it with $(profplug "
               "cflags), and if it is static, link it with $(profplug libs --static)",
               *options->command);
    else if (outcome->cut_short && WIFSIGNALED(status) && !options->is_quiet)
        notice("%s ended by signal %d (%s); its recording is whole: profplug report %s",
               *options->command, WTERMSIG(status), strsignal(WTERMSIG(status)),
               text_for_shell(outcome->cut_short));
}

int command_run(int argc, char **argv) {
    static const struct argp_option known[] = {
        {"words", 'w', "WORDS", 0,
         "What to record, as in PROFPLUG: fd, lock, calls, time, cpu, mem, trace, all... The "
         "default is $PROFPLUG, or else fd,lock,cpu",
         0},
        {"output", 'o', "PATH", 0,
         "The recording, or a folder/ for it; %p is the pid, %e the program, %h the host", 0},
        {"report", 'r', NULL, 0, "Print the full report at exit", 0},
        {"quiet", 'q', NULL, 0, "Print nothing but errors", 0},
        {0}};
    static const struct argp argp = {
        known, parse_option, "PROGRAM [ARG...]",
        .doc = "Run a program that was built with the plugin, and record it and those that it "
               "starts. Signals and the exit status are passed on.\v"
               "Examples:\n"
               "  profplug run ./app --port 8080\n"
               "  profplug run --words time,mem --report ./app\n"
               "  profplug run -o recordings/ make test"};
    struct options options = {0};
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
    const char *words = compose_words(&options);
    setenv("PROFPLUG", words, true);
    setenv("PROFPLUG_RUNTIME", installed_library(PP_RUNTIME_NAME), true);

    struct outcome outcome = {0};
    clock_gettime(CLOCK_REALTIME, &outcome.started);
    int status = run_program(options.command, &outcome.pid);
    comment_on_outcome(&options, &outcome, output_folder(words), status);
    return end_as_the_program_did(status);
}
