#include "symbols/symbols.h"

#include "base/map.h"
#include "base/text.h"
#include "symbols/files.h"
#include "symbols/frames.h"
#include "symbols/permanent_pool.h"
#include "symbols/variables.h"

#include <inttypes.h>

struct symbols {
    struct elf_file binary, debug_file;
    const char *failure;
    pid_t tried_pid;
    struct symbol_table table;
    struct units *units;          /* NULL until the first question */
    struct map frames, variables; /* the answers so far */
};

static struct symbols *symbols_of(const struct object_identity *identity) {
    static struct map keys, files;
    keys.entries.pool = files.entries.pool = permanent_pool();
    const char *key = text_format("%s\n", identity->path);
    for (size_t i = 0; i < identity->build_id_size; i++)
        key = text_format("%s%02x", key, identity->build_id[i]);
    if (!identity->build_id_size)
        key =
            text_format("%s%" PRIu64 " %" PRId64, key, identity->file_size, identity->modified_ns);
    struct file {
        const char *key;
        struct symbols symbols;
    } wanted = {.key = map_intern_text(&keys, key)};
    struct file *file = MAP_INTERN(&files, &wanted, symbols);
    return &file->symbols;
}

static bool is_found(const struct symbols *symbols) {
    return symbols->binary.elf || symbols->debug_file.elf;
}

struct symbols *symbols_open(const struct object_identity *identity) {
    struct symbols *symbols = symbols_of(identity);
    bool has_new_way = identity->live_pid && identity->live_pid != symbols->tried_pid;
    if (is_found(symbols) || (symbols->failure && !has_new_way))
        return symbols;
    symbols->tried_pid = identity->live_pid;
    symbols->binary = find_binary(identity, &symbols->failure);
    symbols->debug_file = find_debug_file(identity, symbols->binary);
    return symbols;
}

const char *symbols_failure(const struct symbols *symbols) {
    return is_found(symbols) ? NULL : symbols->failure;
}

static bool load(struct symbols *symbols) {
    if (symbols->units || !is_found(symbols))
        return is_found(symbols);
    symbol_table_add(&symbols->table, symbols->binary.elf);
    if (symbols->debug_file.elf != symbols->binary.elf)
        symbol_table_add(&symbols->table, symbols->debug_file.elf);
    symbols->units = units_read(open_dwarf(symbols->debug_file));
    symbols->frames.entries.pool = symbols->variables.entries.pool = permanent_pool();
    return true;
}

/* The symbol table names the outer function, since DWARF often has only its internal name. */
static struct list find_frames(struct symbols *symbols, uint64_t address) {
    struct list frames = dwarf_frames_at(symbols->units, address);
    struct symbol_frame *outer = frames.items[0];
    const struct elf_symbol *symbol = symbol_at(&symbols->table.functions, address, outer->symbol);
    if (symbol) {
        outer->symbol = text_format(symbol->is_stub ? "%s@plt" : "%s", plain_symbol(symbol->name));
        outer->is_part = strstr(symbol->name, ".part.") != NULL;
    }
    return *outer->symbol ? frames : (struct list){0};
}

struct list symbols_frames_at(struct symbols *symbols, uint64_t address) {
    struct answer {
        uint64_t address;
        struct list frames;
    } wanted = {.address = address};
    if (!load(symbols))
        return wanted.frames;
    struct answer *answer = MAP_INTERN(&symbols->frames, &wanted, frames);
    if (answer->frames.pool)
        return answer->frames;
    answer->frames.pool = permanent_pool();
    void *mark = pool_mark();
    struct list frames = find_frames(symbols, address);
    LIST_EACH (struct symbol_frame, frame, &frames) {
        frame->symbol = permanent_text(frame->symbol);
        list_add(&answer->frames, memcpy(NEW_PERMANENT(struct symbol_frame), frame, sizeof *frame));
    }
    pool_rewind(mark);
    return answer->frames;
}

static struct symbol_variable find_variable(struct symbols *symbols, uint64_t address) {
    struct symbol_variable found = {.name = "", .file = ""};
    const struct elf_symbol *symbol = symbol_at(&symbols->table.variables, address, "");
    Dwarf_Die *variable = units_variable_at(symbols->units, address, symbol ? symbol->start : 0);
    if (variable)
        found = variable_from_dwarf(variable, address);
    return !*found.name && symbol ? variable_from_symbol(symbol, address) : found;
}

struct symbol_variable symbols_variable_at(struct symbols *symbols, uint64_t address) {
    struct answer {
        uint64_t address;
        struct symbol_variable variable;
    } wanted = {.address = address};
    if (!load(symbols))
        return (struct symbol_variable){.name = "", .file = ""};
    struct answer *answer = MAP_INTERN(&symbols->variables, &wanted, variable);
    if (!answer->variable.name) {
        answer->variable = find_variable(symbols, address);
        answer->variable.name = permanent_text(answer->variable.name);
    }
    return answer->variable;
}
