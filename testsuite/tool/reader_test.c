/* The reader's walk over a streamed trace. */
#include "made_recording.h"
#include "reading.h"

#include "reader/recording.h"

#include <sys/mman.h>
#include <unistd.h>

enum { BLOCKS = 1000 };

static struct pp_trace_block *add_block(struct made *made, pp_ref thread, uint64_t sequence) {
    struct pp_trace_block *block = MADE_RECORD(made, PP_TRACE_BLOCK, pp_trace_block);
    made->header->trace_mode = PP_TRACE_STREAM;
    block->thread = thread;
    block->sequence = sequence;
    return block;
}

static struct recording opened(const struct made *made) {
    struct recording recording;
    cr_assert_null(recording_open_buffer(&recording, made->header, made->header->used));
    return recording;
}

Test(reader, lists_a_threads_blocks_without_reading_them_all) {
    struct made made = made_start(SECOND);
    struct pp_trace_block *first = add_block(&made, made.thread, 1);
    for (uint64_t sequence = 2; sequence <= BLOCKS; sequence++)
        add_block(&made, made.thread, sequence);
    char *forbidden = (char *)(first + 300) - (uintptr_t)(first + 300) % (uintptr_t)getpagesize();
    cr_assert(mprotect(forbidden, 200 * sizeof *first, PROT_NONE) == 0);

    struct list blocks = opened(&made).records[PP_TRACE_BLOCK];
    expect_number(blocks.count, BLOCKS);
    LIST_EACH (const struct pp_trace_block, block, &blocks)
        cr_assert(block == first + block_at);
}

/* Each node is as long as a block, so that every guess at a later block lands on a record. */
Test(reader, misses_no_record_among_the_blocks) {
    struct made made = made_start(SECOND);
    uint64_t sequences[2] = {0}, nodes = 0;
    unsigned seed = 1;
    for (int i = 0, thread = 0; i < BLOCKS; i++) {
        thread ^= rand_r(&seed) % 8 == 0;
        add_block(&made, (pp_ref)thread, ++sequences[thread]);
        if (rand_r(&seed) % 16 == 0) {
            made_record(&made, PP_NODE, sizeof(struct pp_trace_block));
            nodes++;
        }
    }
    struct recording recording = opened(&made);
    expect_number(recording.records[PP_TRACE_BLOCK].count, BLOCKS);
    expect_number(recording.records[PP_NODE].count, nodes);
}
