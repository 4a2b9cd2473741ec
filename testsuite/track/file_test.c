#include "declared.h"

static struct outcome compile(const char *lines, const char *flags) {
    write_file("t.track", lines);
    write_file("a.c", "struct s { int n; };\n"
                      "void *get(int);\nvoid put(void *);\nvoid by_value(struct s);\n"
                      "void use(struct s v) { put(get(1)); by_value(v); }\n");
    return run("$CC -O2 -fchecking $PLUGIN " TRACK "t.track %s -S a.c -o -", flags);
}

Test(file, the_way_that_it_was_typed_does_not_matter) {
    static const char *const variants[] = {
        "\xef\xbb\xbf"
        "acquire THING it = get()\r\nrelease THING put(it)\r\n",
        "# things\r\rACQUIRE\tthing\tIT=get(_)\rRelease Thing put ( it ) ;  # back",
        "  acquire\xc2\xa0THING it = get()  \nrelease THING put(it)\nrelease THING put(it)\n"};
    const char *wanted = compile("acquire THING it = get()\nrelease THING put(it)\n", "").out;
    expect_contains(wanted, "\"THING\"");
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        expect_outcome(compile(variants[i], ""), ((struct outcome){0, (char *)wanted, ""}));
}

Test(file, declarations_that_match_nothing_change_nothing) {
    const char *code = compile("lock take(it)\nunlock give(it)\n", "").out;
    expect_text(code, run_ok("$CC -O2 -fchecking $PLUGIN -S a.c -o -"));
}

Test(file, a_wrong_line_is_an_error_with_its_number) {
    static const char *const faults[][2] = {
        {"lok get(it)", "there is no role 'lok'"},
        {"lock get", "expected '(' at the end"},
        {"lock get(it", "expected ',' or ')'"},
        {"lock get(mutex)", "'mutex' marks nothing"},
        {"lock get(it, it)", "'it' is given twice"},
        {"lock get(it)", "no line declares an unlock"},
        {"trylock get(it)", "needs the result that means success"},
        {"trylock get(it) == yes", "expected a whole number"},
        {"unlock get(it) == 0", "cannot be tested"},
        {"alloc it = get()", "'alloc' needs 'size'"},
        {"free it = get()", "needs 'it' to be an argument"},
        {"free put(_, it)", "put is declared otherwise at t.track:1"},
        {"acquire it = get()", "the name of the resource is missing"},
        {"acquire FD it = get()", "FD_LIVE is one of profplug's own"},
        {"acquire THING it = get()", "no line declares a release of THING"},
        {"alloc it = get(_, size)", "it has fewer parameters"},
        {"free by_value(it)", "'it' is not a pointer"},
        {"free get(this)", "it has no 'this'"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct outcome outcome = compile(formatted("free put(it)\r\n\r\n%s\r\n", faults[i][0]), "");
        expect_number(outcome.status, 1);
        expect_contains(outcome.err, "t.track:3");
        expect_contains(outcome.err, faults[i][1]);
    }
    expect_contains(compile("", TRACK "absent").err, "No such file or directory");
}

Test(file, explain_lists_what_matched_and_what_did_not) {
    struct outcome outcome =
        compile("free put(it)\nfree putt(it)\n", "-Werror -fplugin-arg-profplug-explain");
    expect_number(outcome.status, 0);
    expect_contains(outcome.err, "t.track:1 matches ‘put’, as free");
    expect_contains(outcome.err, "t.track:2 matches nothing that a.c defines or calls");
}
