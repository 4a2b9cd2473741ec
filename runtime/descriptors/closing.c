#include "descriptors/closing.h"

#include "descriptors/notes.h"
#include "paths/problems.h"

enum { SWEEP_LENGTH = 3, LONGEST_SWEEP_STEP = 8 };

/* The thread's latest run of closes, from one line, of rising numbers. A long one is a blind sweep,
   so the double closes that it seemed to begin with are withdrawn. So is a run that comes down,
   one by one, from a number that was never open. */
static __thread struct sweep {
    const struct pp_node *closer;
    uint32_t recording;
    int fd;
    unsigned length;
    bool may_descend;
    struct pp_problem *suspected[SWEEP_LENGTH - 1];
} sweep;

static void follow_sweep(int fd, const struct pp_node *closer, bool was_never_open) {
    bool rises = fd > sweep.fd && fd - sweep.fd <= LONGEST_SWEEP_STEP;
    bool descends = sweep.may_descend && fd == sweep.fd - 1;
    if (closer != sweep.closer || !(rises || descends) || sweep.recording != pp.identity)
        sweep = (struct sweep){.closer = closer, .recording = pp.identity};
    sweep.may_descend = was_never_open || (sweep.length && descends);
    sweep.fd = fd;
    if (++sweep.length != SWEEP_LENGTH)
        return;
    for (size_t i = 0; i < SWEEP_LENGTH - 1; i++)
        if (sweep.suspected[i])
            pp_shared_add(&sweep.suspected[i]->count, -1);
}

struct pp_close pp_begin_close(int fd, const struct pp_node *closer) {
    struct pp_close close = {fd, closer, pp_find_descriptor(fd), PP_FD_UNUSED, 0, 0};
    if (close.descriptor) {
        close.state = close.descriptor->state;
        close.opened = close.descriptor->opened;
        close.closed = close.descriptor->closed;
    }
    if (pp_is_open(close.descriptor))
        pp_end_descriptor(close.descriptor, closer);
    return close;
}

void pp_end_close(const struct pp_close *close, bool was_not_open) {
    if (close->fd < 0)
        return;
    follow_sweep(close->fd, close->closer, was_not_open && close->state == PP_FD_UNUSED);
    if (!was_not_open || close->state != PP_FD_CLOSED || sweep.length >= SWEEP_LENGTH ||
        !(pp.counting & PP_WORD_FD))
        return;
    const struct pp_descriptor_note *note = pp_note_on(close->fd);
    struct pp_step steps[] = {
        {.node = close->opened},
        {.node = close->closed},
        {.node = pp_ref_of(close->closer)},
        {.node = note->earlier_opened},
        {.node = note->earlier_closed},
    };
    sweep.suspected[sweep.length - 1] =
        pp_report_problem(PP_DOUBLE_CLOSE, close->fd, steps, sizeof steps / sizeof *steps);
}

void pp_close_range(unsigned first, unsigned last, const struct pp_node *closer) {
    for (struct pp_descriptor *at = NULL;
         (at = pp_next_descriptor(at)) && (unsigned)at->number <= last;)
        if ((unsigned)at->number >= first && pp_is_open(at))
            pp_end_descriptor(at, closer);
}
