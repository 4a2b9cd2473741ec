/* The profplug command. Each folder may include only those before it:

     base      containers, text and messages; knows nothing of recordings
     symbols   names code and variables from ELF files and DWARF
     reader    finds recordings and checks their records
     attach    loads the runtime into a running process
     model     merges recordings
     analysis  draws conclusions from the model, as data
     timeline  plays traces in order of time, and explains slow calls
     view      shows them to people and scripts
     export    writes other tools' formats
     command   reads the command line */
#include "base/message.h"
#include "base/text.h"
#include "command/command.h"

#include <argp.h>
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

const char *argp_program_version = "profplug " PROFPLUG_VERSION;

static const struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
#define COMMAND(name, summary) {#name, summary, command_##name},
#include "command/commands.def"
    {0}};

static const char *help_text(void) {
    const char *list = "";
    for (const struct command *command = commands; command->name; command++)
        list = text_format("%s  %-8s %s\n", list, command->name, command->summary);
    return text_format("Find descriptor leaks, lock contention and slow calls in a program, built "
                       "with profplug's GCC plugin or not.\vCommands:\n%s\n"
                       "REC is a recording, a folder of them, or the pid of a running process.\n"
                       "`profplug COMMAND --help` says more.\n\n"
                       "Example:\n"
                       "  gcc -O2 $(profplug cflags) app.c -o app\n"
                       "  profplug run ./app\n"
                       "  profplug report profplug.app.*.prof",
                       list);
}

static error_t run_command(int key, char *name, struct argp_state *state) {
    if (key == ARGP_KEY_NO_ARGS)
        argp_state_help(state, stderr, ARGP_HELP_STD_HELP ^ ARGP_HELP_EXIT_OK ^ ARGP_HELP_EXIT_ERR);
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    if (strcmp(name, "help") == 0)
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    const struct command *command = commands;
    while (command->name && strcmp(command->name, name) != 0)
        command++;
    if (!command->name && strchr(name, '/'))
        fail("there is no command '%s'; use `profplug run` for a program, and `profplug report` "
             "for a recording",
             name);
    if (!command->name)
        fail("there is no command '%s'; `profplug --help` lists them", name);
    int first = state->next - 1;
    state->argv[first] = text_format("profplug %s", name);
    state->next = state->argc;
    *(int *)state->input = command->run(state->argc - first, state->argv + first);
    return 0;
}

static void on_lost_page(int signal_number) {
    static const char message[] = "profplug: a recording was cut short while it was being read\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(STATUS_CANNOT);
}

int main(int argc, char **argv) {
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGBUS, on_lost_page);
    argp_err_exit_status = STATUS_CANNOT;

    struct argp argp = {.parser = run_command, .args_doc = "COMMAND [ARG...]", .doc = help_text()};
    int status = STATUS_CANNOT;
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &status);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write the output: %s", strerror(errno));
    return status;
}
