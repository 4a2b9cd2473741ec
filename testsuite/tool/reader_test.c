/* The reader's walk over a streamed trace. */
#include "made_recording.h"
#include "reading.h"

#include "reader/recording.h"

#include <sys/mman.h>
#include <unistd.h>

enum { BLOCKS = 1000 };

static struct pp_trace_block *add_blocks(struct made *made, uint64_t claimed_followers) {
    struct pp_trace_block *first = MADE_RECORD(made, PP_TRACE_BLOCK, pp_trace_block);
    for (int i = 1; i < BLOCKS; i++)
        MADE_RECORD(made, PP_TRACE_BLOCK, pp_trace_block);
    first->followers = claimed_followers;
    return first;
}

static struct recording opened(const struct made *made) {
    struct recording recording;
    cr_assert_null(recording_open_buffer(&recording, made->header, made->header->used));
    return recording;
}

Test(reader, lists_a_run_of_blocks_without_reading_them) {
    struct made made = made_start(SECOND);
    struct pp_trace_block *first = add_blocks(&made, BLOCKS - 1);
    char *forbidden = (char *)(first + 2) - (uintptr_t)(first + 2) % (uintptr_t)getpagesize();
    cr_assert(mprotect(forbidden, (BLOCKS - 4) * sizeof *first, PROT_NONE) == 0);

    struct list blocks = opened(&made).records[PP_TRACE_BLOCK];
    expect_number(blocks.count, BLOCKS);
    LIST_EACH (const struct pp_trace_block, block, &blocks)
        cr_assert(block == first + block_at);
}

/* As in a copy of a file that was growing. */
Test(reader, a_run_may_claim_too_few_followers_or_too_many) {
    static const uint64_t claims[] = {0, BLOCKS / 2, BLOCKS, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        struct made made = made_start(SECOND);
        add_blocks(&made, claims[i]);
        made_record(&made, PP_NODE, sizeof(struct pp_node));
        struct recording recording = opened(&made);
        expect_number(recording.records[PP_TRACE_BLOCK].count, BLOCKS);
        expect_number(recording.records[PP_NODE].count, 1);
    }
}
