#include "server.h"

#define TMUX "tmux -S \"$SCRATCH/tmux\" -f /dev/null "

static char *await_screen(const char *text) {
    return run_ok("until " TMUX "capture-pane -p >screen && grep -q '%s' screen; do sleep 0.05; "
                  "done; cat screen",
                  text);
}

/* The session ends by itself, should the test not get to. */
static void open_top(void) {
    run_ok(TMUX "new-session -d -x 80 -y 24 'timeout --foreground 60 profplug top -i 100ms %d; "
                "echo status $?; stty -a | grep -o \".echo \"; sleep 5' >/dev/null 2>&1",
           server.pid);
}

Test(top, shows_growth_and_gives_the_terminal_back) {
    start_server("fd,lock,cpu,mem", "");
    order("leak 2");
    order("allocate 3");
    order("compute 5");
    order("hold 1");
    order("churn 1");
    open_top();
    await_screen("Descriptors: 2 now");
    order("leak 7");
    char *screen = await_screen("  9  *+7 .* leak  *server.c");
    expect_contains(screen, formatted("server (%d): running", server.pid));
    expect_contains(screen, "table_lock");
    expect_contains(screen, "compute");
    expect_contains(screen, "allocate");

    run_ok(TMUX "resize-window -x 50 -y 9");
    expect_contains(await_screen("q quits"), "server (");
    run_ok(TMUX "send-keys q");
    screen = await_screen("^ echo$");
    expect_contains(screen, "status 0");
    expect_lacks(screen, "Descriptors");
    run_ok(TMUX "kill-server");
}

Test(top, ends_with_the_process) {
    start_server("paused", "");
    open_top();
    await_screen("Not counting");
    finish_job(&server);
    expect_contains(await_screen("status 0"), "has ended");
    run_ok(TMUX "kill-server");
}

Test(top, writes_plain_text_to_a_pipe) {
    start_server("fd", "");
    order("leak 2");
    char *text = run_ok("profplug top -n 2 -i 10ms %d", server.pid);
    expect_number(occurrences(text, "Descriptors: 2 now"), 2);
    expect_lacks(text, "\033");
}
