/* `profplug run`, `cflags` and `libs`. */
#include "reading.h"

#include <signal.h>

Test(run, passes_on_arguments_and_status_and_finds_its_way_past_spaces) {
    build("server", "tool/server.c", "");
    struct outcome outcome = run("echo | profplug run -w fd -o 'my files, too/' ./server --help");
    expect_number(outcome.status, 0);
    expect_text(outcome.out, "served 1\n");
    expect_lacks(outcome.err, "no recording");
    expect_contains(text_at(report_of("'my files, too'"), "descriptors[*].target"), "--help");
    expect_contains(run("profplug run --report ./server </dev/null").err, "Descriptors: 1 still");
    expect_number(run("profplug run -q sh -c './server; exit 7' </dev/null").status, 7);
    expect_refusal("profplug run server", "try ./server");
}

Test(run, passes_on_signals_and_trims_what_a_killed_program_left) {
    build("server", "tool/server.c", "");
    struct job job = start_job("profplug run -o killed.prof ./server");
    send_input(&job, "\n");
    await_output(&job, "served 1");
    kill(job.pid, SIGTERM);
    run_ok("until profplug report killed.prof | grep -q killed\\ after; do sleep 0.01; done");
    struct outcome outcome = finish_job(&job);
    expect_number(outcome.status, 128 + SIGTERM);
    expect_contains(outcome.err, "its recording is whole");
    run_ok("test $(wc -c <killed.prof) -lt 1000000");
    expect_number(number_at(report_of("killed.prof"), "counters.FD_LIVE.total"), 2);
}

/* It leaks one descriptor, prints a line and exits with 3. */
static void build_leaky(const char *output, const char *flags) {
    write_file("leaky.c", "#include <fcntl.h>\n#include <stdio.h>\n"
                          "int main(void) {\n"
                          "    open(\"/dev/null\", O_RDONLY);\n"
                          "    return puts(\"ran\") ? 3 : 0;\n"
                          "}\n");
    run_ok("$CC -g leaky.c %s -o %s", flags, output);
}

static void expect_leak_in(const char *recordings) {
    expect_number(number_at(report_of(recordings), "descriptor_sites[function=main].line"), 4);
}

Test(run, records_a_program_that_was_built_without_the_plugin) {
    build_leaky("app", "");
    expect_outcome(run("profplug run -q -o app.prof ./app"), ((struct outcome){3, "ran\n", ""}));
    run_ok("rm app");
    expect_leak_in("app.prof");
}

Test(run, records_and_names_a_scripts_children_wherever_they_go) {
    build_leaky("app", "");
    write_file("script", "#!/bin/sh\nmkdir away && cd away\n../app\n../app\nexit 5\n");
    struct outcome outcome = run("chmod +x script && profplug run --report ./script");
    expect_number(outcome.status, 5);
    expect_number(occurrences(outcome.err, "Descriptors:"), 1);
    expect_text(run_ok("rm app && ls away"), "");
    yajl_val report = report_of("profplug.app.*.prof");
    expect_number(count_at(report, "processes[*]"), 2);
    expect_number(number_at(report, "descriptor_sites[function=main].live"), 2);
}

Test(run, finds_recordings_under_any_form_of_name) {
    static const char *const outputs[] = {"-o 'a[1]/%e.%p'", "-w fd,out=b/%q{PART}.prof", "-o c"};
    static const char *const files[] = {"a?1?/app.*", "b/x.prof", "c"};
    run_ok("mkdir 'a[1]' b c");
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        build_leaky("app", "");
        expect_text(run("PART=x profplug run -q %s ./app; rm app", outputs[i]).err, "");
        expect_leak_in(files[i]);
    }
}

Test(run, preloads_the_runtime_last_and_once) {
    expect_text(run_ok("LD_PRELOAD='libm.so.6 libdl.so.2' profplug run -q profplug run -q "
                       "printenv LD_PRELOAD"),
                run_ok("echo libm.so.6:libdl.so.2:$(realpath $BUILD)/lib/libprofplug.so.0"));
}

Test(run, works_from_a_prefix_that_ld_preload_cannot_name) {
    build_leaky("app", "");
    run_ok("mkdir 'my tools:1' && cp -a \"$BUILD/bin\" \"$BUILD/lib\" 'my tools:1'");
    for (int round = 0; round < 2; round++) {
        expect_outcome(run("XDG_RUNTIME_DIR=$PWD 'my tools:1/bin/profplug' run -q -o a.prof ./app"),
                       ((struct outcome){3, "ran\n", ""}));
        expect_leak_in("a.prof");
    }
}

Test(run, address_sanitizer_accepts_the_runtime) {
    build_leaky("app", "-fsanitize=address");
    expect_outcome(run("ASAN_OPTIONS=detect_leaks=0 profplug run -q -o app.prof ./app"),
                   ((struct outcome){3, "ran\n", ""}));
    expect_leak_in("app.prof");
}

static void expect_obstacle(const char *command, const char *reason) {
    struct outcome outcome = run("%s", command);
    expect_number(outcome.status, 3);
    expect_text(outcome.out, "ran\n");
    expect_contains(outcome.err, reason);
    expect_number(occurrences(outcome.err, "\n"), 1);
}

Test(run, says_that_a_static_program_cannot_be_recorded) {
    build_leaky("fixed", "-static");
    build_leaky("moving", "-static-pie");
    write_file("script", "#! ./fixed -x\n");
    expect_obstacle("profplug run ./fixed", "./fixed cannot be recorded: it is statically linked");
    expect_obstacle("PATH=$PATH:$PWD profplug run moving", "it is statically linked");
    expect_obstacle("chmod +x script && profplug run ./script",
                    "its interpreter ./fixed is statically linked");
}

Test(run, records_a_static_program_that_links_the_runtime) {
    build_leaky("app", "$PLUGIN -static -s $(profplug libs --static)");
    expect_contains(run_ok("readelf -l app"), "GNU_EH_FRAME");
    expect_outcome(run("profplug run -q -o app.prof ./app"), ((struct outcome){3, "ran\n", ""}));
    expect_leak_in("app.prof");
}

Test(run, says_that_a_privileged_program_cannot_be_recorded) {
    build_leaky("app", "");
    if (run("cp app user && chown 65534 user && chmod u+s user && cp app group && "
            "chgrp 65534 group && chmod g+s group && grep -q 'NoNewPrivs:.0' /proc/self/status && "
            "! findmnt -no OPTIONS -T . | grep nosuid")
            .status != 0)
        cr_skip_test("cannot make a program that changes its user");
    expect_obstacle("profplug run ./user", "it is set-user-ID");
    expect_obstacle("profplug run ./group", "it is set-group-ID");
    expect_text(run("chmod u+s app && profplug run -q -o app.prof ./app").err, "");
    expect_leak_in("app.prof");
}

Test(run, says_that_a_program_of_another_kind_cannot_be_recorded) {
    build_leaky("app", "");
    /* Byte 18 of the header is the machine, and 243 is RISC-V. */
    run_ok("cp app other && printf '\\363' | dd of=other bs=1 seek=18 conv=notrunc");
    expect_contains(run("profplug run ./other").err, "it is for another processor");
    write_file("small.s", ".globl _start\n_start: mov $1, %eax\nmov $3, %ebx\nint $0x80\n");
    if (run("$CC -m32 -nostdlib -static small.s -o small && ./small").status != 3)
        return;
    struct outcome outcome = run("profplug run ./small");
    expect_number(outcome.status, 3);
    expect_contains(outcome.err, "it is a 32-bit program");
}

Test(run, a_program_that_cannot_start_gets_one_message) {
    struct outcome outcome = run("profplug run ./absent");
    expect_number(outcome.status, 2);
    expect_text(outcome.err, "profplug: cannot run ./absent: No such file or directory\n");
}

Test(run, a_program_given_as_the_command_is_pointed_to_run) {
    expect_contains(run("profplug ./app").err, "`profplug run`");
    expect_text(run_ok("profplug help"), run_ok("profplug --help"));
}

Test(run, flags_are_quoted_for_a_prefix_with_spaces) {
    run_ok("mkdir 'my tools' && cp -a \"$BUILD/bin\" \"$BUILD/lib\" 'my tools'");
    run_ok(
        "PATH=\"$PWD/my tools/bin:$PATH\"; profplug cflags | grep -q 'my tools' &&"
        "eval \"$CC $(profplug cflags) \\\"$PROGRAMS/tool/server.c\\\" $(profplug libs) -o app\"");
    expect_contains(run("'my tools/bin/profplug' cflags").err, "eval");
    expect_text(run("profplug cflags").err, "");
    expect_number(number_at(record_ok("fd", "./app </dev/null"), "counters.FD_LIVE.total"), 1);
}
