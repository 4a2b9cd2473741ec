/* The names of locks and of their classes. */
#include "model/resolve_frames.h"

#include "base/text.h"
#include "model/foreign_code.h"

#include <string.h>

struct class_memo {
    uint64_t ref;
    struct lock_class *lock_class;
    /* A class that is named from its variable has one lock, with these indices. */
    bool has_indices;
    uint32_t indices[PP_LOCK_INDICES];
};

static void name_from_variable(struct resolver *resolver, const struct recorded_lock_class *record,
                               struct lock_class *lock_class, struct class_memo *memo) {
    struct recorded_object object;
    if (!recording_object(resolver->recording, record->object, &object))
        return;
    const char *failure = NULL;
    struct symbol_variable variable =
        foreign_variable(resolver->recording, record->object, record->offset, &failure);
    if (failure)
        resolve_module(resolver, &object)->failure = resolve_text(resolver, failure);
    if (!*variable.name)
        return;
    lock_class->name = resolve_text(resolver, variable.name);
    /* Without a declaration, the module's path serves as the file. The first use would not do,
       since it differs among the locks of one array. */
    lock_class->file = resolve_text(resolver, *variable.file ? variable.file : object.path);
    lock_class->line = variable.line;
    lock_class->is_static = memo->has_indices = true;
    memcpy(memo->indices, variable.indices, sizeof memo->indices);
}

/* Who first used the lock: a library, if the user's line called it directly, and otherwise that
   line's function. */
static const char *first_user_of(const struct lock_class *lock_class) {
    const struct path *whole = lock_class->first_use, *user = path_at_lock_user(whole);
    const char *library = path_library(whole);
    return library && user == path_before_library(whole) ? basename(library)
                                                         : user->frame->function->name;
}

static void name_from_first_use(struct resolver *resolver, struct lock_class *lock_class) {
    const struct frame *first_use = path_at_lock_user(lock_class->first_use)->frame;
    if (!*lock_class->file) {
        lock_class->file = first_use->file;
        lock_class->line = first_use->line;
    }
    if (*lock_class->name)
        return;
    lock_class->is_static = false;
    lock_class->name = resolve_text(
        resolver, text_format("%s in %s",
                              lock_class->is_condition ? lock_kind_name(lock_class->kind) : "lock",
                              first_user_of(lock_class)));
}

static const struct class_memo *memo_of_class(struct resolver *resolver, pp_ref ref) {
    struct class_memo blank = {.ref = recording_get(resolver->recording, ref, PP_LOCK_CLASS) ? ref
                                                                                             : 0};
    struct class_memo *memo = MAP_INTERN(&resolver->lock_classes, &blank, lock_class);
    if (memo->lock_class)
        return memo;
    struct recorded_lock_class record;
    recording_lock_class(resolver->recording, ref, &record);
    uint32_t words = resolver->recording->header.words & ANY_LOCK_WORD;
    struct lock_class wanted = {resolve_text(resolver, record.name),
                                resolve_text(resolver, record.file),
                                record.line,
                                record.kind == PP_LOCK_CONDITION ||
                                    record.kind == PP_LOCK_SEMAPHORE,
                                record.kind == PP_LOCK_SEMAPHORE,
                                record.kind == PP_LOCK_DECLARED,
                                record.kind,
                                .is_static = record.is_static,
                                .has_only_waits = words == PP_WORD_LOCK_CONTENDED,
                                .first_use = resolve_path(resolver, record.first_use)};
    if (!*wanted.name)
        name_from_variable(resolver, &record, &wanted, memo);
    name_from_first_use(resolver, &wanted);
    memo->lock_class = MAP_INTERN(&resolver->model->lock_classes, &wanted, kind);
    memo->lock_class->has_only_waits &= wanted.has_only_waits;
    return memo;
}

struct lock_class *resolve_lock_class(struct resolver *resolver, pp_ref lock_class) {
    return memo_of_class(resolver, lock_class)->lock_class;
}

const char *resolve_lock_name(struct resolver *resolver, const struct pp_lock_name *name) {
    const struct class_memo *memo = memo_of_class(resolver, name->lock_class);
    const struct lock_class *lock_class = memo->lock_class;
    const uint32_t *indices = memo->has_indices ? memo->indices : name->indices;
    char buffer[LONGEST_INDEXED_NAME];
    return lock_class->is_static
               ? resolve_text(resolver, name_with_indices(lock_class->name, indices, buffer))
               : lock_class->name;
}
