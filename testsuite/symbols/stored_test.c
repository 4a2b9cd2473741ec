/* Names that are stored in a recording, by `profplug names` and by `ctl dump`. */
#include "binaries.h"

#include <fcntl.h>
#include <profplug/format.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD=$BUILD/lib/libprofplug.so.0 "

/* Leaves app.prof, with no names in it and no room for any. */
static void record_locks(void) {
    compile("app", "locks.cc", "$CXX -std=c++17 -O2 -g -Wl,--build-id");
    run_ok(PRELOAD "PROFPLUG=lock,quiet,out=app.prof ./app >labels");
    run_ok("truncate -s $(od -An -tu8 -j%zu -N8 app.prof) app.prof",
           offsetof(struct pp_header, used));
}

static char *all_about(const char *recording) {
    return run_ok("profplug report --all --json %s", recording);
}

Test(stored, a_recording_reads_the_same_without_its_binary) {
    record_locks();
    char *before = all_about("app.prof");
    yajl_val report = parse_json(before);
    char *labels = run_ok("cut -d' ' -f1 labels | sort");
    write_file("names", text_at(report, "locks[*].name"));
    expect_text(run_ok("tr ';' '\\n' <names | sort"), labels);

    run_ok("cp app.prof bare.prof && profplug names app.prof && rm app");
    expect_text(all_about("app.prof"), before);
    char *bare = run_ok("profplug report --all bare.prof 2>&1");
    expect_contains(bare, "is missing");
    expect_contains(bare, "app+0x");
    expect_lacks(bare, "cache_lock");
}

Test(stored, a_second_time_adds_only_what_is_missing) {
    record_locks();
    char *before = all_about("app.prof");
    expect_contains(run_ok("mv app whole && profplug names app.prof"), "/app is missing");
    expect_contains(run_ok("strip whole -o app && profplug names ."), "/app has no symbol there");
    expect_lacks(run_ok("mv whole app && profplug names app.prof"), "no name");
    expect_contains(run_ok("rm app && cp app.prof once && profplug names app.prof"),
                    "the names of 0 places");
    run_ok("cmp once app.prof");
    expect_text(all_about("app.prof"), before);
}

Test(stored, a_file_that_cannot_grow_stays_as_it_was) {
    record_locks();
    struct outcome outcome = run("cp app.prof before; prlimit --fsize=$(($(wc -c <app.prof) + "
                                 "100)) profplug names app.prof");
    expect_number(outcome.status, 2);
    expect_contains(outcome.err, "cannot store names in app.prof: File too large");
    run_ok("cmp before app.prof");
}

Test(stored, a_running_process_is_named_in_its_snapshot_or_after_its_death) {
    compile("app", "blocked.c", "$CC -O2 -g");
    struct job job = start_job(PRELOAD "PROFPLUG=fd,control,out=app.prof ./app");
    await_output(&job, "poller");
    run_ok("until profplug report --all app.prof | grep -q await_events; do sleep 0.01; done");
    struct outcome refusal = run("profplug names app.prof");
    expect_number(refusal.status, 2);
    expect_contains(refusal.err, "is still writing it");

    run_ok("cp app copy && rm app && profplug ctl %d dump snapshot.prof", job.pid);
    signal_job(&job, SIGKILL);
    run_ok("cp copy app && profplug names app.prof && rm app");
    expect_text(text_at(report_of("snapshot.prof"), "descriptor_sites[*].function"),
                "await_events");
    expect_text(text_at(report_of("app.prof"), "descriptor_sites[*].function"), "await_events");
    expect_text(text_at(report_of("app.prof"), "processes[0].state"), "killed");
}

Test(stored, damaged_names_are_read_safely) {
    static const uint32_t values[] = {0, 1, PP_HEADER_SIZE / PP_UNIT, UINT32_MAX};
    record_locks();
    struct stat bare, named;
    cr_assert_eq(stat("app.prof", &bare), 0);
    run_ok("profplug names app.prof && rm app");
    int fd = open("app.prof", O_RDWR);
    cr_assert(fstat(fd, &named) == 0 && named.st_size > bare.st_size);
    char *bytes = mmap(NULL, named.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    uint32_t *words = (uint32_t *)(bytes + bare.st_size);
    cr_assert_eq(words[0], PP_NAMES);
    for (size_t at = 0; at < 2 * PP_UNIT / sizeof *words; at++) {
        uint32_t kept = words[at];
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            words[at] = values[i];
            struct outcome outcome = run("profplug report --all app.prof");
            cr_expect(outcome.status == 0 || occurrences(outcome.err, "damaged"),
                      "word %zu: %d, %s", at, outcome.status, outcome.err);
        }
        words[at] = kept;
    }
}
