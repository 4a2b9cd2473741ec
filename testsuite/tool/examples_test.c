/* Runs the commands that the READMEs show, and looks for the lines that they say are named. */
#include "support/support.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* Expects each "function  file.c:12" of a shown line in the real output. Returns their number. */
static int expect_places(const char *shown, const char *output) {
    regex_t place;
    regmatch_t match;
    int count = 0;
    cr_assert(regcomp(&place, "[a-z_]+  [a-z]+\\.c:[0-9]+", REG_EXTENDED) == 0);
    for (; regexec(&place, shown, 1, &match, 0) == 0; shown += match.rm_eo, count++)
        expect_contains(output,
                        formatted("%.*s", (int)(match.rm_eo - match.rm_so), shown + match.rm_so));
    regfree(&place);
    return count;
}

/* Returns all that the section's commands print. */
static const char *walk_through(const char *path, const char *title) {
    char *page = read_file(formatted("%s/%s", getenv("SOURCE"), path));
    char *section = strstr(page, formatted("## %s\n", title));
    cr_assert(section);
    run_ok("cp \"$SOURCE\"/examples/*.c . && ln -s . examples");
    const char *output = "", *transcript = "";
    int places = 0;
    strsep(&section, "\n");
    for (char *line; (line = strsep(&section, "\n")) && *line != '#';) {
        if (strncmp(line, "    $ ", strlen("    $ ")) == 0) {
            output = run("gcc() { command \"$CC\" \"$@\"; }; %s", line + strlen("    $ ")).out;
            transcript = formatted("%s%s", transcript, output);
        } else if (*line == ' ') {
            places += expect_places(line, output);
        }
    }
    expect_between(places, 2, 100);
    return transcript;
}

Test(examples, leak) {
    const char *transcript = walk_through("examples/README.md", "A leak");
    expect_contains(transcript, "20  100/80, rising");
    expect_contains(transcript, "leak.c:9: error: 20 descriptors leaked");
}

Test(examples, convoy) {
    expect_contains(walk_through("examples/README.md", "A convoy"), "shards[].lock (8)");
    expect_text(text_at(report_of("convoy.prof"), "lock_classes[0].blame[0].function"),
                "save_to_disk");
}

Test(examples, deadlock) {
    expect_contains(walk_through("examples/README.md", "A deadlock"), "deadlock of 2 threads");
}

Test(examples, readme) {
    expect_contains(walk_through("README.md", "Use"), "20 still open of 400 opened");
    expect_contains(read_file("demo.html"), "send_file");
}

Test(examples, demo) {
    build("demo", formatted("%s/examples/demo.c", getenv("SOURCE")), "");
    yajl_val report = record_ok("fd,lock", "./demo");
    expect_text(text_at(report, "descriptor_sites[*].function"), "send_file");
    expect_number(number_at(report, "descriptor_sites[0].live"), 20);
    expect_text(text_at(report, "locks[name=cache_lock].blame[0].function"), "rebuild_cache");
}
