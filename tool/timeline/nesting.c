/* Pairs each end with its beginning. */
#include "timeline/player.h"

#include "base/pool.h"

#include <string.h>
#include <sys/param.h>

/* Copying an activity through memory for each call would double the time that playing takes. */
#define HOT static inline __attribute__((always_inline))

/* How far down the stack an end's beginning is looked for. The limit keeps an unmatched end
   cheap. */
enum { DEEPEST_SEARCH = 256 };

static void grow(const struct traced_thread *thread, struct activities *open) {
    open->capacity = MAX(8, 2 * open->capacity);
    struct activity *larger =
        pool_alloc(thread->process->recording->pool, open->capacity * sizeof *larger);
    if (open->count)
        memcpy(larger, open->items, open->count * sizeof *larger);
    open->items = larger;
}

HOT struct activity *add_activity(struct traced_thread *thread, struct activities *open,
                                  struct activity activity) {
    if (open->count == open->capacity)
        grow(thread, open);
    activity.since_ns = thread->now_ns;
    activity.serial = ++thread->serial;
    open->items[open->count] = activity;
    return &open->items[open->count++];
}

HOT void announce(const struct player *player, struct traced_thread *thread, enum event_kind kind,
                  const struct activity *activity, unsigned unseen, bool has_failed) {
    struct event event = event_now(thread, kind);
    event.unseen = unseen | (activity->start_is_unseen ? START_UNSEEN : 0);
    event.since_ns = activity->since_ns;
    event.activity = activity;
    event.use = activity->awaited;
    event.has_failed = has_failed;
    player->visit(player->context, &event);
}

/* One more than the index of the innermost activity that is like `wanted`, or 0 if there is
   none. */
HOT size_t find(const struct activities *open, struct activity wanted) {
    for (size_t count = open->count; count && open->count - count < DEEPEST_SEARCH; count--) {
        const struct activity *activity = &open->items[count - 1];
        if (activity->function == wanted.function && activity->awaited == wanted.awaited &&
            activity->region == wanted.region)
            return count;
    }
    return 0;
}

/* ---- Calls and waits ---- */

HOT void push(const struct player *player, struct traced_thread *thread, struct activity activity) {
    announce(player, thread, activity.function ? EVENT_ENTER : EVENT_WAIT,
             add_activity(thread, &thread->stack, activity), 0, false);
}

HOT void pop(const struct player *player, struct traced_thread *thread, unsigned unseen,
             bool has_failed) {
    const struct activity *top = &thread->stack.items[thread->stack.count - 1];
    announce(player, thread, top->function ? EVENT_EXIT : EVENT_WAKE, top, unseen, has_failed);
    thread->stack.count--;
}

static void cut_stack_to(const struct player *player, struct traced_thread *thread, size_t count) {
    while (thread->stack.count > count)
        pop(player, thread, END_UNSEEN, false);
    if (count < thread->unlisted_at)
        thread->unlisted = 0;
}

void play_enter(const struct player *player, struct traced_thread *thread, uint32_t number) {
    push(player, thread,
         (struct activity){.function = traced_function(player, thread->process, number)});
}

void play_exit(const struct player *player, struct traced_thread *thread, uint32_t number) {
    if (thread->unlisted && thread->stack.count == thread->unlisted_at) {
        thread->unlisted--;
        return;
    }
    struct activity call = {.function = traced_function(player, thread->process, number),
                            .start_is_unseen = true};
    size_t count = find(&thread->stack, call);
    if (!count)
        push(player, thread, call);
    else if (count != thread->stack.count)
        cut_stack_to(player, thread, count);
    pop(player, thread, 0, false);
}

static struct traced_function *listed_function(const struct player *player,
                                               struct traced_thread *thread, size_t index) {
    uint64_t pair = thread->cursor.words[1 + index / 2];
    return traced_function(player, thread->process, (uint32_t)(pair >> index % 2 * 32));
}

static size_t calls_from(const struct activities *stack, size_t first) {
    size_t calls = 0;
    for (size_t i = first; i < stack->count; i++)
        calls += stack->items[i].function != NULL;
    return calls;
}

void play_stack(const struct player *player, struct traced_thread *thread) {
    uint64_t sizes = thread->cursor.words[0];
    size_t listed = MIN((uint32_t)sizes, 2 * ((size_t)thread->cursor.word_count - 1));
    size_t unlisted = MAX(sizes >> 32, listed) - listed;
    const struct activities *stack = &thread->stack;
    size_t kept = 0, matched = 0;
    for (; kept < stack->count; kept++) {
        const struct traced_function *function = stack->items[kept].function;
        if (function && (matched == listed || function != listed_function(player, thread, matched)))
            break;
        matched += function != NULL;
    }
    if (matched == listed && calls_from(stack, kept) + thread->unlisted == unlisted)
        return;
    cut_stack_to(player, thread, kept);
    for (; matched < listed; matched++)
        push(player, thread,
             (struct activity){.function = listed_function(player, thread, matched),
                               .start_is_unseen = true});
    thread->unlisted_at = stack->count;
    thread->unlisted = unlisted;
}

void play_wait(const struct player *player, struct traced_thread *thread,
               const struct traced_use *use) {
    push(player, thread, (struct activity){.awaited = use});
}

void play_wake(const struct player *player, struct traced_thread *thread,
               const struct traced_use *use, bool has_failed) {
    struct activity wait = {.awaited = use, .start_is_unseen = true};
    size_t count = find(&thread->stack, wait);
    if (count)
        cut_stack_to(player, thread, count);
    else
        push(player, thread, wait);
    pop(player, thread, 0, has_failed);
}

/* The start is moved forward, if need be, so that it does not precede the thread's previous
   event. */
void play_off_cpu(const struct player *player, struct traced_thread *thread,
                  const struct traced_use *use, int64_t ns) {
    int64_t since_ns = MAX(thread->now_ns - ns, thread->previous_ns);
    if (since_ns >= thread->now_ns)
        return;
    add_activity(thread, &thread->stack, (struct activity){.awaited = use})->since_ns = since_ns;
    pop(player, thread, 0, false);
}

/* ---- Holds ---- */

static void end_hold(const struct player *player, struct traced_thread *thread,
                     struct traced_use *use, unsigned unseen) {
    struct event event = event_now(thread, EVENT_RELEASE);
    event.unseen = unseen;
    event.use = use;
    event.since_ns = unseen & START_UNSEEN ? thread->unbroken_since_ns : use->held_since_ns;
    event.since_ns = MIN(event.since_ns, event.ns);
    use->levels = 0;
    player->visit(player->context, &event);
}

void play_acquire(const struct player *player, struct traced_thread *thread,
                  struct traced_use *use) {
    const struct activities *stack = &thread->stack;
    const struct traced_use *awaited = stack->count ? stack->items[stack->count - 1].awaited : NULL;
    if (awaited && awaited->lock == use->lock)
        pop(player, thread, 0, false);
    if (use->levels && use->mode == PP_SHARED) {
        use->levels++;
        return;
    }
    if (use->levels) /* another thread unlocked it */
        end_hold(player, thread, use, END_UNSEEN);
    if (use->holder != thread)
        list_add(&thread->holds, use);
    use->holder = thread;
    use->held_since_ns = thread->now_ns;
    use->levels = 1;
    struct event event = event_now(thread, EVENT_ACQUIRE);
    event.use = use;
    player->visit(player->context, &event);
}

void play_release(const struct player *player, struct traced_thread *thread,
                  struct traced_use *use) {
    thread->last_released = use;
    if (use->levels > 1)
        use->levels--;
    else
        end_hold(player, thread, use, use->levels ? 0 : START_UNSEEN);
}

/* ---- Regions ---- */

void play_begin(const struct player *player, struct traced_thread *thread, const char *name) {
    const struct activities *stack = &thread->stack;
    struct activity region = {.region = name,
                              .within = stack->count ? stack->items[stack->count - 1].serial : 0};
    announce(player, thread, EVENT_BEGIN, add_activity(thread, &thread->regions, region), 0, false);
}

void play_end(const struct player *player, struct traced_thread *thread, const char *name) {
    struct activities *regions = &thread->regions;
    struct activity unseen = {
        .region = name, .since_ns = thread->unbroken_since_ns, .start_is_unseen = true};
    size_t count = find(regions, unseen);
    announce(player, thread, EVENT_END, count ? &regions->items[count - 1] : &unseen, 0, false);
    if (count)
        memmove(&regions->items[count - 1], &regions->items[count],
                (regions->count-- - count) * sizeof unseen);
}

void play_break(const struct player *player, struct traced_thread *thread) {
    for (struct activities *regions = &thread->regions; regions->count; regions->count--)
        announce(player, thread, EVENT_END, &regions->items[regions->count - 1], END_UNSEEN, false);
    LIST_EACH (struct traced_use, use, &thread->holds) {
        if (use->holder != thread)
            continue;
        if (use->levels)
            end_hold(player, thread, use, END_UNSEEN);
        use->holder = NULL;
    }
    thread->holds.count = 0;
    cut_stack_to(player, thread, 0);
    thread->last_released = NULL;
    thread->unlisted = 0;
}
