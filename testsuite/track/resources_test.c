#include "declared.h"

static void build_resources(const char *flags, const char *library_flags) {
    run_ok("$CC -O2 -fchecking %s -c $PROGRAMS/track/database.c", library_flags);
    run_ok("$CC -O2 -fchecking -pthread -Werror -I$PROGRAMS $PLUGIN " DECLARED
           "%s $PROGRAMS/track/resources.c database.o -o resources",
           flags);
}

static yajl_val expect_sound(const char *scenario, const char *counter, int64_t used) {
    yajl_val report = record_ok("track", formatted("./resources %s", scenario));
    expect_number(number_at(report, "counters.%s_USED.total", counter), used);
    expect_number(number_at(report, "counters.%s_LIVE.total", counter), 0);
    expect_number(run("profplug check --strict rec").status, 0);
    return report;
}

static void expect_each_call_counted_once(void) {
    expect_number(number_at(expect_sound("sound", "CONNECTION", 5), "counters.TICKET_USED.total"),
                  1);
    expect_number(charged("CONNECTION_USED", "main;sound"), 4);
    expect_number(charged("CONNECTION_USED", "main;sound;db_connect_twice"), 1);
}

Test(resources, a_library_built_without_the_plugin_counts) {
    build_resources("-O0", "");
    expect_each_call_counted_once();
    expect_sound("by_pointer", "CONNECTION", 2);
    expect_outcome(run("./resources sound"), SILENT_SUCCESS);
    expect_number(count_at(record_ok("fd", "./resources leak"), "resources[*]"), 0);
}

Test(resources, a_function_that_only_dead_code_uses_need_not_be_linked) {
    write_file("dead.c", "#include \"track/database.h\"\n"
                         "void (*action)(struct connection *);\n"
                         "static inline void unused(void) { action = db_close; }\n"
                         "int main(void) { if (action) action(0); }\n");
    run_ok("$CC -fchecking -I$PROGRAMS $PLUGIN " DECLARED "dead.c -o dead && ./dead");
}

Test(resources, sound_uses_raise_no_alarm) {
    build_resources("", "$PLUGIN " DECLARED);
    expect_each_call_counted_once();
    expect_sound("by_pointer", "CONNECTION", 2);
    expect_sound("shared", "TICKET", 2);
    expect_sound("threads", "CONNECTION", 60000);
    expect_sound("forks", "CONNECTION", 1);
    expect_sound("endless", "TICKET", 300000);
    expect_between(strtol(run_ok("cat rec/* | wc -c"), NULL, 10), 1, 2 << 20);
}

static void expect_leak_in_every_output(void) {
    expect_contains(run_ok("profplug report rec"), "3 still held of 5 acquired");
    expect_contains(run_ok("profplug diff before rec"), "CONNECTION_LIVE");
    char *metrics = run_ok("profplug export --format prometheus rec");
    expect_contains(metrics, "profplug_connection_live{program=\"resources\"} 3");
    expect_contains(metrics, "resource=\"CONNECTION\",function=\"report\"");
    expect_number(charged("CONNECTION_LIVE", "main;leak;report"), 3);
}

Test(resources, leaks_and_double_releases_are_found_at_their_lines) {
    build_resources("", "$PLUGIN " DECLARED);
    yajl_val problem = value_at(record_ok("light", "./resources twice"), "problems[0]");
    expect_text(text_at(problem, "kind"), "double_release");
    expect_number(number_at(problem, "count"), 1);
    expect_number(number_at(problem, "line"), line_in_program("track/resources.c", "twice: again"));
    expect_number(run("profplug check rec").status, 1);
    write_file("known", "double_release:twice\nleak:CONNECTION\n");
    expect_number(run("profplug check -s known rec && mv rec before").status, 0);

    yajl_val site = value_at(record_ok("on", "./resources leak"), "resources[0].sites[0]");
    expect_text(text_at(site, "verdict"), "left open");
    expect_number(number_at(site, "line"), line_in_program("track/resources.c", "leak: acquired"));
    expect_number(number_at(site, "closed_in[0].line"),
                  line_in_program("track/resources.c", "leak: released"));
    struct outcome check = run("profplug check rec");
    expect_number(check.status, 1);
    expect_contains(check.out, "3 CONNECTION leaked of 5 acquired in report");
    expect_number(run("profplug check -s known --limit CONNECTION_LIVE=3 rec").status, 0);
    expect_number(run("profplug check -s known --limit CONNECTION_LIVE.peak=2 rec").status, 1);
    expect_leak_in_every_output();
}

Test(resources, a_running_process_shows_a_rise_and_can_be_reset) {
    build_resources("", "");
    struct job job = start_job("PROFPLUG=track,control,quiet,out=live.prof ./resources rising");
    await_output(&job, "ready");
    yajl_val report = report_of(formatted("%d", job.pid));
    expect_text(text_at(report, "resources[name=TICKET].sites[0].verdict"), "rising");
    expect_number(count_at(report, "resources[0].handles[*]"), 12);
    run_ok("profplug ctl %d reset", job.pid);
    expect_number(finish_job(&job).status, 0);
    expect_number(number_at(report_of("live.prof"), "counters.TICKET_LIVE.total"), 0);
    expect_number(run("profplug check live.prof").status, 0);
}
