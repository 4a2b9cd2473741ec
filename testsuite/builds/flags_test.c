/* The same small program under many compiler and linker flags. */
#include "linkers.h"
#include "support/support.h"

#define STATIC_LIBS "$(profplug libs --static)"

static void check_build(const char *compile_flags, const char *link_flags) {
    struct expectation where = {__FILE__, __LINE__,
                                formatted("%s | %s", compile_flags, link_flags)};
    struct outcome built = run("$CC -O2 -fchecking -Wall -Wextra -Werror $PLUGIN %s "
                               "-c $PROGRAMS/small.c && $CC -O2 small.o %s %s -o small",
                               compile_flags, compile_flags, link_flags);
    check_outcome(where, built, SILENT_SUCCESS);
    struct outcome right = {0, "ready: descriptor 3, tally 3\n", ""};
    check_outcome(where, run("./small"), right);
    check_outcome(where, record("all,trace", "./small"), right);
    run_ok("rm small small.o");
    yajl_val report = report_of("rec");
    check_text(where, text_at(report, "descriptors[*].stack[*]"), "main;leak");
    check_part(where, text_at(report, "descriptors[*].file"), "small.c", true);
    check_number(where, number_at(report, "locks[name=tally_lock].locked"), 3);
    check_number(where, folded_total(folded("rec", "CALL_COUNT"), "main;count"), 3);
    check_number(where, count_at(report, "problems[*]"), 0);
}

Test(flags, code_generation) {
    static const char *const flags[] = {
        "-O3 -g3",
        "-Ofast -pipe",
        "-fPIC -fvisibility=hidden",
        "-fno-pie -no-pie",
        "-fno-plt",
        "-fstack-protector-all -fstack-clash-protection",
        "-fno-omit-frame-pointer -fexceptions",
        "-fno-asynchronous-unwind-tables -fno-toplevel-reorder",
        "-fpatchable-function-entry=7,2",
        "-finstrument-functions -fcommon",
        "--coverage",
        "-g -gsplit-dwarf -fcompare-debug",
        "-std=c99 -Wpedantic -fno-builtin",
        "-fzero-call-used-regs=all",
#ifdef __x86_64__
        "-fcf-protection=full",
        "-masm=intel",
        "-mno-red-zone -mstackrealign",
        "-mcmodel=large",
        "-mindirect-branch=thunk -mfunction-return=thunk",
        "-pg -mfentry",
#endif
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        check_build(flags[i], "");
}

Test(flags, every_linker) {
    for (size_t i = 0; i < COUNT_OF(linkers); i++) {
        const char *linker = formatted("-fuse-ld=%s -Wl,--fatal-warnings", linkers[i]);
        check_build("", formatted("%s -s -Wl,-z,relro,-z,now", linker));
        check_build("-ffunction-sections -fdata-sections -fno-pie",
                    formatted("%s -no-pie -Wl,--gc-sections%s", linker, i ? ",--icf=all" : ""));
        check_build("", formatted("%s -Wl,--as-needed $(profplug libs)", linker));
    }
}

Test(flags, static_programs) {
    check_build("", "-static " STATIC_LIBS);
    check_build("-fPIE", "-static-pie -Wl,--gc-sections " STATIC_LIBS);
    check_build("", STATIC_LIBS);
    /* The plugin's own calls need no --wrap. */
    run_ok("$CC -O2 -static $PLUGIN $PROGRAMS/small.c -Wl,--whole-archive "
           "$BUILD/lib/libprofplug.a -Wl,--no-whole-archive,--eh-frame-hdr -o small");
    yajl_val report = record_ok("on", "./small");
    expect_text(text_at(report, "descriptors[*].stack[*]"), "main;leak");
    expect_number(number_at(report, "locks[name=tally_lock].locked"), 3);

    expect_outcome(run("$CC -static $PLUGIN $PROGRAMS/small.c -o small"), SILENT_SUCCESS);
    struct outcome unlinked = record("fd", "./small");
    expect_number(unlinked.status, 0);
    expect_contains(unlinked.err, "profplug libs --static");
}

Test(flags, sanitizers) {
    check_build("-fsanitize=address", "");
    check_build("-fsanitize=address", "-static-libasan");
    check_build("-fsanitize=undefined", "");
}

Test(flags, link_time_optimisation_whether_or_not_the_link_names_the_plugin) {
    check_build("-flto", "");
    check_build("-flto", "$PLUGIN");
    check_build("-flto -ffat-lto-objects", "");
    check_build("-flto=2 $PLUGIN -fplugin-arg-profplug-lto", "-flto-partition=max");
}

Test(flags, the_lto_option_keeps_inlining_across_units) {
    write_file("main.c", "int helper(void); int main(void) { return helper() != 3; }");
    write_file("helper.c", "int dup(int); int helper(void) { return dup(0); }");
    run_ok("$CC -O2 -flto -fchecking $PLUGIN -fplugin-arg-profplug-lto -c main.c helper.c && "
           "$CC -O2 -flto -fchecking $PLUGIN main.o helper.o -o program");
    yajl_val report = record_ok("fd,calls", "./program");
    expect_text(folded("rec", "CALL_COUNT"), "main 1\n");
    expect_text(text_at(report, "descriptors[*].stack[*]"), "main;helper");
}

Test(flags, the_same_input_compiles_to_the_same_bytes_with_no_build_path) {
    run_ok(
        "for folder in one another; do mkdir $folder && cp $PROGRAMS/plugin/names.cpp $folder && "
        "$CXX -O2 -g -I$PROGRAMS -ffile-prefix-map=$PWD=. "
        "$PLUGIN -c $PWD/$folder/names.cpp -ffile-prefix-map=$PWD/$folder=. -o $folder/names.o "
        "|| exit; done");
    expect_outcome(run("cmp one/names.o another/names.o"), SILENT_SUCCESS);
}

Test(flags, steps_that_make_no_code_are_unchanged) {
    static const char *const steps[] = {"-E", "-M", "-fsyntax-only"};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        expect_outcome(run("$CC $PLUGIN %s $PROGRAMS/small.c", steps[i]),
                       run("$CC %s $PROGRAMS/small.c", steps[i]));
    run_ok(
        "echo 'int data;' >data.c && echo '.data' >code.S && $CC $PLUGIN -Werror -c data.c code.S");
    write_file("bare.c", "void _start(void) { for (;;); }");
    expect_outcome(run("$CC $PLUGIN -nostdlib -static bare.c"), SILENT_SUCCESS);
}

Test(flags, nested_functions_with_trampolines_and_nonlocal_gotos) {
    write_file("nested.c",
               "#include \"program.h\"\n"
               "KEEP void visit(void (*visitor)(int)) { for (int i = 0;;) visitor(i++); }\n"
               "KEEP void after(void) {}\n"
               "int main(int count, char **words) {\n"
               "    __label__ found;\n"
               "    void look(int i) { if (i > count) goto found; }\n"
               "    visit(look);\n"
               "    found: after();\n"
               "}\n");
    build("nested", "$SCRATCH/nested.c", "-Wl,-z,execstack,--no-warn-execstack");
    record_ok("time", "./nested");
    expect_text(folded("rec", "CALL_COUNT"),
                "main 1\nmain;after 1\nmain;visit 1\nmain;visit;look 3\n");
}

Test(flags, precompiled_headers) {
    run_ok("cp $PROGRAMS/program.h $PROGRAMS/small.c . && $CC -O2 $PLUGIN program.h");
    expect_contains(run("$CC -O2 $PLUGIN -H -Winvalid-pch small.c -o small").err,
                    "! program.h.gch");
    expect_text(text_at(record_ok("fd", "./small"), "descriptors[*].stack[*]"), "main;leak");
}
