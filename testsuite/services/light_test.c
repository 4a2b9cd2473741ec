/* The words that can stay on in production. */
#include "support/support.h"

#include <signal.h>

static void build_light(void) {
    build("light", "services/light.c", "-rdynamic");
}

TestSuite(light, .init = build_light);

Test(light, a_deadlock_names_holds_that_began_with_no_wait) {
    struct job job = start_job("PROFPLUG=lock:contended,out=out.prof ./light deadlock");
    run_ok("until profplug stacks out.prof 2>&1 | grep -q deadlock; do sleep 0.05; done");
    signal_job(&job, SIGKILL);
    yajl_val report = report_of("out.prof");
    expect_text(text_at(report, "problems[*].kind"), "deadlock");
    const char *steps = text_at(report, "problems[0].steps[*].what");
    expect_contains(steps, "holds accounts_lock");
    expect_contains(steps, "holds audit_lock");
}

/* About 4,000 samples fall in each function, so 10% is six standard deviations. */
Test(light, sampled_bytes_have_no_bias_by_size) {
    static const char *const globs[] = {"*;tiny_blocks", "*;blocks_like_the_period",
                                        "*;huge_blocks", "*;kept_blocks"};
    enum { LEAST = (64 << 20) / 10 * 9, MOST = (64 << 20) / 10 * 11 };
    record_ok("mem:sample=16K", "./light allocate");
    char *total = folded("rec", "MEM_TOTAL"), *live = folded("rec", "MEM_LIVE");
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        expect_between(folded_total(total, globs[i]), LEAST, MOST);
    expect_between(folded_total(live, "*;kept_blocks"), LEAST, MOST);
    expect_number(folded_total(live, "*"), folded_total(live, "*;kept_blocks"));
    expect_contains(run_ok("profplug report rec"), "estimate");
}
