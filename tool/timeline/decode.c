/* Decodes the 64-bit words of a recorded event. */
#include "timeline/player.h"

#include "analysis/naming.h"
#include "base/text.h"

#include <string.h>
#include <sys/param.h>

/* The runtime's own delays are played as calls of a function with this number and name. */
enum { RUNTIME_DELAY = PP_FRAME_FUNCTION + 1 };
#define DELAY_NAME "[profplug makes room for the trace]"

static uint32_t high_half(uint64_t word) {
    return (uint32_t)(word >> 32);
}

static struct traced_function *describe_function(const struct player *player,
                                                 const struct function *described) {
    struct traced_function wanted = {.function = described};
    struct traced_function *function = MAP_INTERN(&player->timeline->functions, &wanted, shown);
    if (!function->shown) {
        function->shown = text_for_terminal(function->function->name);
        function->shown_length = strlen(function->shown);
    }
    return function;
}

struct traced_function *traced_function(const struct player *player, struct traced_process *process,
                                        uint32_t number) {
    static const struct function delay = {DELAY_NAME, "", "", .name = DELAY_NAME};
    if (number == RUNTIME_DELAY)
        return describe_function(player, &delay);
    number = number < process->resolver.function_count ? number : 0;
    if (!process->functions[number])
        process->functions[number] =
            describe_function(player, resolve_function(&process->resolver, number)->function);
    return process->functions[number];
}

/* The lock's record describes the last lock at its address, which may be of another class. */
static const char *lock_name(struct traced_process *process, pp_ref ref,
                             const struct pp_lock_use *use) {
    const struct pp_lock *lock = recording_get(process->recording, ref, PP_LOCK);
    struct pp_lock_name name = lock ? lock->name : (struct pp_lock_name){0};
    return use && use->lock_class != name.lock_class
               ? resolve_lock_class(&process->resolver, use->lock_class)->name
               : resolve_lock_name(&process->resolver, &name);
}

/* For a condition's signal, the word holds a node where other events have a pp_lock_use. */
static struct traced_use *use_in(struct traced_process *process, uint64_t word) {
    struct traced_use wanted = {.lock = high_half(word), .use = (pp_ref)word};
    struct traced_use *use = MAP_INTERN(&process->uses, &wanted, name);
    if (use->name)
        return use;
    const struct pp_lock_use *record = recording_get(process->recording, use->use, PP_LOCK_USE);
    use->name = lock_name(process, use->lock, record);
    use->place =
        place_of_lock_use(resolve_path(&process->resolver, record ? record->node : use->use));
    use->mode = record ? MIN(record->mode, PP_CONDITION) : PP_CONDITION;
    use->shown = text_for_terminal(text_format("%s%s in %s", use->name,
                                               use->mode == PP_SHARED ? " for reading" : "",
                                               place_text(&use->place)));
    return use;
}

static const struct traced_use *off_cpu_use(struct traced_process *process, pp_ref ref) {
    const struct pp_wall_time *time = recording_get(process->recording, ref, PP_WALL_TIME);
    struct traced_use wanted = {.use = ref};
    struct traced_use *use = time ? MAP_INTERN(&process->uses, &wanted, name) : NULL;
    if (!use || use->name)
        return use;
    struct activity_at activity =
        resolve_activity(&process->resolver, time->node, time->cause, time->detail);
    use->name = resolve_text(&process->resolver, cause_text(activity.cause, activity.detail));
    use->place = place_of(activity.path);
    use->is_off_cpu = true;
    use->shown =
        text_for_terminal(activity.cause == PP_CAUSE_RUNNABLE
                              ? use->name
                              : text_format("%s in %s", use->name, place_text(&use->place)));
    return use;
}

struct name_memo {
    uint64_t string;
    const char *name;
};

static const char *name_in(struct traced_process *process, uint64_t word) {
    struct name_memo wanted = {.string = high_half(word)};
    struct name_memo *memo = MAP_INTERN(&process->names, &wanted, name);
    if (!memo->name) {
        const char *text = recording_string(process->recording, high_half(word));
        memo->name = resolve_text(&process->resolver, text ? text : "[unknown]");
    }
    return memo->name;
}

/* Copies what follows the event's first two words, and returns its length. */
static uint32_t copy_tail(const struct trace_cursor *cursor, uint32_t most,
                          char text[sizeof(uint64_t) * PP_BLOCK_WORDS]) {
    uint32_t length = MIN(most, (cursor->word_count - 2) * (uint32_t)sizeof(uint64_t));
    memcpy(text, cursor->words + 2, length);
    text[length] = '\0';
    return length;
}

static void play_descriptor(const struct player *player, struct traced_thread *thread,
                            enum event_kind kind) {
    const struct trace_cursor *cursor = &thread->cursor;
    char target[sizeof(uint64_t) * PP_BLOCK_WORDS];
    if (cursor->word_count < 2)
        return;
    uint64_t place = cursor->words[0], level = cursor->words[1];
    bool opens = kind == EVENT_OPEN;
    copy_tail(cursor, UINT32_MAX, target);
    struct event event = event_now(thread, kind);
    event.descriptor.number = (int32_t)place;
    event.descriptor.live = opens ? high_half(level) : (uint32_t)level;
    event.descriptor.path = opens || high_half(place)
                                ? resolve_path(&thread->process->resolver, high_half(place))
                                : NULL;
    event.descriptor.kind = opens ? descriptor_kind_name((uint32_t)level) : "";
    event.descriptor.target = target;
    player->visit(player->context, &event);
}

static void play_own(const struct player *player, struct traced_thread *thread,
                     enum event_kind kind) {
    const struct trace_cursor *cursor = &thread->cursor;
    char bytes[sizeof(uint64_t) * PP_BLOCK_WORDS];
    uint64_t label = cursor->words[0];
    struct event event = event_now(thread, kind);
    event.own.name = high_half(label) > PP_NO_NAME ? name_in(thread->process, label) : NULL;
    event.own.code = (uint32_t)label;
    if (kind == EVENT_VALUES) {
        event.own.count = event.own.whole_count = cursor->word_count - 1;
        event.own.data = cursor->words + 1;
    } else if (cursor->word_count >= 2) {
        event.own.count = copy_tail(cursor, high_half(cursor->words[1]), bytes);
        event.own.whole_count = MAX(event.own.count, (uint32_t)cursor->words[1]);
        event.own.data = bytes;
    } else {
        return;
    }
    player->visit(player->context, &event);
}

static void play_lock_event(const struct player *player, struct traced_thread *thread,
                            enum pp_event kind) {
    struct traced_use *use = use_in(thread->process, thread->cursor.words[0]);
    if (kind == PP_EVENT_ACQUIRE) {
        play_acquire(player, thread, use);
    } else if (kind == PP_EVENT_RELEASE) {
        play_release(player, thread, use);
    } else if (kind == PP_EVENT_WAIT) {
        play_wait(player, thread, use);
    } else if (kind == PP_EVENT_SIGNAL) {
        struct event event = event_now(thread, EVENT_SIGNAL);
        event.use = use;
        player->visit(player->context, &event);
    } else {
        play_wake(player, thread, use, kind == PP_EVENT_TIMEOUT);
    }
}

void play_recorded(const struct player *player, struct traced_thread *thread) {
    enum pp_event kind = thread->cursor.subject;
    thread->event_count += kind != PP_EVENT_STACK && thread->cursor.word_count;
    if (kind >= PP_EVENT_WAIT && kind <= PP_EVENT_SIGNAL) {
        play_lock_event(player, thread, kind);
    } else if (kind >= PP_EVENT_VALUES && kind <= PP_EVENT_TEXT) {
        play_own(player, thread, EVENT_VALUES + (kind - PP_EVENT_VALUES));
    } else if (kind == PP_EVENT_OPEN || kind == PP_EVENT_CLOSE) {
        play_descriptor(player, thread, kind == PP_EVENT_OPEN ? EVENT_OPEN : EVENT_CLOSE);
    } else if (kind == PP_EVENT_REGION_BEGIN || kind == PP_EVENT_REGION_END) {
        const char *name = name_in(thread->process, thread->cursor.words[0]);
        (kind == PP_EVENT_REGION_BEGIN ? play_begin : play_end)(player, thread, name);
    } else if (kind == PP_EVENT_OFF_CPU && thread->cursor.word_count >= 2) {
        const struct traced_use *use =
            off_cpu_use(thread->process, (pp_ref)thread->cursor.words[0]);
        if (use)
            play_off_cpu(
                player, thread, use,
                recording_ns(thread->process->recording, (int64_t)thread->cursor.words[1]));
    } else if (kind == PP_EVENT_STACK) {
        play_stack(player, thread);
    } else if (kind == PP_EVENT_DELAY_BEGIN || kind == PP_EVENT_DELAY_END) {
        (kind == PP_EVENT_DELAY_BEGIN ? play_enter : play_exit)(player, thread, RUNTIME_DELAY);
    } else if (kind == PP_EVENT_RESUMED) {
        struct event event = event_now(thread, EVENT_RESUMED);
        thread->unbroken_since_ns = thread->now_ns;
        player->visit(player->context, &event);
    }
}
