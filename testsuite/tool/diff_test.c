#include "made_recording.h"
#include "reading.h"

Test(diff, ranks_what_grew_between_two_moments) {
    build("server", "tool/server.c", "");
    record_ok("fd", "echo | ./server");
    run_ok("mv rec before");
    record_ok("fd,calls", "printf '\\n\\n\\n\\n\\nl\\n' | ./server");
    yajl_val diff = parse_json(run_ok("profplug diff --json before rec"));
    expect_text(text_at(diff, "counters.FD_LIVE.paths[0].stack[*]"), "main;load_page;open_file");
    expect_text(text_at(diff, "counters.FD_LIVE.paths[*].before"), "1;0");
    expect_text(text_at(diff, "counters.FD_LIVE.paths[*].after"), "5;1");
    expect_number(count_at(diff, "counters.CALL_COUNT"), 0);
    expect_contains(screen_of("diff before rec"), "FD_LIVE: +5\n");
    expect_contains(screen_of("diff rec before"), " -4 5 1 open_file");
    expect_contains(run("profplug diff --counter CALL_COUNT before rec").err,
                    "before: CALL_COUNT was not recorded");
    expect_number(run("profplug diff rec").status, 2);
}

static void make_own_counter(const char *path, const char *name, int64_t value) {
    struct made made = made_start(SECOND);
    made_tally(&made, made_call(&made, NULL, 1), made_string(&made, name), value);
    made_save(&made, path);
}

Test(diff, the_programs_counters_stay_apart_from_their_near_namesakes) {
    make_own_counter("before.prof", "fd_live", 5);
    make_own_counter("after.prof", "FD_LIVE", 7);
    char *text = run_ok("profplug diff --json before.prof after.prof");
    expect_number(occurrences(text, "\"FD_LIVE\""), 1);
    expect_contains(screen_of("diff before.prof after.prof"), " +7 0 7 own.FD_LIVE\n");
    expect_contains(screen_of("diff before.prof after.prof"), " -5 5 0 fd_live\n");
    expect_contains(run_ok("profplug report --json after.prof"), "\"own.FD_LIVE\"");
    expect_text(folded("after.prof", "own.FD_LIVE"), "[unknown] 7\n");
}

Test(diff, paths_match_however_the_standard_library_was_inlined) {
    write_file("files.cpp", "#include <fcntl.h>\n"
                            "#include <functional>\n"
                            "#include <vector>\n"
                            "std::vector<int> files;\n"
                            "void keep() { files.push_back(open(\"/dev/null\", O_RDONLY)); }\n"
                            "std::function<void()> task = keep;\n"
                            "int main() { task(); return files.empty(); }\n");
    run_ok("$CXX -O0 $PLUGIN files.cpp -o plain && $CXX -O2 $PLUGIN files.cpp -o optimised");
    record_ok("fd", "./plain");
    run_ok("mv rec before");
    record_ok("fd", "./optimised");
    yajl_val diff = parse_json(run_ok("profplug diff --json before rec"));
    expect_number(number_at(diff, "counters.FD_LIVE.after"), 1);
    expect_number(count_at(diff, "counters.FD_LIVE.paths[*]"), 0);
}
