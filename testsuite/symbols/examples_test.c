/* The examples give the same findings when Clang builds them as when the plugin does. */
#include "support/support.h"

struct pair {
    yajl_val plugin, clang;
};

static struct pair reports_of(const char *example) {
    run_ok("cp $SOURCE/examples/%s.c app.c && $CC -O2 -pthread $PLUGIN app.c -o plugin &&"
           "clang -O2 -g -pthread app.c -o clang",
           example);
    run("profplug run -q -o plugin.prof ./plugin; profplug run -q -o clang.prof ./clang; rm clang");
    return (struct pair){report_of("plugin.prof"), report_of("clang.prof")};
}

static void expect_alike(struct pair reports, const char *query, const char *wanted) {
    expect_text(text_at(reports.plugin, "%s", query), wanted);
    expect_text(text_at(reports.clang, "%s", query), wanted);
}

Test(examples, leak) {
    struct pair reports = reports_of("leak");
    expect_alike(reports, "descriptor_sites[0].function", "accept_client");
    expect_alike(reports, "descriptor_sites[0].file", "app.c");
    expect_alike(reports, "descriptor_sites[0].line", "9");
    expect_alike(reports, "descriptor_sites[0].live", "20");
    expect_alike(reports, "descriptors[1].frames[*].function", "main;serve_client;accept_client");
    expect_alike(reports, "descriptors[1].frames[*].line", "27;17;9");
}

Test(examples, convoy) {
    struct pair reports = reports_of("convoy");
    expect_alike(reports, "lock_classes[0].name", "shards[].lock");
    expect_alike(reports, "lock_classes[0].blame[0].function", "save_to_disk");
    expect_alike(reports, "lock_classes[0].blame[0].line", "22");
}

Test(examples, deadlock) {
    struct pair reports = reports_of("deadlock");
    expect_alike(reports, "problems[0].kind", "deadlock");
    static const char waits[] =
        "profplug stacks %s.prof | grep -o 'and waits for.*' | tr -s ' ' | sort";
    expect_contains(run_ok(waits, "plugin"), "savings_lock");
    expect_text(run_ok(waits, "clang"), run_ok(waits, "plugin"));
}

Test(examples, demo) {
    struct pair reports = reports_of("demo");
    expect_alike(reports, "descriptor_sites[*].function", "send_file");
    expect_alike(reports, "descriptor_sites[0].live", "20");
    expect_alike(reports, "locks[name=cache_lock].blame[0].function", "rebuild_cache");
}
