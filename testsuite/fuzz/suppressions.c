/* Gives the input to `check` as its suppressions, for the recordings in ./findings. */
#include "command.h"

#include "base/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("suppressions", 0);
    if (write(file, data, size) != (ssize_t)size || access("findings", R_OK) != 0)
        abort();
    run_command(command_check, text_format("check --suppressions /proc/self/fd/%d findings", file));
    close(file);
    return 0;
}
