#include <fcntl.h>

int library_open(void) {
    return open("/dev/null", O_RDONLY);
}
