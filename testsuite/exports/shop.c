#include "exports/shop.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MARKER "HOSTILE_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"

_Static_assert(sizeof MARKER == sizeof HOSTILE_BYTES, "one takes the other's place");

static void overwrite_markers(const char *path) {
    int file = open(path, O_RDWR);
    size_t size = lseek(file, 0, SEEK_END), length = strlen(MARKER);
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    cr_assert(start != MAP_FAILED);
    for (char *at = start; (at = memmem(at, start + size - at, MARKER, length));)
        at = mempcpy(at, HOSTILE_BYTES, length);
    munmap(start, size);
    close(file);
}

yajl_val record_shop_with(const char *words) {
    build(MARKER ".exe", "exports/shop.c", "-I$SOURCE/include");
    run_ok("PROFPLUG=%s,quiet,out=shop.prof ./" MARKER ".exe", words);
    overwrite_markers("shop.prof");
    yajl_val report = report_of("shop.prof");
    cr_assert(number_at(report, "counters.PERF_TICKS.total") > 0);
    cr_assert(number_at(report, "counters.LOCK_WAIT.total") > 0);
    return report;
}

yajl_val record_shop(void) {
    return record_shop_with("all");
}

long shop_line(const char *text) {
    return line_in_program("exports/shop.c", text);
}
