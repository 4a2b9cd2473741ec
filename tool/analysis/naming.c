#include "analysis/naming.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { NAME_COLUMNS = 48 };

const char *location_text(const char *file, uint64_t line) {
    const char *name = basename(file);
    return *name && line ? text_format("%s:%" PRIu64, name, line) : name;
}

static const char *without(const char *name, const char *part) {
    for (const char *at; (at = strstr(name, part));)
        name = text_format("%.*s%s", (int)(at - name), name, at + strlen(part));
    return name;
}

static const char *without_template_arguments(const char *name) {
    char *kept = text_copy(name, SIZE_MAX), *end = kept;
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        depth -= *at == '>' && depth;
        if (!depth)
            *end++ = *at;
        depth += *at == '<';
    }
    *end = '\0';
    return depth ? name : kept; /* the < was an operator's */
}

/* Removes the outermost "scope::", or returns NULL if that is not a plain identifier. Other words
   may come first, as in "lock in db::Table::get". */
static const char *without_outer_scope(const char *name) {
    const char *end = strstr(name, "::"), *start = end;
    while (start && start > name && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    if (start == end || (start > name && start[-1] != ' '))
        return NULL;
    return text_format("%.*s%s", (int)(start - name), name, end + strlen("::"));
}

const char *short_name(const char *name, size_t columns) {
    name = without(without(name, "(anonymous namespace)::"), "[abi:cxx11]");
    if (strlen(name) > columns)
        name = without_template_arguments(name);
    for (const char *shorter; strlen(name) > columns && (shorter = without_outer_scope(name));)
        name = shorter;
    return text_fit(name, columns);
}

const char *library_text(const char *library) {
    const char *name = basename(library), *version = strstr(name, ".so.");
    return version ? text_copy(name, (size_t)(version - name) + strlen(".so")) : name;
}

/* If the place is a single call into libc, the function's name, such as "write", says more than
   "libc.so". */
static const char *via_text(const struct place *place) {
    const struct path *call = place->stack;
    bool is_one_call = call && (place->line || (place->path->frame->flags & FRAME_UNNAMED));
    if (!is_one_call || call == place->path || !text_matches(place->library, "*/libc.so*"))
        return library_text(place->library);
    while (call->parent != place->path && call->parent->frame &&
           call->parent->frame->module == call->frame->module)
        call = call->parent;
    return call->frame->flags & FRAME_UNNAMED
               ? library_text(place->library)
               : short_name(call->frame->function->name, NAME_COLUMNS);
}

/* `new` is the program's own call, as malloc is, although it lies in a library. */
static bool is_plain_new(const struct place *place) {
    const struct path *call = place->stack;
    return call && text_matches(call->frame->function->name, "operator new*") &&
           call->parent == path_before_library(call);
}

const char *place_text(const struct place *place) {
    const char *text = short_name(place->function->name, NAME_COLUMNS);
    if (*place->file)
        text = text_format("%s  %s", text, location_text(place->file, place->line));
    return place->library && !is_plain_new(place) ? text_format("%s  via %s", text, via_text(place))
                                                  : text;
}

static const char *caller_text(const struct path *path) {
    const struct frame *frame = path->frame;
    const char *text = short_name(frame->function->name, NAME_COLUMNS);
    if (frame->flags & FRAME_CALL_SITE)
        text = text_format("%s %s", text, location_text(frame->file, frame->line));
    return text_for_terminal(path->flags & PP_NODE_RECURSIVE ? text_format("%s (recursive)", text)
                                                             : text);
}

/* Among the callers of the user's code, system headers and a library's unnamed frames are only
   clutter. */
static bool is_worth_showing(const struct path *caller, const struct path *callee) {
    uint32_t flags = caller->frame->flags, own = callee->frame->flags;
    bool is_in_library = (own & FRAME_FOREIGN) && !(own & FRAME_IN_PROGRAM);
    return !(flags & FRAME_SYSTEM) &&
           (!(flags & FRAME_UNNAMED) || (flags & FRAME_IN_PROGRAM) || is_in_library);
}

/* Appends to `parts` as many callers as fit in `columns`, then "…" if there are more, and joins
   them all. If the caller `distinguishing` did not fit, it is added after the "…" anyway. */
static const char *join_callers(struct list *parts, const struct path *path, size_t columns,
                                const struct path *distinguishing, bool is_example) {
    enum { MOST_CALLERS = 200 };
    size_t arrow = text_width(" ← "), width = parts->count ? text_width(parts->items[0]) : 0;
    const struct path *callee = path;
    for (path = path->parent; path->frame; path = path->parent) {
        if (!is_worth_showing(path, callee) && path != distinguishing)
            continue;
        const char *start = is_example ? "e.g. " : "";
        const char *caller = text_format("%s%s", start, caller_text(path));
        size_t before = width + (parts->count ? arrow : 0);
        is_example = false;
        size_t mark = path->depth > 1 ? arrow + 1 : 0;
        bool must_add_distinguishing = distinguishing && distinguishing->depth < path->depth;
        mark += must_add_distinguishing ? arrow + text_width(caller_text(distinguishing)) : 0;
        /* The first caller's line alone is better than no caller. */
        if (parts->count == 1 && path != distinguishing &&
            before + text_width(caller) + mark > columns &&
            (path->frame->flags & FRAME_CALL_SITE) && *path->frame->file)
            caller = text_for_terminal(
                text_format("%s%s", start, location_text(path->frame->file, path->frame->line)));
        size_t wider = before + text_width(caller);
        if (parts->count && path != distinguishing &&
            (wider + mark > columns || parts->count > MOST_CALLERS)) {
            if (width + arrow + 1 <= columns || must_add_distinguishing)
                list_add(parts, "…");
            if (must_add_distinguishing)
                list_add(parts, caller_text(distinguishing));
            break;
        }
        list_add(parts, caller);
        width = wider;
    }
    return text_join(parts, " ← ");
}

const char *callers_text(const struct place *place, size_t columns) {
    const char *text =
        join_callers(&(struct list){0}, place->path, columns, place->distinguishing_caller, false);
    return *text ? text : "no caller";
}

const char *place_text_with_callers(const struct place *place, size_t columns) {
    struct list parts = {0};
    list_add(&parts, text_for_terminal(place_text(place)));
    return join_callers(&parts, place->path, columns, place->distinguishing_caller,
                        place->path_value > 0 && 2 * place->path_value < place->value);
}

const char *thread_title(const struct thread *thread) {
    return *thread->name ? text_format("thread %d (%s)", thread->tid, thread->name)
                         : text_format("thread %d", thread->tid);
}

const char *lock_class_title(const struct lock_class *lock_class) {
    const char *name = short_name(lock_class->name, 40);
    return lock_class->lock_count > 1
               ? text_format("%s (%s)", name, format_count(lock_class->lock_count))
               : name;
}

const char *lock_claim_text(const struct lock_claim *claim) {
    if (claim->kind != PP_LOCK_RWLOCK)
        return claim->name;
    return text_format("%s (%s)", claim->name, claim->mode == PP_SHARED ? "read" : "write");
}

/* A killed process ran for an unknown time after its last recorded event, so an age is only a lower
   bound. */
static const char *age_text(const struct thread *thread, int64_t age_ns) {
    bool was_killed = thread->process->state == PROCESS_KILLED;
    if (age_ns < (was_killed ? 10 * NS_PER_MS : 1))
        return "";
    return text_format(" (%s%s)", was_killed ? "at least " : "", format_duration(age_ns));
}

const char *claim_age_text(const struct thread *thread, const struct lock_claim *claim) {
    return age_text(thread, claim_age_ns(thread, claim));
}

const char *wait_age_text(const struct thread *thread) {
    return age_text(thread, wait_age_ns(thread));
}

const char *wait_text(const struct thread *thread) {
    const struct wait *wait = thread->wait;
    if (wait->name)
        return text_format("waits for %s", wait->name);
    if (!thread->awaited)
        return text_format("is blocked in %s", cause_text(wait->cause, wait->detail));
    if (thread->awaited->mode != PP_CONDITION)
        return text_format("waits for %s", lock_claim_text(thread->awaited));
    const char *kind = lock_kind_name(thread->awaited->kind), *name = thread->awaited->name;
    bool is_nameless = text_matches(name, text_format("%s in *", kind));
    return text_format("waits on %s %s", is_nameless ? "a" : kind, name);
}

const char *start_text(const struct function *start, const struct frame *origin) {
    const char *name = start ? short_name(start->name, NAME_COLUMNS) : "an unknown routine";
    if (!origin)
        return name;
    const char *line = location_text(origin->file, origin->line);
    const char *made = text_format("std::thread made %s %s", *line ? "at" : "in",
                                   *line ? line : short_name(origin->function->name, NAME_COLUMNS));
    bool was_never_seen = text_matches(name, "lib*c++.so*+0x*");
    return was_never_seen ? made : text_format("%s (%s)", name, made);
}

bool name_matches(const char *name, const char *pattern) {
    for (const char *scope; !text_matches(name, pattern); name = scope + strlen("::"))
        if (!(scope = strstr(name, "::")))
            return false;
    return true;
}

bool function_matches(const struct function *function, const char *pattern) {
    return name_matches(function->name, pattern) || strcmp(function->symbol, pattern) == 0;
}
