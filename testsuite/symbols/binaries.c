#include "binaries.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void compile(const char *output, const char *source, const char *command) {
    run_ok("%s -D_GNU_SOURCE -pthread -w $PROGRAMS/symbols/%s -o %s", command, source, output);
}

char *build_id_of(const char *path) {
    return run_ok("readelf -n %s | sed -n 's/.*Build ID: //p' | tr -d '\\n'", path);
}

struct object_identity *identity_of(const char *path) {
    struct stat status;
    cr_assert_eq(stat(path, &status), 0, "%s is missing", path);
    char *digits = build_id_of(path);
    size_t size = strlen(digits) / 2;
    struct object_identity *identity = malloc(sizeof *identity + size);
    uint8_t *id = (uint8_t *)(identity + 1);
    for (size_t i = 0; i < size; i++)
        id[i] = (uint8_t)strtoul(formatted("%.2s", digits + 2 * i), NULL, 16);
    *identity = (struct object_identity){realpath(path, NULL), id, size, status.st_size,
                                         .modified_ns = status.st_mtim.tv_sec * 1000000000LL +
                                                        status.st_mtim.tv_nsec};
    return identity;
}

uint64_t address_of(const char *path, const char *symbol) {
    return strtoull(run_ok("{ nm %s; nm -D %s; } 2>/dev/null | grep -E '^[0-9a-f]+ . %s([.@]|$)' | "
                           "grep -v '[.]cold'",
                           path, path, symbol),
                    NULL, 16);
}

char *frames_text(struct symbols *symbols, uint64_t address) {
    char *text = "";
    struct list frames = symbols_frames_at(symbols, address);
    LIST_EACH (const struct symbol_frame, frame, &frames)
        text = formatted("%s%s%s:%u", text, frame_at ? ";" : "", frame->symbol, frame->line);
    return text;
}
