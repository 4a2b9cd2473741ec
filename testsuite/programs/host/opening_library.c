/* A library that opens a file for its program. */
#include "../program.h"

#include <fcntl.h>

int open_log(void);

#ifdef LIBRARY
int open_log(void) {
    int log = open("/dev/null", O_WRONLY);
    CHECK(log >= 0);
    return log;
}
#else
int main(void) {
    return close(open_log());
}
#endif
