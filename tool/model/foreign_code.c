#include "model/foreign_code.h"

#include "base/pool.h"

static struct symbols *symbols_of(const struct recording *recording, pp_ref ref) {
    struct recorded_object object;
    recording_object(recording, ref, &object);
    return symbols_open(&(struct object_identity){
        .path = object.path ? object.path : "",
        .build_id = object.build_id,
        .build_id_size = object.build_id_size,
        .file_size = object.file_size,
        .modified_ns = object.modified_ns,
        .is_program = object.is_program,
        .is_vdso = object.is_vdso,
        .live_pid = recording->live_pid,
    });
}

static struct address_names look_up(const struct recording *recording, struct symbols *symbols,
                                    struct object_address address) {
    if (address.kind == PP_NAMES_OF_CODE)
        return (struct address_names){.frames = symbols_frames_at(symbols, address.offset)};
    struct symbol_variable variable = symbols_variable_at(symbols, address.offset);
    struct address_names names = {.frames.pool = recording->pool};
    struct symbol_frame *frame = pool_alloc(recording->pool, sizeof *frame);
    *frame = (struct symbol_frame){variable.name, variable.file, "", .line = variable.line};
    if (*variable.name)
        list_add(&names.frames, frame);
    memcpy(names.indices, variable.indices, sizeof names.indices);
    return names;
}

enum detail { NO_NAME, NAME_ONLY, WITH_SOURCE };

static enum detail detail_of(const struct address_names *names) {
    const struct symbol_frame *outer = names->frames.count ? names->frames.items[0] : NULL;
    return !outer ? NO_NAME : outer->line || outer->defined_line ? WITH_SOURCE : NAME_ONLY;
}

struct address_names foreign_names(const struct recording *recording, struct object_address address,
                                   const char **failure) {
    struct address_names stored = stored_names_at(recording, address);
    *failure = NULL;
    if (detail_of(&stored) == WITH_SOURCE)
        return stored;
    struct symbols *symbols = symbols_of(recording, address.object);
    struct address_names found = look_up(recording, symbols, address);
    if (stored.is_stored && detail_of(&stored) >= detail_of(&found))
        return stored;
    *failure = symbols_failure(symbols);
    return found;
}

struct list foreign_frames(const struct recording *recording, pp_ref object, uint64_t offset,
                           const char **failure) {
    struct object_address address = {object, PP_NAMES_OF_CODE, offset};
    return foreign_names(recording, address, failure).frames;
}

struct symbol_variable foreign_variable(const struct recording *recording, pp_ref object,
                                        uint64_t offset, const char **failure) {
    struct object_address address = {object, PP_NAMES_OF_VARIABLE, offset};
    struct address_names names = foreign_names(recording, address, failure);
    if (!names.frames.count)
        return (struct symbol_variable){.name = "", .file = ""};
    const struct symbol_frame *frame = names.frames.items[0];
    struct symbol_variable variable = {frame->symbol, frame->file, .line = frame->line};
    memcpy(variable.indices, names.indices, sizeof variable.indices);
    return variable;
}
