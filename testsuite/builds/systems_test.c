/* Build systems take the plugin through CFLAGS alone. */
#include "support/support.h"

static void copy_sources(void) {
    run_ok("cp $PROGRAMS/small.c $PROGRAMS/program.h .");
}

TestSuite(systems, .init = copy_sources);

static void check_built_by(const char *commands, const char *program) {
    run_ok("export CFLAGS=\"-O2 -Werror $(profplug cflags)\"; %s", commands);
    expect_text(text_at(record_ok("fd", program), "descriptors[*].stack[*]"), "main;leak");
}

Test(systems, make_with_a_link_that_lacks_the_flags) {
    write_file("Makefile", "small: small.o\n\t$(CC) -o $@ $^\n");
    check_built_by("make", "./small");
}

Test(systems, cmake) {
    write_file("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(small C)\n"
                                 "set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)\n"
                                 "add_executable(small small.c)\n"
                                 "target_precompile_headers(small PRIVATE program.h)\n");
    check_built_by("cmake -S . -B out && cmake --build out", "out/small");
}

Test(systems, meson) {
    write_file("meson.build", "project('small', 'c')\nexecutable('small', 'small.c')\n");
    check_built_by("meson setup out && ninja -C out", "out/small");
}

Test(systems, ccache_keeps_plain_and_instrumented_objects_apart) {
    check_built_by(
        "export CCACHE_DIR=$PWD/cache; ccache $CC -O2 -c small.c && "
        "ccache $CC $CFLAGS -c small.c && rm small.o && ccache $CC $CFLAGS -c small.c && "
        "$CC small.o -o small",
        "./small");
    expect_contains(run_ok("CCACHE_DIR=cache ccache --print-stats"), "direct_cache_hit\t1");
}

Test(systems, configure_finds_the_same_answers) {
    write_file("configure.ac",
               "AC_INIT([small], [1])\nAC_CONFIG_HEADERS([config.h])\nAC_PROG_CC\nAC_C_BIGENDIAN\n"
               "AC_CHECK_FUNCS([open close_range openat2 pidfd_spawn free_sized dlsym write "
               "pthread_mutex_clocklock mtx_lock profplug_register absent])\n"
               "AC_CHECK_LIB([m], [cos])\nAC_CHECK_SIZEOF([long])\nAC_FUNC_FORK\nAC_OUTPUT\n");
    run_ok("autoconf && autoheader && ./configure CFLAGS=-O2 && mv config.h plain.h && "
           "./configure CFLAGS=\"-O2 $(profplug cflags)\"");
    expect_contains(read_file("config.h"), "#define HAVE_OPEN 1");
    expect_text(read_file("config.h"), read_file("plain.h"));
}
