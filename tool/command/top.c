#include "command/command.h"

#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "reader/locate.h"
#include "view/top.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define ENTER_SCREEN "\033[?1049h\033[?25l"
#define LEAVE_SCREEN "\033[?25h\033[?1049l"
#define GO_HOME "\033[H"
#define ERASE_LINE "\033[2K"
#define ERASE_BELOW "\033[J"

enum { PLAIN_COLUMNS = 100, PLAIN_ROWS = 40, SHORTEST_INTERVAL_MS = 10 };

struct options {
    pid_t pid;
    int64_t interval_ns, screens;
};

static struct termios saved_modes;
static bool has_keyboard, has_screen;
static volatile sig_atomic_t must_quit, must_suspend;

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the signature */
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    if (key == 'i')
        options->interval_ns = option_value("--interval", argument, UNIT_NANOSECONDS);
    else if (key == 'n')
        options->screens = option_value("--screens", argument, UNIT_COUNT);
    else if (key == ARGP_KEY_ARG && !options->pid)
        options->pid = option_pid(argument);
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a running process, as in `profplug top 4242`");
    else
        return ARGP_ERR_UNKNOWN;
    if (options->interval_ns < SHORTEST_INTERVAL_MS * NS_PER_MS)
        fail("--interval needs a time of at least 10ms, with its unit, such as 2s");
    return 0;
}

static void give_terminal_back(void) {
    if (has_screen)
        fputs(LEAVE_SCREEN, stdout);
    fflush(stdout);
    if (has_keyboard)
        tcsetattr(STDIN_FILENO, TCSANOW, &saved_modes);
    has_screen = has_keyboard = false;
}

static void take_terminal(void) {
    has_screen = isatty(STDOUT_FILENO);
    has_keyboard = has_screen && tcgetattr(STDIN_FILENO, &saved_modes) == 0;
    struct termios modes = saved_modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    if (has_keyboard)
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    if (has_screen)
        fputs(ENTER_SCREEN, stdout);
}

static void on_signal(int number) {
    if (number == SIGTSTP)
        must_suspend = true;
    else if (number != SIGWINCH)
        must_quit = true;
}

static void catch_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART},
                  NULL);
}

/* Any other key, like a change of size, brings the next screen at once. */
static void pause_for(int64_t ns) {
    struct pollfd keyboard = {has_keyboard ? STDIN_FILENO : -1, POLLIN, 0};
    struct timespec time = {ns / NS_PER_SECOND, ns % NS_PER_SECOND};
    char key = 0;
    if (!must_quit && ppoll(&keyboard, 1, &time, NULL) > 0 &&
        (read(STDIN_FILENO, &key, 1) != 1 || key == 'q' || key == 'Q'))
        must_quit = true;
    if (must_suspend) {
        must_suspend = false;
        give_terminal_back();
        raise(SIGSTOP);
        take_terminal();
    }
}

static void fit_terminal(struct top *top) {
    struct winsize size = {0};
    bool is_known = has_screen && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1;
    top->columns = is_known ? size.ws_col : PLAIN_COLUMNS;
    top->rows = is_known ? size.ws_row : PLAIN_ROWS;
    top->line_start = has_screen ? ERASE_LINE : "";
}

/* Returns whether the process is still running. Its last screen stays on the terminal. */
static bool draw(struct top *top, const struct recording_file *file, bool is_last) {
    struct recording recording;
    const char *fault = recording_open(&recording, file);
    bool is_running = !fault && recording.state == PROCESS_RUNNING;
    fit_terminal(top);
    if (!is_running || is_last)
        give_terminal_back();
    if (fault)
        fail("%s: %s", file->path, fault);
    struct model *model = model_create(NULL);
    model_merge(model, &recording);
    recording_close(&recording);
    model_finish(model);
    fputs(has_screen ? GO_HOME : top->trend.looks ? "\n" : "", stdout);
    show_top(top, model);
    fputs(has_screen ? ERASE_BELOW "q quits" : "", stdout);
    fflush(stdout);
    return is_running;
}

int command_top(int argc, char **argv) {
    static const struct argp_option known_options[] = {
        {"interval", 'i', "TIME", 0, "Between screens, as in 500ms; the default is 1s", 0},
        {"screens", 'n', "N", 0, "Quit after so many", 0},
        {0}};
    static const struct argp argp = {
        known_options, parse_option, "PID",
        .doc = "Watch any process that is recording: its descriptors and their growth, the locks "
               "most waited for, the hottest paths and the heap. q quits.\v"
               "Examples:\n"
               "  profplug top 4242\n"
               "  profplug top -n 2 -i 10s 4242 > ten-seconds.txt"};
    static char output[1 << 16]; /* so that a screen is drawn in one write */
    struct options options = {.interval_ns = NS_PER_SECOND};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    const struct recording_file *file = locate_process(options.pid);
    setvbuf(stdout, output, _IOFBF, sizeof output);
    catch_signals();
    atexit(give_terminal_back);
    take_terminal();

    struct top top = {0};
    for (bool is_running = true; is_running && !must_quit && !ferror(stdout);) {
        void *mark = pool_mark();
        bool is_last = top.trend.looks + 1 == options.screens;
        is_running = draw(&top, file, is_last);
        pool_rewind(mark);
        if (!is_running)
            notice("process %d has ended; see: profplug report %s", options.pid,
                   text_for_shell(file->path));
        else if (is_last)
            break;
        else
            pause_for(options.interval_ns);
    }
    give_terminal_back();
    return STATUS_FINE;
}
