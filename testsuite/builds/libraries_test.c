/* Programs made of several modules, not all of them built with the plugin. */
#include "linkers.h"
#include "support/support.h"

#define LIBRARY "$PROGRAMS/builds/library.c"

static void expect_library_seen(const char *command) {
    yajl_val report = record_ok("fd,lock", command);
    expect_number(number_at(report, "counters.FD_USED.total"), 3);
    expect_text(text_at(report, "descriptors[target=/dev/zero].function"), "use_library");
    expect_number(count_at(report, "descriptors[function=use_dlsym]"), 1);
    expect_contains(text_at(report, "descriptors[target=/dev/zero].via"), "libwork.so");
    expect_number(number_at(report, "locks[*].locked"), 1);
    expect_number(count_at(report, "missing[*]") + count_at(report, "problems[*]"), 0);
}

Test(libraries, a_loaded_library_is_seen_and_named_however_it_binds) {
    static const char *const bindings[] = {"", "-fno-plt", "-Wl,-z,now,-z,relro",
                                           "-s -Wl,-Bsymbolic"};
    build("host", "builds/host.c", "-Wl,-rpath,$PWD/lib");
    for (size_t i = 0; i < COUNT_OF(bindings); i++) {
        run_ok("mkdir -p lib && $CC -O2 -shared -fPIC %s " LIBRARY " -o lib/libwork.so",
               bindings[i]);
        expect_library_seen("./host libwork.so");
        expect_library_seen("LD_PRELOAD=$PWD/lib/libwork.so ./host libwork.so");
    }
}

Test(libraries, a_preloaded_interposer_keeps_its_place_and_nothing_counts_twice) {
    build("host", "builds/host.c", "");
    run_ok("$CC -shared -fPIC " LIBRARY " -o libwork.so && "
           "$CC -w -D_GNU_SOURCE -shared -fPIC $PROGRAMS/builds/interposer.c -o interposer.so");
    const char *command = "LD_PRELOAD=$PWD/interposer.so ./host ./libwork.so";
    expect_contains(run_ok("%s", command), "open /dev/zero");
    expect_outcome(record("fd", command), run("%s", command));
    expect_library_seen(command);
}

Test(libraries, a_strictly_linked_library_records_in_a_plain_host) {
    build_plain("host", "builds/host.c", "");
    write_file("exports", "V1 { global: library_work; local: *; };");
    run_ok("$CC -O2 $PLUGIN -fPIC -ffunction-sections -fdata-sections -c " LIBRARY);
    for (size_t i = 0; i < COUNT_OF(linkers); i++) {
        expect_outcome(run("$CC -fuse-ld=%s -shared library.o -o libwork.so -Wl,--no-undefined,"
                           "--gc-sections,--version-script=exports,-z,text,--fatal-warnings",
                           linkers[i]),
                       SILENT_SUCCESS);
        yajl_val report = record_ok("fd,lock", "./host ./libwork.so");
        expect_text(text_at(report, "descriptors[target=/dev/zero].stack[*]"),
                    "main;use_library;library_work");
        expect_number(number_at(report, "locks[name=library_lock].locked"), 1);
    }
}

Test(libraries, the_plugin_exports_nothing_and_needs_no_library) {
    const char *interface = "$CC -O2 %s -shared -fPIC " LIBRARY " -o work.so && "
                            "nm -Dj --defined-only work.so && objdump -p work.so | grep NEEDED && "
                            "readelf -lW work.so | awk '/GNU_STACK/ { print $7 }'";
    expect_text(run_ok(interface, "$PLUGIN"), run_ok(interface, ""));
}

Test(libraries, inline_functions_count_once_across_objects_and_libraries) {
    const char *compile = "$CXX -O2 -fchecking -std=c++17 -fPIC -ffunction-sections $PLUGIN "
                          "-I$PROGRAMS -c $PROGRAMS/builds/shared_inline.cpp";
    run_ok("for unit in first second third; do %s -DUNIT=$unit -o $unit.o || exit; done; %s",
           compile, compile);
    for (size_t i = 0; i < COUNT_OF(linkers); i++) {
        run_ok("link='$CXX -fuse-ld=%s -Wl,--gc-sections,--fatal-warnings'; "
               "eval $link -shared first.o second.o -o libunits.so && "
               "eval $link shared_inline.o third.o $PWD/libunits.so -o program",
               linkers[i]);
        yajl_val report = record_ok("fd,lock,calls", "./program");
        expect_number(count_at(report, "descriptors[function=inline_open]"), 8);
        expect_number(number_at(report, "locks[name=inline_lock].locked"), 8);
        const char *calls = folded("rec", "CALL_COUNT");
        expect_number(folded_total(calls, "main;second;*open_some<2>;inline_open"), 2);
        expect_number(folded_total(calls, "*;inline_open"), 8);
    }
}

Test(libraries, an_earlier_call_is_not_blamed_for_a_librarys_descriptor) {
    write_file("work.c", "#include <fcntl.h>\n"
                         "int size(void) { return 100; }\n"
                         "int work(const char *path) { return open(path, 0) < 0; }\n");
    write_file("host.c", "int size(void), work(const char *);\n"
                         "int main(void) {\nint length = size();\n"
                         "char path[length]; path[0] = '/'; path[1] = 0; return work(path); }\n");
    run_ok("$CC -O2 -shared -fPIC work.c -o work.so && $CC -O2 $PLUGIN host.c ./work.so -o host");
    yajl_val report = record_ok("fd", "./host");
    expect_number(count_at(report, "descriptors[function=main]"), 1);
    expect_number(count_at(report, "descriptors[line=3]"), 0);
}

Test(libraries, a_line_that_ran_before_its_module_registered_is_known_afterwards) {
    write_file("early.c", "int take(const char *);\n"
                          "__attribute__((constructor)) void early(void) { take(\"/\"); }\n");
    write_file("host.c", "#include <fcntl.h>\n"
                         "__attribute__((noipa)) int take(const char *path) {\n"
                         "return open(path, 0) < 0; }\n"
                         "int main(void) { return take(\"/dev/zero\"); }\n");
    run_ok("$CC -O2 $PLUGIN -shared -fPIC early.c -o early.so && "
           "$CC -O2 $PLUGIN host.c -Wl,--no-as-needed ./early.so -o host");
    yajl_val leak = value_at(record_ok("fd", "./host"), "descriptors[target=/dev/zero]");
    expect_number(number_at(leak, "line"), 3);
}
