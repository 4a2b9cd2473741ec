/* As little as a recorded program can do. */
#include <fcntl.h>
#include <unistd.h>

int main(void) {
    return close(open("/dev/null", O_RDONLY));
}
