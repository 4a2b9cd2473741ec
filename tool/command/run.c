#include "command/command.h"

#include "base/child.h"
#include "base/files.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "command/out_word.h"
#include "command/preload.h"
#include "model/store_names.h"
#include "reader/recording.h"

#include <argp.h>
#include <errno.h>
#include <signal.h>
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

static bool is_off(const char *words) {
    return !words || !*words || strcmp(words, "0") == 0 || strcmp(words, "off") == 0;
}

static const char *compose_words(struct options *options) {
    if (!options->words.count)
        list_add(&options->words, is_off(getenv("PROFPLUG")) ? "on" : getenv("PROFPLUG"));
    /* `report` is handled here. If it were passed on, every shell and tool that the program starts
       would print a report. */
    struct list words = {0}, typed = split_words(text_join(&options->words, ","));
    LIST_EACH (const char, word, &typed) {
        if (strcmp(word, "report") == 0)
            options->wants_report = true;
        else
            list_add(&words, word);
    }
    if (options->is_quiet || options->wants_report)
        list_add(&words, "quiet");
    const char *given = text_join(&words, ","), *output = output_in(given);
    if (options->output)
        prepare_output(options->output);
    else if (is_off(given) || (output && *output == '/'))
        return given;
    output = made_absolute(options->output ? options->output : output ? output : "");
    return *output ? text_format("%s,%s", given, out_word(output)) : given;
}

/* ---- What the program left ---- */

struct outcome {
    pid_t pid;
    struct timespec started;
    bool has_recording;
    struct list recordings; /* without snapshots */
    /* The program's own last recording. It has one more for each exec. */
    const char *last;
    uint64_t last_started_ns;
    bool is_cut_short;
};

static bool note_if_new(struct outcome *outcome, const char *path) {
    struct stat status;
    struct recording recording;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_mtime + 2 < outcome->started.tv_sec ||
        recording_open(&recording, &(struct recording_file){.path = path}))
        return false;
    uint64_t started_ns = recording.header.start_realtime_ns;
    bool is_new =
        (int64_t)started_ns >= outcome->started.tv_sec * NS_PER_SECOND + outcome->started.tv_nsec;
    outcome->has_recording |= is_new;
    bool counts = is_new && recording.state != PROCESS_SNAPSHOT;
    if (counts)
        list_add(&outcome->recordings, path);
    if (counts && recording.header.pid == outcome->pid && started_ns >= outcome->last_started_ns) {
        outcome->last = path;
        outcome->last_started_ns = started_ns;
        outcome->is_cut_short = recording.state == PROCESS_KILLED;
    }
    recording_close(&recording);
    return is_new;
}

/* Fetching debug files can be slow, so Ctrl-C must work again. A pending one was meant for the
   program, and is discarded. */
static void allow_interruption(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigtimedwait(&signals, NULL, &(struct timespec){0});
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

static void finish_recordings(struct outcome *outcome, const char *words) {
    struct list paths = possible_recordings(words);
    LIST_EACH (const char, path, &paths) {
        struct storing storing = {0};
        const char *failure = note_if_new(outcome, path) ? store_names(path, &storing) : NULL;
        if (failure && !storing.has_writer)
            notice("cannot store names in %s: %s", path, failure);
    }
}

/* The report is printed by a child process, so that its failure cannot change the exit status. */
static void print_report(const struct list *recordings) {
    pid_t pid = fork();
    if (pid != 0) {
        if (pid < 0 || waitpid(pid, NULL, 0) != pid)
            notice("cannot print the report: %s", strerror(errno));
        return;
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);
    exit(report_on(*recordings));
}

/* Completion reads this list from --help. */
#define WORDS_HELP                                                                                 \
    "Words:\n"                                                                                     \
    "  on         fd,lock,cpu,track\n"                                                             \
    "  light      what can stay on: fd,lock:contended,cpu,mem:sample,track\n"                      \
    "  all        on,time,mem,wall\n"                                                              \
    "  fd         descriptors; or only fd:used or fd:live\n"                                       \
    "  lock       locks; lock:contended is only those that had to wait\n"                          \
    "  cpu        sampled CPU time; cpu:hz=N sets the rate\n"                                      \
    "  mem        the heap; mem:lost also finds unreachable blocks, and\n"                         \
    "             mem:sample or mem:sample=BYTES only estimates\n"                                 \
    "  wall       each thread's elapsed time, by cause\n"                                          \
    "  track      the resources that a track file declares (*)\n"                                  \
    "  calls      exact calls; calls:fn=GLOB of some functions (*)\n"                              \
    "  time       their times too; time:fn=GLOB of some functions (*)\n"                           \
    "  throttle   stop timing calls that prove tiny (*)\n"                                         \
    "  slow       the slowest calls of slow:fn=GLOB, with slow:over=TIME,\n"                       \
    "             slow:keep=N and slow:dump (*)\n"                                                 \
    "  trace      a timeline: trace:ring, trace:stream or trace:stop, with\n"                      \
    "             trace:size=SIZE, trace:nocalls and trace:fn=GLOB\n"                              \
    "  control    accept `profplug ctl`\n"                                                         \
    "  paused     the same, and count nothing yet\n"                                               \
    "\n"                                                                                           \
    "Calls, and the words marked (*), are seen only in code built with the plugin. Snapshots are " \
    "saved by dump:every=TIME or dump:COUNTER=VALUE, with dump:keep=N. profplug(7) says more, "    \
    "and has the settings off, out=PATH, quiet, report and clock:monotonic.\n"                     \
    "\n"

int command_run(int argc, char **argv) {
    static const struct argp_option known[] = {
        {"words", 'w', "WORDS", 0,
         "What to record: words from below, split by commas. The default is $PROFPLUG, or else on",
         0},
        {"output", 'o', "PATH", 0,
         "The recording, or a folder/ for it; %p is the pid, %e the program, %h the host", 0},
        {"report", 'r', NULL, 0, "Print the full report of all its processes at exit", 0},
        {"quiet", 'q', NULL, 0, "Print nothing but errors", 0},
        {0}};
    static const struct argp argp = {
        known, parse_option, "PROGRAM [ARG...]",
        .doc = "Run a program, and record it and those that it starts. Any dynamically linked "
               "program will do, with or without the plugin. Signals and the exit status are "
               "passed on, and the recordings are given the names that they need to be read "
               "elsewhere.\v" WORDS_HELP "Examples:\n"
               "  profplug run ./app --port 8080\n"
               "  profplug run --words light redis-server\n"
               "  profplug run --words time,mem --report ./app\n"
               "  profplug run -o recordings/ make test"};
    struct options options = {0};
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
    const char *words = compose_words(&options);
    setenv("PROFPLUG", words, true);
    bool can_record = preload_runtime(*options.command);

    struct outcome outcome = {0};
    clock_gettime(CLOCK_REALTIME, &outcome.started);
    int status = child_run(options.command, &outcome.pid);
    allow_interruption();
    finish_recordings(&outcome, words);
    if (options.wants_report && outcome.recordings.count)
        print_report(&outcome.recordings);
    if (can_record && !outcome.has_recording && !is_off(words))
        notice("%s wrote no recording; unless a message above says why, it ended before the "
               "runtime was loaded, or its recording was removed",
               *options.command);
    else if (outcome.is_cut_short && WIFSIGNALED(status) && !options.is_quiet)
        notice("%s ended by signal %d (%s); its recording is whole: profplug report %s",
               *options.command, WTERMSIG(status), strsignal(WTERMSIG(status)),
               text_for_shell(path_from_here(outcome.last)));
    return child_pass_on_status(status);
}
