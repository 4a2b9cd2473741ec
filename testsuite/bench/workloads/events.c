/* Usage: events COUNT. Prints the best nanoseconds for an event with two values, written through
   profplug.h or, with WITH_LITL defined, through LiTL. Neither writes to disk meanwhile. */
#include "best_time.h"

#include <err.h>
#include <stdlib.h>

enum { CODE = 0x101 };

#ifdef WITH_LITL
#include <litl_write.h>

static litl_write_trace_t *trace;

static void run_round(long count) {
    for (long i = 0; i < count; i++)
        litl_write_probe_reg_2(trace, CODE, i, count);
}

/* LiTL stops at the end of its buffer, so it gets room for all seven rounds. */
static void prepare(long count) {
    trace = litl_write_init_trace((uint32_t)count * 8 * 40);
    litl_write_set_filename(trace, "litl.trace");
    litl_write_buffer_flush_off(trace);
}
#else
#include <profplug.h>

static void run_round(long count) {
    for (long i = 0; i < count; i++)
        profplug_event_code(CODE, i, count);
}

static void prepare(long count) {
    (void)count;
    if (profplug_status(NULL, 0) != 0)
        errx(1, "the events would not be recorded");
}
#endif

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    long count = strtol(argv[1], NULL, 10);
    prepare(count);
    print_best_time(run_round, count);
    return 0;
}
