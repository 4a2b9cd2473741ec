#include "command/command.h"

#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "command/values.h"
#include "model/store_names.h"
#include "reader/locate.h"
#include "reader/mailbox.h"
#include "reader/snapshot.h"
#include "reader/tasks.h"

#include <argp.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct options {
    pid_t pid;
    struct list words;
    const char *reason;
    bool takes_children;
};

static bool is_command(const struct options *options, const char *name) {
    return options->words.count && strcmp(options->words.items[0], name) == 0;
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    if (key == 'r') {
        options->reason = argument;
    } else if (key == 'c') {
        options->takes_children = true;
    } else if (key == ARGP_KEY_ARG && !options->pid) {
        options->pid = option_pid(argument);
    } else if (key == ARGP_KEY_ARG) {
        list_add(&options->words, argument);
        while (is_command(options, "set") && state->next < state->argc) /* a value may be "-1" */
            list_add(&options->words, state->argv[state->next++]);
    } else if (key == ARGP_KEY_END && !options->words.count) {
        argp_error(state, "name a process and a command, as in `profplug ctl 4242 status`");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const char *escaped(const char *word) {
    char *text = NEW_ARRAY(char, 2 * strlen(word) + 1);
    for (char *to = text; *word; *to++ = *word++)
        if ((unsigned char)*word <= ' ' || *word == '\\')
            *to++ = '\\';
    return text;
}

/* The process has its own working folder, so a relative path would mean something else to it. */
static const char *absolute(const char *path) {
    if (!*path)
        fail("the file's name is empty");
    if (*path == '/')
        return path;
    char *folder = getcwd(NULL, 0);
    if (!folder)
        fail("cannot find the current folder: %s", strerror(errno));
    path = text_format("%s/%s", folder[1] ? folder : "", path);
    free(folder);
    return path;
}

static const char *command_text(const struct options *options) {
    struct list words = {0};
    bool is_dump = is_command(options, "dump");
    if (options->reason && !is_dump)
        fail("--reason goes with dump");
    if (is_dump && options->words.count > 2)
        fail("dump takes one file; put a reason of several words in quotes");
    LIST_EACH (const char, word, &options->words)
        list_add(&words, escaped(is_dump && word_at ? absolute(word) : word));
    if (options->reason && *options->reason)
        list_add(&words, text_format("--reason %s", escaped(options->reason)));
    return text_join(&words, " ");
}

/* Names are stored now, while the process can still supply binaries that were deleted from disk. */
static void name_snapshot(pid_t pid, const char *path) {
    struct storing storing = {.live_pid = task_live_thread(task_id_in_proc(pid)), .syncs = true};
    const char *failure = store_names(path, &storing);
    if (failure)
        notice("cannot store names in %s: %s", path, failure);
}

/* Turns a path of the process's into one that works here. They differ if it is in a container. */
static const char *seen_from_here(pid_t pid, const char *path) {
    const char *in_its_root =
        text_format("/proc/%d/root%s", task_live_thread(task_id_in_proc(pid)), path);
    struct stat here, there;
    if (stat(in_its_root, &there) != 0 ||
        (stat(path, &here) == 0 && here.st_dev == there.st_dev && here.st_ino == there.st_ino))
        return path;
    notice("process %d has folders of its own; from here the snapshot is %s", pid,
           text_for_shell(in_its_root));
    return in_its_root;
}

/* Writes the snapshot from this command. The path never comes from the process's answer, since this
   command may have more rights than the process. */
static struct answer dump_from_here(const struct options *options, pid_t pid) {
    const struct recording_file *file = locate_process(pid);
    const char *path = options->words.count > 1 ? absolute(options->words.items[1])
                                                : next_snapshot_name(file->path);
    const char *reason = options->reason && *options->reason ? options->reason : "asked for";
    const char *failure = write_snapshot(file, path, reason);
    if (failure)
        return (struct answer){false, text_format("cannot write %s: %s", path, failure)};
    name_snapshot(pid, path);
    return (struct answer){true, path};
}

static struct answer ask(const struct options *options, pid_t pid) {
    struct answer answer = ask_process(pid, command_text(options));
    if (!is_command(options, "dump"))
        return answer;
    if (answer.is_done)
        name_snapshot(pid, seen_from_here(pid, answer.text));
    /* A worker that has changed its user or its root may be unable to make files. */
    bool could_not_write = !answer.is_done && text_matches(answer.text, "cannot write *") &&
                           !text_matches(answer.text, "*is not a snapshot");
    return could_not_write ? dump_from_here(options, pid) : answer;
}

/* Prints the answer, or why the command was refused. Returns whether it was done. */
static bool command_process(const struct options *options, pid_t pid) {
    struct answer answer = ask(options, pid);
    if (!answer.is_done) {
        notice("process %d: %s", pid, answer.text);
        return false;
    }
    char *rest = text_format("%s", answer.text);
    for (const char *line; (line = strsep(&rest, "\n"));)
        printf("%s%s\n", options->takes_children ? text_format("%d: ", pid) : "",
               text_for_terminal(line));
    return true;
}

/* Each process is asked from a forked child, because a failure ends the one who asks. So a process
   that has just ended, or lacks `control`, does not stop the rest from being asked. */
static bool command_family(const struct options *options) {
    if (is_command(options, "dump") && options->words.count > 1)
        fail("with --children each process writes its snapshot beside its recording; name no file");
    struct list left_out = {0}, files = locate_family(options->pid, 0, &left_out);
    if (!files.count)
        return command_process(options, options->pid);
    LIST_EACH (const char, sentence, &left_out)
        notice("left out: %s", sentence);
    bool is_done = true;
    LIST_EACH (const struct recording_file, file, &files) {
        fflush(stdout);
        pid_t child = fork();
        if (child == 0)
            exit(command_process(options, file->pid) ? STATUS_FINE : STATUS_CANNOT);
        int status = 0;
        is_done &= child > 0 && waitpid(child, &status, 0) == child && status == 0;
    }
    return is_done;
}

int command_ctl(int argc, char **argv) {
    static const struct argp_option known_options[] = {
        {"reason", 'r', "TEXT", 0, "With dump: a note that reports of the snapshot show", 0},
        {"children", 'c', NULL, 0, "Give the command to the process and to its descendants", 0},
        {0}};
    static const struct argp argp = {
        known_options, parse_option, "PID COMMAND [ARG...]",
        .doc = "Control a running process that has `control` or `paused` in PROFPLUG.\v"
               "Commands:\n"
               "  status          What is on and since when, the file, totals and losses\n"
               "  start [WORDS]   Count again, or count these words too\n"
               "  stop [WORDS]    Stop counting everything, or these words\n"
               "  flush           Write the recording through to the disk\n"
               "  dump [FILE]     Write a snapshot, and print its name\n"
               "  reset           Take every counter back to zero\n"
               "  stats           Show the allocator's figures\n"
               "  release         Give free memory back to the system\n"
               "  get [NAME]      Show a property, or list them\n"
               "  set NAME VALUE  Change one\n\n"
               "Examples:\n"
               "  profplug ctl 4242 start cpu,mem\n"
               "  profplug ctl 4242 dump slow.prof --reason 'p99 went up'\n"
               "  profplug ctl 4242 set dump:FD_LIVE 1000"};
    struct options options = {0};
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &options);
    bool is_done =
        options.takes_children ? command_family(&options) : command_process(&options, options.pid);
    return is_done ? STATUS_FINE : STATUS_CANNOT;
}
