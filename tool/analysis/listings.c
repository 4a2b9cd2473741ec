#include "analysis/listings.h"

#include "analysis/naming.h"
#include "base/pool.h"

/* Where a frame's figures go. A million paths share a few frames, so each is looked up once. */
struct destination {
    bool is_known;
    struct line_figures *line, *sum; /* NULL if the frame is not listed */
};

static struct destination destination_of(struct map *listings, const struct frame *frame,
                                         const char *pattern) {
    if ((frame->flags & FRAME_MARK) || (pattern && !function_matches(frame->function, pattern)))
        return (struct destination){.is_known = true};
    struct listing blank = {frame->function, .file = frame->file};
    struct listing *listing = MAP_INTERN(listings, &blank, lines);
    struct line_figures line = {.number = frame->line};
    return (struct destination){true, MAP_INTERN(&listing->lines, &line, own), &listing->sum};
}

/* A recursive path adds to each line once. Frames are visited innermost first, so that once is at
   the frame whose own amount it may be. */
static void add_figures(struct line_figures *figures, const struct path *path, bool is_own,
                        struct amount amount, enum counter_kind kind) {
    if (!figures || figures->last_counted == path)
        return;
    figures->last_counted = path;
    amount_add(&figures->total, amount, kind);
    if (is_own)
        amount_add(&figures->own, amount, kind);
}

static int earliest_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct line_figures *)b)->number,
                        ((const struct line_figures *)a)->number);
}

static int largest_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct listing *)a)->sum.total.value,
                        ((const struct listing *)b)->sum.total.value);
}

struct list listings_of(const struct model *model, const struct counter *counter,
                        const char *pattern) {
    struct destination *destinations = NEW_ARRAY(struct destination, model->frames.entries.count);
    struct map listings = {0};
    LIST_EACH (const struct path, path, &model->paths.entries) {
        struct amount amount = path_amount(path, counter);
        const struct path *last_own = amount.value ? place_for_counter(counter, path).path : NULL;
        bool is_own = true;
        for (const struct path *at = path; amount.value && at->frame; at = at->parent) {
            struct destination *destination = &destinations[at->frame->id];
            if (!destination->is_known)
                *destination = destination_of(&listings, at->frame, pattern);
            add_figures(destination->line, path, is_own, amount, counter->kind);
            add_figures(destination->sum, path, is_own, amount, counter->kind);
            is_own &= at != last_own;
        }
    }
    LIST_EACH (struct listing, listing, &listings.entries)
        list_sort(&listing->lines.entries, earliest_first);
    list_sort(&listings.entries, largest_first);
    return listings.entries;
}
