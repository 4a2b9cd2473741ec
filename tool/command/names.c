#include "command/command.h"

#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "model/store_names.h"
#include "reader/locate.h"

#include <argp.h>

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    if (key == ARGP_KEY_ARG)
        list_add(state->input, argument);
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a recording, or a folder of them");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const char *places(int64_t count) {
    return format_plural(count, "place");
}

static bool name_recording(const char *path) {
    struct storing storing = {.syncs = true};
    const char *failure = store_names(path, &storing);
    if (failure) {
        notice("cannot store names in %s: %s", path, failure);
        return false;
    }
    printf("%s: stored the names of %s", text_for_terminal(path), places(storing.added));
    if (storing.kept)
        printf(", beside %s named before", places(storing.kept));
    putchar('\n');
    LIST_EACH (const struct unnamed_object, object, &storing.unnamed.entries)
        printf("  no name for %s: %s %s\n", places(object->addresses),
               text_for_terminal(object->path), object->reason);
    return true;
}

int command_names(int argc, char **argv) {
    static const struct argp argp = {
        .parser = parse_option,
        .args_doc = "FILE|FOLDER...",
        .doc = "Store in recordings the names of the code and locks that the plugin did not "
               "describe, so that they can be read without the binaries. It says what it could not "
               "name, and a second run adds only what is missing. `profplug run` and `profplug ctl "
               "PID dump` store names by themselves.\v"
               "Examples:\n"
               "  profplug names profplug.app.4242.prof\n"
               "  PROFPLUG_DEBUG_PATH=~/debug profplug names recordings/"};
    struct list names = {0};
    argp_parse(&argp, argc, argv, 0, NULL, &names);
    struct list files = list_recordings(&names, 0);
    int status = STATUS_FINE;
    LIST_EACH (const struct recording_file, file, &files)
        if (!name_recording(file->path))
            status = STATUS_CANNOT;
    return status;
}
