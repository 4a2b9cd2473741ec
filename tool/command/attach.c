#include "command/command.h"

#include "attach/load.h"
#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "command/installation.h"
#include "command/values.h"
#include "model/store_names.h"
#include "reader/clock.h"
#include "reader/locate.h"
#include "reader/mailbox.h"
#include "reader/tasks.h"

#include <argp.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <profplug/abi.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The process's pid follows this mark in the name of its working file, and of its children's. */
#define NAME_MARK ".attached-"
#define FILE_NAME "profplug.%%e.%%p" NAME_MARK "%d.prof"

enum { OPTION_FOR = 0x100, OPTION_CHILDREN, OPTION_FORCE };

struct options {
    pid_t pid;
    const char *words, *output;
    int64_t duration_ns; /* 0 for no limit */
    bool takes_children, is_forced;
};

struct target {
    const struct options *options;
    pid_t pid; /* in the numbering of /proc */
    const char *program;
    const char *recording; /* its path from here */
    int file;              /* kept open, since the path may stop working when the process ends */
    bool is_counting;
    bool was_counting; /* it was already recording, so it is neither reset nor stopped */
};

struct session {
    const struct options *options;
    struct list targets; /* struct target */
};

static volatile sig_atomic_t must_stop;

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    if (key == 'w')
        options->words = argument;
    else if (key == 'o')
        options->output = argument;
    else if (key == OPTION_FOR)
        options->duration_ns = MAX(1, option_value("--for", argument, UNIT_NANOSECONDS));
    else if (key == OPTION_CHILDREN)
        options->takes_children = true;
    else if (key == OPTION_FORCE)
        options->is_forced = true;
    else if (key == ARGP_KEY_ARG && !options->pid)
        options->pid = option_pid(argument);
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a running process, as in `profplug attach 4242 --for 30s`");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static bool load(const struct options *options, pid_t pid) {
    struct loading loading = {installed_library(PP_RUNTIME_NAME), text_format(FILE_NAME, pid),
                              options->is_forced};
    return load_runtime_into(pid, &loading);
}

/* The runtime's thread ends with the last thread that it knows to be alive, and of those from
   before attach it knows only the one that was borrowed. */
static bool has_lost_runtime_thread(const struct target *target) {
    struct list threads = task_ids_in(text_format("/proc/%d/task", target->pid));
    LIST_EACH (const pid_t, tid, &threads)
        if (task_is_runtime_thread(*tid))
            return false;
    const struct recording_file *file = find_recording_of(target->pid);
    struct recording recording;
    if (!file || !strstr(file->path, NAME_MARK) || recording_open(&recording, file))
        return false;
    bool takes_commands = recording.header.mailbox && recording.header.state == PP_RECORDING;
    recording_close(&recording);
    return takes_commands;
}

static const char *command(const struct target *target, const char *text) {
    if (has_lost_runtime_thread(target))
        load(target->options, target->pid);
    struct answer answer = ask_process(target->pid, text);
    if (!answer.is_done)
        fail("process %d: %s", target->pid, answer.text);
    return answer.text;
}

static bool describe(struct target *target, const struct recording_file *file) {
    struct recording recording;
    if (!file || recording_open(&recording, file))
        return false;
    const char *program = recording_string(&recording, recording.header.program);
    target->program = text_format("%s", program ? program : "program");
    target->recording = file->path;
    target->file = open(file->path, O_RDONLY | O_CLOEXEC);
    target->is_counting = recording.header.counting & ~PP_WORD_CONTROL;
    target->was_counting = target->is_counting && !strstr(file->path, NAME_MARK);
    if (!target->pid)
        target->pid = recording.live_pid ? recording.live_pid : (pid_t)recording.header.pid;
    recording_close(&recording);
    return true;
}

static bool is_recording_now(struct target *target) {
    return describe(target, find_recording_of(target->pid));
}

static bool begin(struct session *session, pid_t pid) {
    const struct options *options = session->options;
    struct target target = {options, .pid = pid};
    if (!is_recording_now(&target) && !(load(options, pid) && is_recording_now(&target)))
        return false;
    if (!target.was_counting) {
        command(&target, "stop");
        command(&target, "reset");
    }
    const char *reply = command(&target, text_format("start %s", options->words));
    notice("%s, pid %d: %s", target.program, pid, reply);
    list_add(&session->targets, POOL_COPY(target));
    return true;
}

/* A child that was forked while attached inherits the runtime and records too. It may have ended or
   been reparented since, so it is found by its file's name. */
static void add_forked_children(struct session *session, const struct target *parent) {
    const char *mark = strstr(parent->recording, NAME_MARK);
    int folder_length = (int)(strrchr(parent->recording, '/') - parent->recording);
    glob_t found;
    if (!mark || glob(text_format("%.*s/profplug.*%s", folder_length, parent->recording, mark), 0,
                      NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct target child = {.options = session->options};
        bool is_known = false;
        LIST_EACH (const struct target, target, &session->targets)
            is_known |= strcmp(basename(target->recording), basename(found.gl_pathv[i])) == 0;
        struct recording_file file = {.path = text_format("%s", found.gl_pathv[i])};
        if (!is_known && describe(&child, &file) && child.is_counting)
            list_add(&session->targets, POOL_COPY(child));
    }
    globfree(&found);
}

static bool is_running(const struct target *target) {
    char state = task_state(task_live_thread(target->pid));
    const struct recording_file *file =
        state && state != 'Z' ? find_recording_of(target->pid) : NULL;
    return file && strcmp(basename(file->path), basename(target->recording)) == 0;
}

static void note_signal(int number) {
    (void)number;
    must_stop = true;
}

static void wait_for_end(struct session *session) {
    const int64_t step_ns = 100 * NS_PER_MS, duration_ns = session->options->duration_ns;
    int64_t began_ns = clock_read_ns(CLOCK_MONOTONIC);
    if (!duration_ns)
        notice("recording; Ctrl-C stops it and prints the report");
    while (!must_stop && is_running(session->targets.items[0])) {
        int64_t left_ns =
            duration_ns ? duration_ns - (clock_read_ns(CLOCK_MONOTONIC) - began_ns) : step_ns;
        if (left_ns <= 0)
            break;
        nanosleep(&(struct timespec){0, MIN(left_ns, step_ns)}, NULL);
    }
}

static void copy_file(int from, const char *path) {
    int to = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    struct pp_header header;
    off_t done = 0;
    bool is_whole = to >= 0 && pread(from, &header, sizeof header, 0) == sizeof header;
    while (is_whole && (uint64_t)done < header.used)
        is_whole = sendfile(to, from, &done, header.used - (uint64_t)done) > 0;
    if (!is_whole || close(to) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
}

static const char *output_for(const struct options *options, const struct target *target) {
    const char *name =
        text_format("profplug.%s.%d.prof", text_without(target->program, "/"), target->pid);
    struct stat status;
    if (!options->output)
        return name;
    if (options->takes_children)
        mkdir(options->output, 0777);
    bool is_folder = stat(options->output, &status) == 0 && S_ISDIR(status.st_mode);
    return is_folder ? text_format("%s/%s", options->output, name) : options->output;
}

/* Saves the recording, and returns its path or NULL. A running process is asked for a snapshot; of
   one that has ended, the working file is copied. */
static const char *collect(const struct options *options, const struct target *target) {
    const char *source = target->recording, *output = output_for(options, target);
    bool is_live = is_running(target);
    pid_t live_tid = is_live ? task_live_thread(target->pid) : 0;
    if (is_live)
        source = text_format("/proc/%d/root%s", live_tid, command(target, "dump --reason attach"));
    if (is_live && !target->was_counting)
        command(target, "stop");
    int from = is_live ? open(source, O_RDONLY | O_CLOEXEC | O_NOFOLLOW) : target->file;
    if (from < 0) {
        notice("the recording of process %d cannot be reached from here", target->pid);
        return NULL;
    }
    copy_file(from, output);
    close(from);
    if (is_live || strstr(source, NAME_MARK))
        unlink(source);
    const char *failure = store_names(output, &(struct storing){.live_pid = live_tid});
    if (failure)
        notice("cannot store names in %s: %s", output, failure);
    return output;
}

/* Returns the saved recordings. A child that was not asked for is only made to stop. */
static struct list finish(struct session *session) {
    const struct options *options = session->options;
    struct list paths = {0};
    size_t asked_for = session->targets.count;
    for (size_t i = 0; i < asked_for; i++)
        add_forked_children(session, session->targets.items[i]);
    LIST_EACH (const struct target, target, &session->targets) {
        const char *path = NULL;
        if (target_at < asked_for || options->takes_children)
            path = collect(options, target);
        else if (is_running(target))
            command(target, "stop");
        else
            unlink(target->recording);
        if (path)
            list_add(&paths, *path == '/' ? path : text_format("./%s", path));
    }
    return paths;
}

int command_attach(int argc, char **argv) {
    static const struct argp_option known_options[] = {
        {"words", 'w', "WORDS", 0, "What to record, as for `profplug run`; the default is on", 0},
        {"for", OPTION_FOR, "TIME", 0, "Stop after this long, as in 30s; or press Ctrl-C", 0},
        {"output", 'o', "PATH", 0, "Where to save the recording; a folder with --children", 0},
        {"children", OPTION_CHILDREN, NULL, 0, "Record the process's descendants too", 0},
        {"force", OPTION_FORCE, NULL, 0, "Go on though the process has a seccomp filter", 0},
        {0}};
    static const struct argp argp = {
        known_options, parse_option, "PID",
        .doc =
            "Record a process that is already running, and print the report. It is stopped for a "
            "moment to load the runtime, which stays in it, paused.\v"
            "Examples:\n"
            "  profplug attach 4242 --for 30s\n"
            "  profplug attach --children --words wall,fd -o recordings 4242"};
    struct options options = {.words = "on"};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    struct session session = {.options = &options};
    if (!task_state(task_id_in_proc(options.pid)))
        fail("there is no process %d", options.pid);
    signal(SIGINT, note_signal);
    signal(SIGTERM, note_signal);
    if (!begin(&session, task_id_in_proc(options.pid)))
        return STATUS_CANNOT;
    struct list family =
        options.takes_children ? task_family(task_id_in_proc(options.pid)) : (struct list){0};
    LIST_EACH (const pid_t, pid, &family)
        if (pid_at > 0)
            begin(&session, *pid);
    wait_for_end(&session);

    struct list saved = finish(&session);
    if (!saved.count)
        return STATUS_CANNOT;
    notice("saved %s%s", text_for_shell(saved.items[0]),
           saved.count > 1 ? text_format(" and %zu more", saved.count - 1) : "");
    return report_on(saved);
}
