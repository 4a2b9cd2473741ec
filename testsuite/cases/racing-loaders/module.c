#include <unistd.h>

int module_work(void) {
    return close(dup(STDIN_FILENO));
}
