#include "model/paths.h"

#include "base/pool.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

struct amount path_amount(const struct path *path, const struct counter *counter) {
    for (const struct charge *charge = path->charges; charge; charge = charge->next)
        if (charge->counter == counter)
            return charge->amount;
    return (struct amount){0};
}

bool amount_is_zero(struct amount amount) {
    return !amount.count && !amount.value && !amount.peak;
}

void amount_add(struct amount *sum, struct amount more, enum counter_kind kind) {
    sum->count += more.count;
    sum->value = kind == COUNTER_MAXIMUM ? MAX(sum->value, more.value) : sum->value + more.value;
    sum->peak += more.peak;
}

const struct path *path_next(const struct path *path) {
    if (path->first_child)
        return path->first_child;
    while (path && !path->next_sibling)
        path = path->parent;
    return path ? path->next_sibling : NULL;
}

struct list path_frames(const struct path *path) {
    struct list frames = {NEW_ARRAY(void *, path->depth), path->depth, path->depth, NULL};
    for (; path->frame; path = path->parent)
        frames.items[path->depth - 1] = (void *)path->frame;
    return frames;
}

const struct path *path_in_user_code(const struct path *path) {
    for (const struct path *start = path; start->frame; start = start->parent)
        if (!(start->frame->flags & FRAME_SYSTEM))
            return start;
    return path;
}

static bool is_header(const char *file) {
    const char *extension = strrchr(file, '.');
    return extension && tolower((unsigned char)extension[1]) == 'h';
}

static bool is_named_for_locking(const char *name) {
    static const char *const words[] = {"lock", "mutex", "guard", "condvar", "cond_"};
    const char *end = name + strcspn(name, "<");
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        for (const char *at = name; (at = strcasestr(at, words[i])) && at < end; at++)
            /* Not the end of "block", "clock" or "second_". */
            if (at == name || isupper((unsigned char)*at) || !strchr("bBcCe", at[-1]))
                return true;
    return false;
}

const struct path *path_at_lock_user(const struct path *path) {
    for (const struct path *start = path; start->frame; start = start->parent) {
        const struct frame *frame = start->frame;
        if (!(frame->flags & FRAME_SYSTEM) &&
            !(is_header(frame->file) && is_named_for_locking(frame->function->name)))
            return start;
    }
    return path_in_user_code(path);
}
