/* `profplug cflags` and `profplug libs`. */
#include "command/command.h"

#include "base/message.h"
#include "base/text.h"
#include "command/installation.h"

#include <argp.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>

static void print_flag(const char *start, const char *path, const char *end) {
    fputs(text_for_shell(text_format("%s%s%s", start, path, end)), stdout);
}

/* A shell does not remove the quotes in the output of $(...), and GCC's error would not explain
   that. */
static void warn_of_quotes(const char *path) {
    if (strcmp(text_for_shell(path), path) != 0)
        notice("this path needs its quotes: make reads them, but in a shell write "
               "eval \"gcc $(profplug cflags) ...\"");
}

int command_cflags(int argc, char **argv) {
    static const struct argp argp = {
        .doc = "Print the flag that makes GCC build a program that can record. The link command "
               "needs no flag. A program that includes profplug.h may also need -I for the "
               "include/ beside profplug's bin/.\v"
               "Examples:\n"
               "  gcc -O2 $(profplug cflags) app.c -o app\n"
               "  make CFLAGS=\"-O2 $(profplug cflags)\""};
    argp_parse(&argp, argc, argv, 0, NULL, NULL);
    const char *plugin = installed_library("profplug.so");
    warn_of_quotes(plugin);
    print_flag("-fplugin=", plugin, "");
    putchar('\n');
    return STATUS_FINE;
}

static error_t parse_libs_option(int key, char *argument, struct argp_state *state) {
    (void)argument;
    if (key != 's')
        return ARGP_ERR_UNKNOWN;
    *(bool *)state->input = true;
    return 0;
}

int command_libs(int argc, char **argv) {
    static const struct argp_option options[] = {
        {"static", 's', NULL, 0, "For an executable linked with -static", 0}, {0}};
    static const struct argp argp = {
        options, parse_libs_option,
        .doc = "Print the flags that link the runtime into a program. Only a static executable "
               "needs them: any other loads the runtime when PROFPLUG is set.\v"
               "Examples:\n"
               "  gcc app.o $(profplug libs) -o app\n"
               "  gcc -static app.o $(profplug libs --static) -o app"};
    bool is_static = false;
    argp_parse(&argp, argc, argv, 0, NULL, &is_static);
    if (is_static) {
        const char *archive = installed_library("libprofplug.a");
        print_flag("-Wl,@", installed_library("profplug.wrap"), "");
        putchar(' ');
        print_flag("-Wl,--whole-archive,", archive, ",--no-whole-archive");
        /* GCC leaves the index of the unwind tables out of a static link. */
        puts(" -Wl,--eh-frame-hdr");
    } else {
        const char *folder = dirname(text_copy(installed_library("libprofplug.so"), PATH_MAX));
        print_flag("-L", folder, "");
        putchar(' ');
        print_flag("-Wl,-rpath,", folder, "");
        puts(" -Wl,--push-state,--no-as-needed -lprofplug -Wl,--pop-state");
    }
    return STATUS_FINE;
}
