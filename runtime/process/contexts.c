/* The shadow stack across swapcontext: the C half of the wrapper in swapcontext_*.S. */
#include "base/text.h"
#include "code/wrappers.h"
#include "probes/frames.h"

enum { MOST_FRAMES_ON_STACK = 64 };

pp_real_function **const pp_real_swapcontext = &pp_real[PP_CALL_swapcontext];

/* Each context's frames wait on its own stack. One that starts afresh starts a new path. */
struct saved_frames {
    struct pp_frame *frames;
    const struct pp_seat *seat;
    uint32_t depth;
    int32_t pid;
    struct pp_frame nearby[];
};

static size_t size_for(uint32_t depth) {
    return sizeof(struct saved_frames) +
           (depth > MOST_FRAMES_ON_STACK ? 0 : depth) * sizeof(struct pp_frame);
}

static uint64_t seal_of(const struct saved_frames *saved) {
    uint64_t seal = 0;
    for (size_t i = 0; i < size_for(saved->depth) / sizeof seal; i++)
        seal = ((seal << 31 | seal >> 33) + ((const uint64_t *)saved)[i] + 1) * 0x9e3779b97f4a7c15;
    return seal;
}

/* The three parts of __wrap_swapcontext. The first says how much of the stack the second needs. */
size_t pp_room_for_frames(void) {
    return size_for(pp.tracked && pp_thread_records() ? pp_depth() : 0);
}

/* Returns a seal, by which to tell whether SAVED is still whole when the context resumes. */
uint64_t pp_set_frames_aside(struct saved_frames *saved) {
    *saved = (struct saved_frames){0};
    if (pp.tracked && pp_local.seat) {
        uint32_t depth = pp_depth();
        struct pp_frame *frames =
            depth > MOST_FRAMES_ON_STACK ? pp_map_pages(depth * sizeof *frames) : saved->nearby;
        *saved = (struct saved_frames){frames, pp_local.seat, frames ? depth : 0, pp.header->pid};
        pp_copy(frames, pp_frames(), saved->depth * sizeof *frames);
        pp_replace_frames(NULL, 0, false);
    }
    return seal_of(saved);
}

/* Out of line: the thread may have changed, and with it the address of pp_local. */
__attribute__((noipa)) void pp_put_frames_back(struct saved_frames *saved, size_t room,
                                               uint64_t seal) {
    bool is_whole = size_for(saved->depth) <= room && seal_of(saved) == seal;
    uint32_t depth = is_whole ? saved->depth : 0;
    if (pp.tracked && pp_thread_records())
        pp_replace_frames(saved->frames, depth,
                          saved->seat == pp_local.seat && saved->pid == pp.header->pid);
    if (depth > MOST_FRAMES_ON_STACK) {
        pp_unmap_pages(saved->frames, depth * sizeof *saved->frames);
        saved->depth = 0; /* a context can be resumed twice */
    }
}
