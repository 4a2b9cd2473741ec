/* How much of a recording the kernel has to write to disk again, by its own count. */
#include "support/support.h"

#include <stdlib.h>
#include <unistd.h>

static int64_t pages_dirtied_by(const struct job *job) {
    const char *bytes = run_ok("sed -n 's/^write_bytes: //p' /proc/%d/io || echo 0", job->pid);
    return strtoll(bytes, NULL, 10) / getpagesize();
}

/* Returns how many pages the program dirties when it takes COUNT locks after a flush. */
static int64_t pages_dirtied_for(const struct job *job, int count) {
    run_ok("sync run.prof");
    int64_t before = pages_dirtied_by(job);
    if (count) {
        send_input(job, formatted("%d\n", count));
        await_output(job, formatted("took %d\n", count));
    }
    usleep(count ? 0 : 1200000);
    return pages_dirtied_by(job) - before;
}

Test(disk, a_process_dirties_only_what_it_touches) {
    enum { THREADS_OWN_PAGES = 20 };
    build("locks", "files/scattered_locks.c", "");
    struct job job = start_job("PROFPLUG=on,mem,control,quiet,out=run.prof ./locks");
    send_input(&job, "100000\n");
    await_output(&job, "took 100000\n");
    if (!pages_dirtied_by(&job))
        cr_skip_test("this file system has no disk, or the kernel keeps no count");
    expect_between(pages_dirtied_for(&job, 40), 1, 2 * 40 + THREADS_OWN_PAGES);
    expect_number(pages_dirtied_for(&job, 0), 0);
}
