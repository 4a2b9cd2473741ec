#include "command/preload.h"

#include "base/message.h"
#include "base/text.h"
#include "command/executable.h"
#include "command/installation.h"

#include <errno.h>
#include <libgen.h>
#include <libiberty/hashtab.h>
#include <limits.h>
#include <profplug/abi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The loader splits LD_PRELOAD at spaces and colons, expands $LIB and its like, and has no quotes.
 */
static bool suits_loader(const char *path) {
    return path && *path == '/' && !strpbrk(path, " :$");
}

/* Programs will run code from it, so nobody else may be able to change it. */
static bool make_own_folder(const char *path) {
    struct stat status;
    return (mkdir(path, 0755) == 0 || errno == EEXIST) && lstat(path, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 022);
}

static bool make_link(const char *target, const char *link) {
    char found[PATH_MAX] = "";
    return (symlink(target, link) == 0 || errno == EEXIST) &&
           readlink(link, found, sizeof found - 1) > 0 && strcmp(found, target) == 0;
}

/* The link stays, since a daemon may start programs long after `run` has ended. It leads to the
   whole prefix, in which the runtime finds the command. */
static const char *path_for_loader(const char *runtime) {
    if (suits_loader(runtime))
        return runtime;
    const char *prefix = dirname(dirname(text_format("%s", runtime)));
    const char *places[] = {getenv("XDG_RUNTIME_DIR"), getenv("TMPDIR"), "/tmp"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        if (!suits_loader(places[i]))
            continue;
        const char *folder = text_format("%s/profplug-%u", places[i], geteuid());
        const char *link = text_format("%s/%08x", folder, htab_hash_string(prefix));
        if (make_own_folder(folder) && make_link(prefix, link))
            return text_format("%s%s", link, runtime + strlen(prefix));
    }
    notice("only programs built with the plugin will be recorded: LD_PRELOAD cannot name %s, and "
           "no link to it could be made in TMPDIR",
           runtime);
    return NULL;
}

/* The runtime goes last, so that a preloaded allocator or sanitizer still comes first. */
static void add_to_preload(const char *runtime) {
    const char *before = getenv("LD_PRELOAD");
    struct list entries = {0};
    char *rest = text_format("%s", before ? before : "");
    for (const char *entry; (entry = strsep(&rest, " :"));)
        if (*entry && !text_matches(basename(text_format("%s", entry)), "libprofplug.so*"))
            list_add(&entries, entry);
    list_add(&entries, runtime);
    setenv("LD_PRELOAD", text_join(&entries, ":"), true);
}

/* AddressSanitizer refuses to start if another library is loaded before it, in case that library
   replaces malloc. The runtime exports none of libc's names, so the check is safe to turn off. The
   user's own options come later, and so take precedence. */
static void allow_address_sanitizer(void) {
    static const char option[] = "verify_asan_link_order=0";
    const char *before = getenv("ASAN_OPTIONS");
    if (!before || !strstr(before, option))
        setenv("ASAN_OPTIONS", before ? text_format("%s:%s", option, before) : option, true);
}

bool preload_runtime(const char *program) {
    const char *runtime = installed_library(PP_RUNTIME_NAME);
    setenv("PROFPLUG_RUNTIME", runtime, true);
    struct obstacle obstacle = obstacle_to_recording(program, runtime);
    if (obstacle.reason)
        notice("%s cannot be recorded: %s", program, obstacle.reason);
    const char *entry = obstacle.rejects_runtime ? NULL : path_for_loader(runtime);
    if (entry) {
        add_to_preload(entry);
        allow_address_sanitizer();
    }
    return !obstacle.reason;
}
