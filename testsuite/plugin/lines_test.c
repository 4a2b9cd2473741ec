#include "records.h"
#include "support/support.h"

/* DWARF keeps a frame for a function's rejoined part, and rows for statements that left no code. */
#define AS_IN_DWARF "-fno-partial-inlining -gdwarf-4 -gno-statement-frontiers"

static void expect_lines_of_addr2line(const char *source, const char *level, bool with_names) {
    build_library(source, formatted("%s " AS_IN_DWARF, level));
    write_file("ours", print_records("lines"));
    run_ok("cut -d' ' -f1 ours | addr2line -a -f -i -e library.so | "
           "awk -v with_names=%d -f $PROGRAMS/plugin/compare_lines.awk ours - >verdicts",
           with_names);
    const char *verdicts = read_file("verdicts");
    int64_t addresses = occurrences(read_file("ours"), "\n");
    expect_between(addresses, 300, INT32_MAX);
    expect_text(run("grep ^differs verdicts").out, "");
    /* An instruction with no line takes on the one before. In DWARF it may change its scope. */
    expect_between(occurrences(verdicts, "same "), addresses * 98 / 100, addresses);
}

Test(lines, every_byte_of_c_has_the_frames_that_addr2line_gives) {
    expect_lines_of_addr2line("inlined.c", "-O0", true);
    expect_text(run("grep -v ^same verdicts").out, "");
    expect_lines_of_addr2line("inlined.c", "-O2 -freorder-blocks-and-partition", true);
    expect_contains(run_ok("nm library.so"), ".cold");
    expect_contains(read_file("ours"), "is_generated@grammar.y:70000 scale@inlined.h:");
}

Test(lines, a_unit_that_fills_several_records_has_the_frames_that_addr2line_gives) {
    expect_lines_of_addr2line("many_functions.c", "-O2", true);
    const char *probes = print_records("probes");
    expect_number(occurrences(probes, " enter "), 2 * 300);
    expect_lines_of_addr2line("many_functions.c", "-O2 -ffunction-sections", true);
    expect_text(print_records("probes"), probes);
}

Test(lines, every_byte_of_cxx_has_the_lines_that_addr2line_gives) {
    expect_lines_of_addr2line("names.cpp", "-O0", false);
    expect_lines_of_addr2line("names.cpp", "-O2", false);
}

Test(lines, debug_information_changes_neither_code_nor_records) {
    static const char *const sources[] = {"inlined.c", "names.cpp"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        for (int level = 0; level <= 2; level += 2) {
            build_library(sources[i], formatted("-O%d -s -Wl,--build-id=none", level));
            run_ok("mv library.so without.so");
            build_library(sources[i],
                          formatted("-O%d -s -Wl,--build-id=none -g -fcompare-debug", level));
            expect_outcome(run("cmp library.so without.so"), SILENT_SUCCESS);
        }
    }
}

Test(lines, system_frames_are_kept_only_at_recorded_calls) {
    build_library("inlined.c", "-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2");
    expect_contains(run_ok("nm -D library.so"), "__fprintf_chk");
    expect_lacks(print_records("lines"), "atoi@");
    expect_lacks(print_records("lines"), "fcntl2.h");

    build_library("names.cpp", "");
    expect_contains(print_records("lines"), " std::mutex::lock@std_mutex.h");
}

Test(lines, recorded_calls_on_different_lines_are_not_merged) {
    static const char *const levels[] = {"-O2", "-Os"};
    static const char *const calls[] = {"first close", "second close", "first free",
                                        "second free", "first unlock", "second unlock"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        build_library("twin_calls.c", levels[i]);
        write_file("ours", print_records("lines"));
        const char *lines = run_ok(
            "objdump -d library.so | sed -nE 's/^ *([0-9a-f]+):.*(call|bl)\\s.*/^\\1 /p' >calls && "
            "grep -f calls ours");
        for (size_t j = 0; j < COUNT_OF(calls); j++)
            expect_contains(
                lines, formatted(".c:%ld\n", line_in_program("plugin/twin_calls.c", calls[j])));
    }
}

Test(lines, the_call_of_a_split_off_part_has_its_callers_line) {
    build("split", "plugin/split.c", "");
    expect_contains(run_ok("nm split"), "reopen.part");
    yajl_val report = record_ok("fd", "./split one");
    expect_number(folded_total(folded("rec", "FD_USED"), "main;reopen"), 3);
    expect_number(number_at(report, "descriptors[0].frames[0].line") +
                      number_at(report, "descriptors[2].frames[0].line"),
                  line_in_program("plugin/split.c", "first call") +
                      line_in_program("plugin/split.c", "second call"));
}

Test(lines, a_constructor_or_destructor_is_one_function_whether_inlined_or_not) {
    write_file("both.cpp", "#include <unistd.h>\n"
                           "template <class T> struct Copy { T fd; Copy() { fd = dup(1); } };\n"
                           "struct Last { int fd; ~Last() { fd = dup(1); } } at_exit;\n"
                           "int main() { Copy<int> copy; auto task = [last = Last()] {}; }\n");
    run_ok("$CXX -O2 $PLUGIN both.cpp -o both");
    yajl_val report = record_ok("fd", "./both");
    expect_number(count_at(report, "descriptor_sites[function=Last::~Last]"), 1);
    const char *paths = folded("rec", "FD_USED");
    expect_number(folded_total(paths, "*Last::~Last"), 2);
    expect_number(folded_total(paths, "main;Copy<int>::Copy"), 1);
    expect_lacks(paths, "__dt");
}

Test(lines, a_function_has_its_source_name) {
    build_library("names.cpp", "");
    const char *names = print_records("names");
    expect_contains(names, "[store::cache][fill]");
    expect_contains(names, "[store::cache][operator()]");
    expect_contains(names, "[store][cloned]");
    expect_contains(names, "[][main]");
}
