/* Uses profplug as a user does: builds, records and exports. */
#include "support.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static void require_no_complaint(const char *command, struct outcome outcome) {
    cr_assert(outcome.status == 0 && !*outcome.err, "%s\nexited with %d:\n%.3000s%.3000s", command,
              outcome.status, outcome.out, outcome.err);
}

static void build_with(const char *plugin, const char *output, const char *source,
                       const char *flags) {
    const char *driver = strcmp(strrchr(source, '.'), ".c") == 0 ? "$CC" : "$CXX";
    const char *compiler = formatted("%s -O2 -pthread -fchecking", driver);
    const char *command =
        formatted("%s %s -D_GNU_SOURCE -I$SOURCE/include -I$PROGRAMS %s -c %s%s -o %s.o && "
                  "%s %s.o %s -o %s",
                  compiler, plugin, flags, *source == '/' || *source == '$' ? "" : "$PROGRAMS/",
                  source, output, compiler, output, flags, output);
    require_no_complaint(command, run("%s", command));
}

void build(const char *output, const char *source, const char *flags) {
    build_with("$PLUGIN", output, source, flags);
}

void build_plain(const char *output, const char *source, const char *flags) {
    build_with("", output, source, flags);
}

struct outcome record(const char *words, const char *command) {
    run_ok("rm -rf rec && mkdir rec");
    return run("export PROFPLUG=\"%s,quiet,out=$SCRATCH/rec/%%p.prof\"; %s", words, command);
}

yajl_val record_ok(const char *words, const char *command) {
    require_no_complaint(formatted("PROFPLUG=%s %s", words, command), record(words, command));
    return report_of("rec");
}

yajl_val report_of(const char *arguments) {
    return parse_json(run_ok("profplug report --json %s", arguments));
}

char *folded(const char *recordings, const char *counter) {
    return run_ok("profplug export --format folded --counter '%s' %s", counter, recordings);
}

int64_t folded_total(const char *lines, const char *glob) {
    int64_t total = 0;
    char *rest = formatted("%s", lines);
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        char *value = strrchr(line, ' ');
        *value++ = '\0';
        if (fnmatch(glob, line, 0) == 0)
            total += strtoll(value, NULL, 10);
    }
    return total;
}
