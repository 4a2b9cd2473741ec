/* Functions, lines and inlined frames, against addr2line, nm and objdump. */
#include "binaries.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* For every call in the program: its address, then "FILE:LINE" for each frame, outermost first.
   sed removes the folders, since addr2line's -s keeps those of a file with an absolute name. */
static char *calls_by_addr2line(const char *program) {
    return run_ok("objdump -d %s | awk '/\\t(call|bl)/ { print $1 }' | tr -d : |"
                  "llvm-addr2line -a -i -e %s | sed 's/ (discr.*//; s,.*/,,' |"
                  "awk '/^0x/ { if (at) print at, lines; at = $1; lines = \"\"; next }"
                  "     { lines = (/:0$/ ? \"?\" : $1) \" \" lines } END { print at, lines }'",
                  program, program);
}

static char *lines_at(struct symbols *symbols, uint64_t address) {
    char *text = "";
    struct list frames = symbols_frames_at(symbols, address);
    LIST_EACH (const struct symbol_frame, frame, &frames)
        text = frame->line ? formatted("%s%s:%u ", text, basename(frame->file), frame->line)
                           : formatted("%s? ", text);
    return frames.count ? text : "? ";
}

static void expect_lines_of(const char *program, const char *same_code) {
    struct symbols *symbols = symbols_open(identity_of(program));
    char *calls = calls_by_addr2line(same_code);
    int inlined = 0;
    for (char *line; (line = strsep(&calls, "\n")) && *line;) {
        uint64_t address = strtoull(line, &line, 16);
        cr_expect_str_eq(lines_at(symbols, address), line + 1, "%s+%" PRIx64 ": %s, not%s", program,
                         address, lines_at(symbols, address), line);
        inlined += occurrences(line, ":") > 2;
    }
    cr_expect_gt(inlined, 0);
}

static void expect_lines_from(const char *compiler, const char *source) {
    static const char *const flags[] = {"-gdwarf-4", "-gdwarf-5 -gz"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        char *program = formatted("%s.%zu", source, i);
        compile(program, source, formatted("%s -O2 -U_FORTIFY_SOURCE %s", compiler, flags[i]));
        expect_lines_of(program, program);
    }
}

Test(frames, gcc_agrees_with_addr2line) {
    expect_lines_from("$CC", "code.c");
    /* addr2line shows a function that GCC split and put together again as two. */
    expect_lines_from("$CXX -fno-partial-inlining", "classes.cc");
}

Test(frames, clang_agrees_with_addr2line) {
    expect_lines_from("clang", "code.c");
    expect_lines_from("clang++", "classes.cc");
}

Test(frames, split_dwarf_and_link_time_optimisation) {
    compile("split", "code.c", "$CC -O2 -U_FORTIFY_SOURCE -g -gsplit-dwarf");
    compile("whole", "code.c", "$CC -O2 -U_FORTIFY_SOURCE -g");
    expect_lines_of("split", "whole");
    compile("lto", "code.c", "$CC -O2 -U_FORTIFY_SOURCE -g -flto");
    expect_lines_of("lto", "lto");
}

Test(frames, dwz_shares_entries_between_files) {
    compile("whole", "classes.cc", "$CXX -O2 -g -fno-partial-inlining");
    run_ok("cp whole one && cp whole two && cp whole three && dwz -m shared one two three");
    expect_lines_of("one", "whole");

    run_ok("cp whole shared");
    expect_text(frames_text(symbols_open(identity_of("two")), address_of("two", "main")), "main:0");
}

/* The frames of every byte of a function. */
static char *all_frames_of(const char *program, const char *function) {
    struct symbols *symbols = symbols_open(identity_of(program));
    char *all = "", *text, *last = "";
    uint64_t address = address_of(program, function);
    for (; strstr(text = frames_text(symbols, address), function); address++, last = text)
        all = strcmp(text, last) != 0 ? formatted("%s%s\n", all, text) : all;
    return all;
}

static int line_of(const char *text) {
    return (int)line_in_program("symbols/code.c", text);
}

Test(frames, names_lose_clone_suffixes_and_fortify_wrappers) {
    compile("app", "code.c", "$CC -O2 -g -D_FORTIFY_SOURCE=2");
    expect_contains(run_ok("nm app"), "cloned.constprop");
    expect_contains(all_frames_of("app", "cloned"),
                    formatted("\ncloned:%d;middle:%d;innermost:%d\n", line_of("return middle(n"),
                              line_of("= innermost(i)"), line_of("return puts")));
    char *fortified = all_frames_of("app", "exported");
    expect_contains(fortified, formatted("exported:%d\n", line_of("memcpy(")));
    expect_lacks(fortified, ";");
}

Test(frames, functions_without_a_linkage_name_are_qualified) {
    compile("app", "classes.cc", "$CXX -O2 -g");
    char *sell = run_ok("nm app | grep -o '_ZN4shop4sell[^.]*$' | tr -d '\\n'");
    char *frames = all_frames_of("app", sell);
    expect_contains(frames, ";shop::sell::{lambda}::operator():");
    expect_contains(frames, ";shop::(anonymous namespace)::Till::ring:");
}

Test(frames, a_file_is_spelt_as_the_compiler_was_given_it) {
    run_ok("cp $PROGRAMS/symbols/code.c . && $CC -g code.c -o gcc.out && clang -g code.c -o "
           "clang.out");
    const char *programs[] = {"gcc.out", "clang.out"};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        struct list frames = symbols_frames_at(symbols_open(identity_of(programs[i])),
                                               address_of(programs[i], "main"));
        cr_assert_eq(frames.count, 1);
        const struct symbol_frame *frame = frames.items[0];
        expect_text(frame->file, "code.c");
        expect_text(frame->defined_file, "code.c");
        expect_number(frame->defined_line, line_of("int main"));
    }
}

Test(frames, libc_goes_by_its_public_names) {
    static const char *const names[] = {"malloc", "free", "lfind", "fopen",
                                        "read",   "open", "raise", "pthread_mutex_lock"};
    char *libc = run_ok("$CC -print-file-name=libc.so.6 | tr -d '\\n'");
    struct symbols *symbols = symbols_open(identity_of(libc));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *text = frames_text(symbols, address_of(libc, names[i]));
        expect_text(strsep(&text, ":"), names[i]);
    }
}

Test(frames, stubs_are_named_as_objdump_names_them) {
    const char *flags[] = {"", "-Wl,-z,now -fcf-protection -Wl,-z,ibtplt"};
    size_t count = strstr(run_ok("$CC -dumpmachine"), "x86_64") ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        char *program = formatted("app%zu", i);
        compile(program, "code.c", formatted("$CC -O2 -s %s", flags[i]));
        struct symbols *symbols = symbols_open(identity_of(program));
        char *stubs =
            run_ok("objdump -d %s | sed -n 's/^\\(.*\\) <\\(.*@plt\\)>:$/\\1 \\2:0/p'", program);
        expect_contains(stubs, "puts@plt");
        for (char *line; (line = strsep(&stubs, "\n")) && *line;) {
            uint64_t address = strtoull(line, &line, 16);
            expect_text(frames_text(symbols, address + 1), line + 1);
        }
    }
}
