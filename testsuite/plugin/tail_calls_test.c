#include "records.h"
#include "support/support.h"

static const char *const jumpers =
    "jumps_from_constructor_to_dlopen jumps_through_pointer jumps_to_backtrace jumps_to_dlopen "
    "jumps_to_dlsym jumps_to_own_code ";

/* The program has no branches, so any jump in one of its functions is a tail call. */
static const char *functions_that_jump(void) {
    return run_ok("objdump -d library.so | awk '/^0.*>:$/ { name = substr($2, 2, length($2) - 3) } "
                  "/\\t(jmp|b|br)[ \\t]/ && name ~ /^(jumps_|calls_|main)[a-z_]*$/ { print name }' "
                  "| LC_ALL=C sort | tr '\\n' ' '");
}

Test(tail_calls, only_those_that_cost_a_path_nothing_stay_jumps) {
    build_plain("library.so", "plugin/tail_calls.c", "-fPIC -shared");
    expect_number(occurrences(functions_that_jump(), " "), 19);

    build_library("tail_calls.c", "");
    expect_text(functions_that_jump(), jumpers);
    build_library("tail_calls.c", "$PLUGIN -fplugin-arg-profplug-no-probes");
    expect_text(functions_that_jump(), jumpers);
    build_library("tail_calls.c", "$PLUGIN -flto=2 -flto-partition=max -fplugin-arg-profplug-lto");
    expect_text(functions_that_jump(), jumpers);
}

Test(tail_calls, the_destructor_of_a_static_object_is_a_root) {
    write_file("a.cpp", "void elsewhere();\n"
                        "struct global { ~global(); } object;\n"
                        "global::~global() { elsewhere(); }\n");
    const char *jump = "grep -cE '(jmp|b)\\s+_Z9elsewhere'";
    expect_text(run("$CXX -O2 -fno-exceptions -S a.cpp -o - | %s", jump).out, "1\n");
    expect_text(run("$CXX -O2 -fno-exceptions $PLUGIN -S a.cpp -o - | %s", jump).out, "0\n");
}
