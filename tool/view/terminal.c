#include "view/terminal.h"

#include "base/units.h"
#include "view/screen.h"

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

enum { PLAIN_ROWS = 40 };

static struct termios saved_modes;
static bool has_keyboard, has_screen;
static volatile sig_atomic_t must_quit, must_suspend;

void terminal_give_back(void) {
    if (has_screen)
        fputs(LEAVE_SCREEN, stdout);
    fflush(stdout);
    if (has_keyboard)
        tcsetattr(STDIN_FILENO, TCSANOW, &saved_modes);
    has_screen = has_keyboard = false;
}

static void enter_screen(void) {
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

void terminal_take(void) {
    static char output[1 << 16]; /* so that a screen is drawn in one write */
    setvbuf(stdout, output, _IOFBF, sizeof output);
    catch_signals();
    atexit(terminal_give_back);
    enter_screen();
}

bool terminal_pause(int64_t ns) {
    struct pollfd keyboard = {has_keyboard ? STDIN_FILENO : -1, POLLIN, 0};
    struct timespec time = {ns / NS_PER_SECOND, ns % NS_PER_SECOND};
    char key = 0;
    if (!must_quit && ppoll(&keyboard, 1, &time, NULL) > 0 &&
        (read(STDIN_FILENO, &key, 1) != 1 || key == 'q' || key == 'Q'))
        must_quit = true;
    if (must_suspend) {
        must_suspend = false;
        terminal_give_back();
        raise(SIGSTOP);
        enter_screen();
    }
    return !must_quit;
}

struct terminal_size terminal_size(void) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col <= 1)
        return (struct terminal_size){screen_columns(), PLAIN_ROWS};
    return (struct terminal_size){size.ws_col, size.ws_row};
}

void terminal_begin_screen(void) {
    static bool is_first = true;
    fputs(has_screen ? GO_HOME : is_first ? "" : "\n", stdout);
    is_first = false;
}

void terminal_begin_line(void) {
    fputs(has_screen ? ERASE_LINE : "", stdout);
}

void terminal_end_screen(void) {
    fputs(has_screen ? ERASE_BELOW "q quits" : "", stdout);
    fflush(stdout);
}
