/* Finding the very file that was recorded, and its debug information. */
#include "binaries.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

static uint64_t exported, hidden;

/* Leaves `app` stripped, and the rest in app.debug. */
static struct object_identity *build_stripped(const char *flags) {
    compile("app", "code.c", formatted("$CC -O2 -g -rdynamic %s", flags));
    exported = address_of("app", "exported");
    hidden = address_of("app", "cloned");
    run_ok("objcopy --only-keep-debug app app.debug && strip app");
    return identity_of("app");
}

static void expect_everything(const struct object_identity *identity) {
    struct symbols *symbols = symbols_open(identity);
    cr_expect_null(symbols_failure(symbols));
    expect_text(frames_text(symbols, exported),
                formatted("exported:%d", (int)line_in_program("symbols/code.c", "int exported")));
    expect_contains(frames_text(symbols, hidden), "cloned:");
}

static void expect_only_exports(const struct object_identity *identity) {
    struct symbols *symbols = symbols_open(identity);
    cr_expect_null(symbols_failure(symbols));
    expect_text(frames_text(symbols, exported), "exported:0");
    expect_text(frames_text(symbols, hidden), "");
}

static void expect_nothing(const struct object_identity *identity, const char *fault) {
    struct symbols *symbols = symbols_open(identity);
    cr_assert_not_null(symbols_failure(symbols));
    expect_text(symbols_failure(symbols), fault);
    expect_text(frames_text(symbols, exported), "");
}

static void install_by_build_id(const char *debug_file) {
    char *id = build_id_of("app");
    run_ok("mkdir -p debug/.build-id/%.2s && mv %s debug/.build-id/%.2s/%s.debug", id, debug_file,
           id, id + 2);
    setenv("PROFPLUG_DEBUG_PATH", "absent:debug", true);
}

Test(files, a_stripped_file_names_only_what_its_symbols_cover) {
    expect_only_exports(build_stripped(""));
}

Test(files, a_debug_file_is_found_by_build_id_even_without_its_binary) {
    struct object_identity *identity = build_stripped("-Wl,--build-id");
    install_by_build_id("app.debug");
    run_ok("rm app");
    expect_everything(identity);
}

Test(files, another_builds_debug_file_is_not_used) {
    build_stripped("-Wl,--build-id");
    compile("other", "code.c", "$CC -O1 -g -Wl,--build-id");
    run_ok("cp other app.debug && objcopy --add-gnu-debuglink=app.debug app");
    install_by_build_id("other");
    expect_only_exports(identity_of("app"));
}

Test(files, a_debuglink_is_checked_by_its_checksum) {
    build_stripped("-Wl,--build-id=none");
    run_ok("objcopy --add-gnu-debuglink=app.debug app && mkdir .debug other && cp app other &&"
           "{ cat app.debug; echo; } >other/app.debug && mv app.debug .debug");
    expect_everything(identity_of("app"));
    expect_only_exports(identity_of("other/app"));
}

Test(files, a_rebuilt_binary_gives_no_names) {
    struct object_identity *identity = build_stripped("-Wl,--build-id");
    compile("app", "code.c", "$CC -O1 -g -Wl,--build-id");
    expect_nothing(identity, "has changed since it was recorded");
}

Test(files, without_a_build_id_the_time_decides) {
    struct object_identity *identity = build_stripped("-Wl,--build-id=none");
    run_ok("touch -d yesterday app");
    expect_nothing(identity, "has changed since it was recorded");
    expect_only_exports(identity_of("app"));
}

Test(files, a_deleted_binary_gives_no_names) {
    struct object_identity *identity = build_stripped("");
    run_ok("rm app");
    expect_nothing(identity, "is missing");
}

Test(files, a_pipe_in_a_binarys_place_is_not_opened) {
    struct object_identity *identity = build_stripped("");
    run_ok("rm app && mkfifo app");
    expect_nothing(identity, "has changed since it was recorded");
}

Test(files, a_running_process_keeps_its_deleted_binary) {
    compile("app", "blocked.c", "$CC -O2");
    uint64_t address = address_of("app", "poller");
    struct object_identity *identity = identity_of("app");
    struct job job = start_job("./app");
    await_output(&job, "poller");
    run_ok("rm app");
    expect_text(frames_text(symbols_open(identity), address), "");
    identity->is_program = true;
    identity->live_pid = job.pid;
    expect_text(frames_text(symbols_open(identity), address), "poller:0");
}

Test(files, the_vdso_is_named_only_if_it_is_this_kernels) {
    run_ok("range=$(sed -n 's/ .*\\[vdso\\]$//p' /proc/%d/maps); from=$((0x${range%%-*}));"
           "dd if=/proc/%d/mem of=vdso iflag=skip_bytes,count_bytes skip=$from "
           "count=$((0x${range#*-} - from)) || touch denied",
           getpid(), getpid());
    if (access("denied", F_OK) == 0)
        cr_skip_test("a child may not read its parent's memory");
    uint64_t address = address_of("vdso", "__(vdso|kernel)_clock_getres");
    struct object_identity *identity = identity_of("vdso");
    identity->path = "linux-vdso.so.1";
    identity->is_vdso = true;
    expect_contains(frames_text(symbols_open(identity), address), "clock_getres:");
    ((uint8_t *)identity->build_id)[0] ^= 1;
    expect_nothing(identity, "is that of another kernel");
}

/* Answers one request of debuginfod's protocol, for the debug file of `app`. debuginfod itself
   cannot be made to listen on 127.0.0.1 alone. Returns its URL. */
static char *serve_once(const char *debug_file) {
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    char *wanted = formatted("GET /buildid/%s/debuginfo ", build_id_of("app"));
    if (fork() == 0) {
        char request[4096] = "";
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        int client = accept(listener, NULL, NULL), file = open(debug_file, O_RDONLY);
        if (read(client, request, sizeof request - 1) > 0 && strstr(request, wanted)) {
            dprintf(client, "HTTP/1.0 200 OK\r\n\r\n");
            while (sendfile(client, file, NULL, 1 << 20) > 0)
                continue;
        }
        _exit(0);
    }
    close(listener);
    return formatted("http://127.0.0.1:%d", ntohs(address.sin_port));
}

static void use_server_with(const char *debug_file) {
    setenv("DEBUGINFOD_URLS", serve_once(debug_file), true);
    setenv("DEBUGINFOD_CACHE_PATH", formatted("%s/cache", getenv("SCRATCH")), true);
    setenv("no_proxy", "127.0.0.1", true);
}

Test(files, debuginfod_is_asked_when_it_is_named) {
    struct object_identity *identity = build_stripped("-Wl,--build-id");
    expect_only_exports(identity);
    cr_expect_null(dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_NOLOAD));
    use_server_with("app.debug");
    identity->path = "/elsewhere/app";
    expect_everything(identity);
}

Test(files, a_wrong_answer_from_debuginfod_is_not_used) {
    struct object_identity *identity = build_stripped("-Wl,--build-id");
    compile("other", "code.c", "$CC -O1 -g -Wl,--build-id");
    use_server_with("other");
    expect_only_exports(identity);
    run_ok("cmp other cache/*/debuginfo");
}
