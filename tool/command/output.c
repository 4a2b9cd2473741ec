#include "command/output.h"

#include "base/message.h"
#include "reader/locate.h"

#include <errno.h>
#include <string.h>

const char *output_path(const char *argument) {
    if (strcmp(argument, "-") == 0)
        return NULL;
    if (is_recording(argument))
        fail("%s is a recording, and will not be overwritten; -o names the file to write",
             argument);
    return argument;
}

FILE *output_open(const char *path) {
    FILE *out = path ? fopen(path, "we") : stdout;
    if (!out)
        fail("cannot write %s: %s", path, strerror(errno));
    return out;
}

void output_close(FILE *out, const char *path) {
    if (path && (ferror(out) || fclose(out) != 0))
        fail("cannot write %s: %s", path, strerror(errno));
}
