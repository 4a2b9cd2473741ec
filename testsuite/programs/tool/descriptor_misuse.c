/* usage: descriptor_misuse once|twice|exhaust */
#include "../program.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static KEEP int open_input(void) {
    return open("/dev/null", O_RDONLY);
}

static KEEP int finish(int input) {
    return close(input) + 1;
}

static KEEP int clean_up(int input) {
    return close(input) + 1;
}

static KEEP int hoard(void) {
    return dup(STDIN_FILENO) + 1;
}

static void exhaust(void) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
    int first = hoard() - 1, last = first;
    for (int next; (next = hoard() - 1) >= 0;)
        last = next;
    open_input();
    while (last >= first)
        close(last--);
}

int main(int argc, char **argv) {
    const char *scenario = argc > 1 ? argv[1] : "";
    int input = open_input();
    finish(input);
    if (strcmp(scenario, "twice") == 0)
        clean_up(input);
    if (strcmp(scenario, "exhaust") == 0)
        exhaust();
    return 0;
}
