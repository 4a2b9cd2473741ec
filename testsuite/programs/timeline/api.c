/* Uses all of profplug.h, as C or as C++. The argument names what to do. */
#include <profplug.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))

static char big[10000];

KEEP static void events(void) {
    struct __attribute__((packed)) {
        uint8_t tag;
        uint32_t size;
    } header = {7, 0x01020304};
    size_t only_recorded = 9;
    char name[8] = "first";
    profplug_event("none");
    profplug_event("two", -1, only_recorded);
    profplug_event("ten", 1, 2, 3, 4, 5, 6, 7, 8, 9, INT64_MAX);
    profplug_event_code(0);
    profplug_event_code(0xffffffff, 5);
    profplug_struct("header", header);
    profplug_struct_code(3, header.tag);
    profplug_bytes("big", big, sizeof big);
    profplug_bytes_code(4, "a\0b", 3);
    profplug_text("query", "select 1");
    profplug_text_code(5, "");
    profplug_event(name, 1);
    memcpy(name, "other", sizeof "other");
    profplug_event(name, 2);
}

KEEP static void hostile(void) {
    static const char text[] = "\"a;b)</script>\n\033[2J\xff";
    PROFPLUG_REGION(text);
    profplug_event(text, 1);
    profplug_text("text", text);
}

KEEP static void begin_elsewhere(void) {
    profplug_begin("crossing");
}

KEEP static int regions(int leaves_early) {
    PROFPLUG_REGION("outer");
    begin_elsewhere();
    {
        PROFPLUG_REGION("inner");
        profplug_end("crossing");
        if (leaves_early)
            return 1;
    }
    return 0;
}

KEEP static void parse(int is_long) {
    if (is_long)
        profplug_count("bytes parsed", 100); /* long */
    else
        profplug_count("bytes parsed", 1); /* short */
}

KEEP static void counters(void) {
    for (int i = 0; i < 5; i++)
        parse(i % 2);
    profplug_count("balance", -3);
}

KEEP static void stopwatches(void) {
    struct profplug_stopwatch first, second, ticks, cpu, whole;
    char text[PROFPLUG_FORMAT_SIZE];
    profplug_stopwatch_init(&first, PROFPLUG_WALL, "first");
    profplug_stopwatch_init(&second, PROFPLUG_WALL, NULL);
    profplug_stopwatch_init(&ticks, PROFPLUG_TICKS, "ticks");
    profplug_stopwatch_init(&cpu, PROFPLUG_CPU, "cpu");
    profplug_stopwatch_init(&whole, PROFPLUG_WALL, "whole");
    profplug_stopwatch_start(&whole);
    profplug_stopwatch_start(&first);
    profplug_stopwatch_start(&ticks);
    profplug_stopwatch_start(&cpu);
    while (profplug_read_clock(PROFPLUG_CPU) < cpu.started + 20000000)
        continue;
    profplug_stopwatch_stop(&cpu);
    profplug_stopwatch_stop(&ticks);
    uint64_t began = first.started, lap = profplug_stopwatch_switch(&first, &second);
    printf("gap %llu\n", (unsigned long long)(second.started - began - lap));
    printf("again %llu\n", (unsigned long long)profplug_stopwatch_stop(&first));
    printf("first %llu\n", (unsigned long long)first.total);
    profplug_stopwatch_stop(&whole);
    second.total = 1000000042;
    ticks.total = 42;
    puts(profplug_stopwatch_format(&second, text, sizeof text));
    puts(profplug_stopwatch_format(&ticks, text, sizeof text));
}

KEEP static void resume_inside(void) {
    printf("resume %d\n", profplug_resume());
    profplug_event("after");
}

KEEP static void pauses(void) {
    profplug_event("before");
    printf("pause %d\n", profplug_pause());
    profplug_event("hidden");
    profplug_count("hidden", 1);
    resume_inside();
    printf("dump %d\n", profplug_dump("slow request.prof", "took 2 s\\"));
    profplug_event("later");
}

KEEP static void control(void) {
    char reply[512];
    double value = -1;
    printf("set %d\n", profplug_set("dump:every", 1000.25));
    printf("get %d", profplug_get("dump:every", &value));
    printf(" %.2f\n", value);
    printf("unknown %d\n", profplug_get("no such thing", &value));
    printf("status %d %s\n", profplug_status(reply, sizeof reply), reply);
    printf("bad %d %s\n", profplug_command("fly", reply, sizeof reply), reply);
    printf("stats %d\n", profplug_stats(reply, sizeof reply));
    profplug_count("forgotten", 1);
    printf("others %d", profplug_reset() | profplug_flush() | profplug_release());
    printf(" %d", profplug_stop());
    printf(" %d", profplug_start("fd, lock"));
    printf(" %d\n", profplug_snapshot("now"));
}

int main(int argc, char **argv) {
    const char *task = argc > 1 ? argv[1] : "";
    errno = EDOM;
    if (strcmp(task, "events") == 0)
        events();
    if (strcmp(task, "hostile") == 0)
        hostile();
    if (strcmp(task, "regions") == 0)
        regions(argc > 1);
    if (strcmp(task, "counters") == 0)
        counters();
    if (errno != EDOM)
        return 1;
    if (strcmp(task, "stopwatches") == 0)
        stopwatches();
    if (strcmp(task, "pauses") == 0)
        pauses();
    if (strcmp(task, "control") == 0)
        control();
    return 0;
}
