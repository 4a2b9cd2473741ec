#include "model/lock_wrappers.h"

#include "model/resolver.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* ---- By what they do ---- */

/* A function that has more lines than this before its lock call is doing more than locking. */
enum { MOST_LINES_BEFORE_LOCK = 12 };

/* Where a lock was taken and where it was released. The holder is the innermost function that ran
   throughout. The frames below it in either path may be wrappers. */
struct hold {
    const struct path *taken, *released;
    uint32_t holder_depth;
    bool is_holder_sure; /* the holder is in both paths */
};

static const struct path *outer_part(const struct path *path, uint32_t depth) {
    while (path->depth > depth)
        path = path->parent;
    return path;
}

/* The holder is the first frame in which the two paths differ. If it ends in a tail call it is
   missing from `released`, but the rule still holds. Returns false if the paths have nothing in
   common. */
static bool find_holder(struct hold *hold) {
    const struct path *a = outer_part(hold->taken, hold->released->depth);
    const struct path *b = outer_part(hold->released, a->depth);
    for (; a->parent != b->parent; b = b->parent)
        a = a->parent;
    hold->holder_depth = a->depth + (a == b);
    hold->is_holder_sure = a != b && a->frame->function == b->frame->function;
    return a->depth > 1 || a->frame->function == b->frame->function;
}

static void note_role(struct model *model, const struct frame *frame, bool wraps) {
    struct function *function = model->functions.entries.items[frame->function->id];
    bool is_other_line = function->lock_role == WRAPS_LOCK && function->lock_line != frame->line;
    bool is_late = function->line && frame->line > function->line + MOST_LINES_BEFORE_LOCK;
    bool does_more = !wraps || is_other_line || is_late || function->lock_role == USES_LOCK;
    function->lock_role = does_more ? USES_LOCK : WRAPS_LOCK;
    function->lock_line = frame->line;
}

static void note_hold(struct model *model, struct hold hold, bool ends_in_wait) {
    const struct path *path = path_in_user_code(hold.taken);
    bool has_wrapper = path->depth > hold.holder_depth;
    for (; path->depth > hold.holder_depth; path = path->parent)
        note_role(model, path->frame, true);
    if (hold.is_holder_sure)
        note_role(model, path->frame, false);
    for (path = hold.released; has_wrapper && !ends_in_wait && path->depth > hold.holder_depth;
         path = path->parent)
        note_role(model, path->frame, true);
}

/* A condition wait releases its mutex and takes it back, but that does not make the waiting
   function a wrapper. So the paths of such waits are set aside first. */
void find_lock_wrappers(struct resolver *resolver) {
    const struct list *uses = &resolver->recording->records[PP_LOCK_USE];
    struct map waits = {.entries.pool = resolver->recording->pool};
    LIST_EACH (const struct pp_lock_use, use, uses)
        if (use->mode == PP_CONDITION)
            set_add(&waits, use->node);
    LIST_EACH (const struct pp_lock_use, use, uses) {
        pp_ref taken = use->node, released = use->released;
        if (!released || set_has(&waits, taken))
            continue;
        struct hold hold = {resolve_path(resolver, taken),
                            .released = resolve_path(resolver, released)};
        if (find_holder(&hold))
            note_hold(resolver->model, hold, set_has(&waits, released));
    }
}

/* ---- By their names ---- */

static bool is_header(const char *file) {
    const char *extension = strrchr(file, '.');
    return extension && tolower((unsigned char)extension[1]) == 'h';
}

static bool mentions_locking(const char *name) {
    static const char *const words[] = {"lock", "mutex", "guard", "condvar", "cond_"};
    const char *end = name + strcspn(name, "<");
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        for (const char *at = name; (at = strcasestr(at, words[i])) && at < end; at++)
            /* Not the end of "block", "clock" or "second_". */
            if (at == name || isupper((unsigned char)*at) || !strchr("bBcCe", at[-1]))
                return true;
    return false;
}

/* Such as Mutex::Lock, ngx_thread_mutex_lock, sqlite3_mutex_enter or MutexLock::~MutexLock. */
static bool has_lock_function_name(const char *name) {
    static const char pattern[] =
        "*@(mutex|mtx|rwlock|spinlock|cond|condvar)?(_|::)"
        "@(?(try|try_|timed|un|rd|wr|read|write)lock|enter|leave|?(timed)wait|signal?(all)|"
        "broadcast)";
    return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool is_lock_wrapper(const struct frame *frame) {
    const struct function *function = frame->function;
    return function->lock_role == WRAPS_LOCK ||
           (mentions_locking(function->name) &&
            (is_header(frame->file) ||
             (function->lock_role != USES_LOCK && has_lock_function_name(function->name))));
}
