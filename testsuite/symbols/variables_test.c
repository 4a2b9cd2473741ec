/* The names of static locks. The program itself says where each one lies. */
#include "binaries.h"

#include <stdlib.h>
#include <string.h>

static char *filled_in(struct symbol_variable variable) {
    char *name = formatted("%s", variable.name), *at;
    for (size_t i = 0; (at = strstr(name, "[]")); i++)
        name = formatted("%.*s[%u%s", (int)(at - name), name, variable.indices[i], at + 1);
    return name;
}

/* Lines of "LABEL=NAME". */
static char *names_when_built_by(const char *compiler) {
    static int count;
    char *program = formatted("app%d", count++), *names = "";
    compile(program, "locks.cc", formatted("%s -std=c++17 -O2 -fPIE -pie", compiler));
    struct symbols *symbols = symbols_open(identity_of(program));
    char *locks = run_ok("./%s", program);
    for (char *label; (label = strsep(&locks, " ")) && locks; locks++) {
        uint64_t address = strtoull(locks, &locks, 10);
        names =
            formatted("%s%s=%s\n", names, label, filled_in(symbols_variable_at(symbols, address)));
    }
    return names;
}

Test(variables, dwarf_gives_the_names_of_the_source) {
    static const char *const compilers[] = {"$CXX -gdwarf-4", "$CXX -gdwarf-5 -flto",
                                            "$CXX -gdwarf-4 -fdebug-types-section",
                                            "clang++ -gdwarf-4", "clang++ -gdwarf-5"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        char *names = names_when_built_by(compilers[i]);
        expect_number(occurrences(names, "\n"), 9);
        for (char *label; (label = strsep(&names, "=")) && names;)
            expect_text(formatted("%s: %s", compilers[i], strsep(&names, "\n")),
                        formatted("%s: %s", compilers[i], label));
    }
}

Test(variables, a_symbol_gives_a_name_and_an_offset) {
    char *names = names_when_built_by("$CXX");
    expect_contains(names, "cache_lock=cache_lock\n");
    expect_contains(names, "store::table_lock=store::table_lock\n");
    expect_contains(names, "derived.lock=derived+0x8\n");
    expect_contains(names, "local_lock=local_lock\n");
    expect_contains(names_when_built_by("$CXX -s"), "cache_lock=\n");
}

Test(variables, a_local_static_in_c_has_its_own_name) {
    write_file("app.c", "#include <pthread.h>\n"
                        "int main(void) {\n"
                        "    static pthread_mutex_t once;\n"
                        "    return pthread_mutex_lock(&once);\n"
                        "}\n");
    run_ok("$CC app.c -o gcc.out && clang app.c -o clang.out && $CC -g app.c -o dwarf.out");
    const char *programs[] = {"gcc.out", "clang.out", "dwarf.out"};
    struct symbol_variable variable;
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        variable = symbols_variable_at(symbols_open(identity_of(programs[i])),
                                       address_of(programs[i], "(main.)?once"));
        expect_text(variable.name, "once");
    }
    expect_text(formatted("%s:%u", variable.file, variable.line), "app.c:3");
}
