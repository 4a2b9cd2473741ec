#include "reader/stored_names.h"

#include "base/pool.h"

struct entry {
    struct object_address address;
    const struct pp_names *record;
};

void index_stored_names(struct recording *recording) {
    recording->names.entries.pool = recording->pool;
    LIST_EACH (const struct pp_names, record, &recording->records[PP_NAMES]) {
        struct entry wanted = {.address = {record->object, record->kind, record->offset}};
        ((struct entry *)MAP_INTERN(&recording->names, &wanted, record))->record = record;
    }
}

static const char *text_of(const struct recording *recording, pp_ref string) {
    const char *text = recording_string(recording, string);
    return text ? text : "";
}

struct address_names stored_names_at(const struct recording *recording,
                                     struct object_address address) {
    const struct entry *entry = map_find(&recording->names, &address, sizeof address);
    if (!entry)
        return (struct address_names){0};
    const struct pp_names *record = entry->record;
    struct address_names names = {.frames.pool = recording->pool, .is_stored = true};
    memcpy(names.indices, record->indices, sizeof names.indices);
    size_t count = RECORD_ITEMS(record, names, record->count);
    for (const struct pp_stored_name *name = record->names; name < record->names + count; name++) {
        struct symbol_frame *frame = pool_alloc(recording->pool, sizeof *frame);
        *frame = (struct symbol_frame){
            .symbol = text_of(recording, name->name),
            .file = text_of(recording, name->file),
            .defined_file = text_of(recording, name->defined_file),
            .line = name->line,
            .defined_line = name->defined_line,
            .in_system_header = name->flags & PP_NAME_IN_SYSTEM_HEADER,
            .is_part = name->flags & PP_NAME_IS_PART,
        };
        list_add(&names.frames, frame);
    }
    return names;
}
