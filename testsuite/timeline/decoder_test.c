/* The decoder, on recordings changed in memory. */
#include "timeline/traces.h"

#include "base/pool.h"
#include "export/exporter.h"
#include "timeline/slowest.h"

#include <string.h>
#include <sys/stat.h>

struct image {
    unsigned char *bytes;
    size_t size;
    struct list blocks;
};

static struct image recorded_image(const char *source, const char *words, const char *arguments) {
    build_and_record(source, words, arguments);
    run_ok("cp rec/* one.prof");
    struct stat status;
    cr_assert_eq(stat("one.prof", &status), 0);
    struct image image = {(unsigned char *)read_file("one.prof"), (size_t)status.st_size, {0}};
    struct recording recording;
    cr_assert_null(recording_open_buffer(&recording, image.bytes, image.size));
    image.blocks = recording.records[PP_TRACE_BLOCK];
    return image;
}

static struct timeline *timeline_of(struct recording *recording) {
    struct timeline *timeline = timeline_create(NULL);
    cr_assert(timeline_add(timeline, recording));
    timeline_finish(timeline);
    return timeline;
}

struct balance {
    int64_t last_ns, open, faults, longest_ns;
};

static void weigh(void *context, const struct event *event) {
    struct balance *balance = context;
    balance->faults += event->ns < balance->last_ns || event->since_ns > event->ns;
    balance->last_ns = event->ns;
    balance->open += event->kind == EVENT_ENTER || event->kind == EVENT_WAIT;
    balance->open -= event->kind == EVENT_EXIT || event->kind == EVENT_WAKE;
    if (event->ns - event->since_ns > balance->longest_ns)
        balance->longest_ns = event->ns - event->since_ns;
}

static void damage(const struct image *image, unsigned *seed) {
    for (int change = 0; change < 40; change++) {
        unsigned char *block = image->blocks.items[(size_t)rand_r(seed) % image->blocks.count];
        size_t reach = change % 8 ? sizeof(struct pp_trace_block) : 160;
        size_t at = sizeof(struct pp_record) + (size_t)rand_r(seed) % (reach - 8);
        block[at] = (unsigned char)rand_r(seed);
    }
}

Test(decoder, damaged_traces_still_play_in_order_and_nest) {
    struct image image = recorded_image("server.c", "trace:size=64K,lock,fd", "");
    unsigned char *whole = memcpy(pool_alloc(NULL, image.size), image.bytes, image.size);
    struct export_request request = {.out = fopen("/dev/null", "we"), .window.to_ns = INT64_MAX};
    for (unsigned round = 1; round <= 200; round++) {
        unsigned seed = round;
        memcpy(image.bytes, whole, image.size);
        damage(&image, &seed);
        struct recording recording;
        cr_assert_null(recording_open_buffer(&recording, image.bytes, image.size));
        struct timeline *timeline = timeline_of(&recording);
        struct balance balance = {0};
        timeline_play(timeline, INT64_MAX, weigh, &balance);
        cr_assert(!balance.faults && !balance.open, "round %u", round);
        request.timeline = timeline;
        export_chrome(&request);
        slowest_find(timeline, "serve", 3);
        recording_close(&recording);
    }
    fclose(request.out);
}

static uint64_t word_at(enum pp_tag tag, uint64_t subject, pp_ticks ticks) {
    return ticks << PP_TIME_SHIFT | subject << PP_TAG_BITS | tag;
}

Test(decoder, time_crosses_the_end_of_an_events_clock_bits) {
    struct image image = recorded_image("calls.c", "trace,clock:monotonic", "0 0");
    struct pp_trace_block *block = image.blocks.items[0];
    pp_ticks wrap = (block->words[1] | ((UINT64_C(1) << PP_TIME_BITS) - 1)) + 1;
    wrap += UINT64_C(1) << PP_TIME_BITS;
    uint64_t time = 1 << PP_EVENT_BITS | PP_EVENT_TIME;
    /* The second entry was overtaken by a signal handler, which restated the time. */
    const uint64_t words[] = {word_at(PP_TAG_OTHER, time, wrap - 300),
                              wrap - 300,
                              word_at(PP_TAG_ENTER, 1, wrap - 300),
                              word_at(PP_TAG_OTHER, time, wrap + 50),
                              wrap + 50,
                              word_at(PP_TAG_ENTER, 1, wrap - 10),
                              word_at(PP_TAG_EXIT, 1, wrap + 100),
                              word_at(PP_TAG_EXIT, 1, wrap + 200)};
    memcpy(block->words, words, sizeof words);
    block->reserved_words = COUNT_OF(words);
    struct recording recording;
    cr_assert_null(recording_open_buffer(&recording, image.bytes, image.size));
    struct balance balance = {0};
    timeline_play(timeline_of(&recording), INT64_MAX, weigh, &balance);
    expect_number(balance.longest_ns, 500);
}
