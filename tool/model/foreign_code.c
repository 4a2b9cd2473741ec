#include "model/foreign_code.h"

static struct symbols *symbols_of(const struct recording *recording, pp_ref ref,
                                  const char **fault) {
    struct recorded_object object;
    recording_object(recording, ref, &object);
    struct symbols *symbols = symbols_open(&(struct object_identity){
        .path = object.path ? object.path : "",
        .build_id = object.build_id,
        .build_id_size = object.build_id_size,
        .file_size = object.file_size,
        .modified_ns = object.modified_ns,
        .is_program = object.is_program,
        .is_vdso = object.is_vdso,
        .live_pid = recording->live_pid,
    });
    *fault = symbols_fault(symbols);
    return symbols;
}

struct list foreign_frames(const struct recording *recording, pp_ref object, uint64_t offset,
                           const char **fault) {
    return symbols_frames_at(symbols_of(recording, object, fault), offset);
}

struct symbol_variable foreign_variable(const struct recording *recording, pp_ref object,
                                        uint64_t offset, const char **fault) {
    return symbols_variable_at(symbols_of(recording, object, fault), offset);
}
