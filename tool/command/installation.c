#include "command/installation.h"

#include "base/message.h"
#include "base/text.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

const char *installed_library(const char *name) {
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        fail("cannot tell where profplug is installed: /proc/self/exe: %s", strerror(errno));
    const char *prefix = dirname(dirname(program));
    const char *path = text_format("%s/lib/%s", strcmp(prefix, "/") ? prefix : "", name);
    if (access(path, R_OK) != 0)
        fail("%s: %s; keep profplug's bin and lib folders side by side, or install it again", path,
             strerror(errno));
    return path;
}
