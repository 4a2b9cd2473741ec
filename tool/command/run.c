#include "command/command.h"

#include "base/child.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "command/installation.h"
#include "reader/recording.h"

#include <argp.h>
#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <profplug/abi.h>
#include <stdlib.h>
#include <string.h>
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

/* ---- What the program left ---- */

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
        notice("%s wrote no recording. Unless a message above says why, compile it with GCC and "
               "$(profplug cflags), and if it is static, link it with $(profplug libs --static)",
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
    int status = child_run(options.command, &outcome.pid);
    comment_on_outcome(&options, &outcome, output_folder(words), status);
    return child_pass_on_status(status);
}
