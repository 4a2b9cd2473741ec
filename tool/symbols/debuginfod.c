/* The client library is loaded on demand, as libdw does it. Linking it would load curl and its
   thirty libraries at the start of every command. */
#include "symbols/debuginfod.h"

#include "base/message.h"
#include "base/text.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

static void *client;
static int (*find_debuginfo)(void *client, const unsigned char *build_id, int size, char **path);

static void load_client(void) {
    void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY);
    if (!library) {
        notice("DEBUGINFOD_URLS is set, but its client cannot be loaded: %s", dlerror());
        return;
    }
    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    find_debuginfo = dlsym(library, "debuginfod_find_debuginfo");
    client = begin && find_debuginfo ? begin() : NULL;
}

const char *debuginfod_fetch(const uint8_t *build_id, size_t size) {
    static bool has_tried;
    const char *servers = getenv("DEBUGINFOD_URLS");
    if (!servers || !*servers)
        return NULL;
    if (!has_tried)
        load_client();
    has_tried = true;
    char *path = NULL;
    int fd = client ? find_debuginfo(client, build_id, (int)size, &path) : -1;
    if (fd < 0)
        return NULL;
    close(fd);
    const char *copy = text_format("%s", path);
    free(path);
    return copy;
}
