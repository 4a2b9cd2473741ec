#include "symbols/variables.h"

#include "base/text.h"
#include "symbols/dies.h"
#include "symbols/source_files.h"

#include <dwarf.h>
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INDICES = 3, DEEPEST_TYPE = 32 };

/* The state of a search from a variable down to the member at an offset. */
struct member {
    const char *name;
    uint64_t offset; /* within the member reached so far */
    uint32_t indices[MOST_INDICES], index_count;
    int depth;
};

static bool is_libc_lock(Dwarf_Die type) {
    static const char *const names[] = {"pthread_mutex_t", "pthread_rwlock_t",
                                        "pthread_cond_t",  "pthread_spinlock_t",
                                        "mtx_t",           "cnd_t"};
    for (int step = 0; step < DEEPEST_TYPE; step++) {
        const char *name = die_text(&type, DW_AT_name);
        for (size_t i = 0; name && i < sizeof names / sizeof *names; i++)
            if (strcmp(name, names[i]) == 0)
                return true;
        int tag = dwarf_tag(&type);
        if ((tag != DW_TAG_typedef && tag != DW_TAG_volatile_type && tag != DW_TAG_const_type) ||
            !die_follow(&type, DW_AT_type, &type))
            break;
    }
    return false;
}

/* Whether it is a member or a base class that takes up space. */
static bool is_field(Dwarf_Die *die, Dwarf_Die *type) {
    int tag = dwarf_tag(die);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || die_flag(die, DW_AT_declaration) ||
        die_number(die, DW_AT_virtuality) || !die_follow(die, DW_AT_type, type))
        return false;
    return tag == DW_TAG_member || type_size(type) > 1;
}

static bool is_in_cxx(Dwarf_Die *die) {
    Dwarf_Die unit;
    int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
           language == DW_LANG_C_plus_plus_14;
}

/* A class that is nothing but a lock, as std::mutex is, goes by the name of its object. */
static bool is_lock_wrapper(Dwarf_Die type, bool is_cxx, int depth) {
    Dwarf_Die inner, field_type;
    int count = 0;
    bool is_in_system_header = false;
    if (depth > DEEPEST_TYPE || !peel_type(&type) || dwarf_tag(&type) == DW_TAG_union_type)
        return false;
    for (Dwarf_Die field = first_child(&type); field.addr; field = next_sibling(&field)) {
        if (!is_field(&field, &field_type))
            continue;
        count++;
        inner = field_type;
        is_in_system_header = is_system_header(source_file_of(&field, DW_AT_decl_file));
    }
    return count == 1 &&
           (is_in_system_header ||
            (is_cxx && (is_libc_lock(inner) || is_lock_wrapper(inner, true, depth + 1))));
}

static bool find_lock(Dwarf_Die type, bool is_cxx, struct member *member);

static bool find_in_array(Dwarf_Die *array, bool is_cxx, struct member *member) {
    Dwarf_Die element;
    uint64_t stride = type_size(array);
    for (Dwarf_Die dimension = first_child(array); dimension.addr;
         dimension = next_sibling(&dimension)) {
        uint64_t count = dimension_length(&dimension);
        if (!count || member->offset >= stride || stride < count ||
            member->index_count == MOST_INDICES)
            return false;
        stride /= count;
        member->indices[member->index_count++] = (uint32_t)(member->offset / stride);
        member->offset %= stride;
        member->name = text_format("%s[]", member->name);
    }
    return die_follow(array, DW_AT_type, &element) && find_lock(element, is_cxx, member);
}

static bool find_in_fields(Dwarf_Die *record, bool is_cxx, struct member *member) {
    Dwarf_Die type;
    for (Dwarf_Die field = first_child(record); field.addr; field = next_sibling(&field)) {
        uint64_t start = die_number(&field, DW_AT_data_member_location);
        if (!is_field(&field, &type) || member->offset - start >= type_size(&type))
            continue;
        struct member inner = *member;
        const char *name = die_text(&field, DW_AT_name);
        inner.offset -= start;
        if (name && !is_lock_wrapper(*record, is_cxx, 0))
            inner.name = text_format("%s.%s", inner.name, name);
        if (find_lock(type, is_cxx, &inner)) {
            *member = inner;
            return true;
        }
    }
    return false;
}

static bool find_lock(Dwarf_Die type, bool is_cxx, struct member *member) {
    if (is_libc_lock(type))
        return member->offset == 0;
    if (++member->depth > DEEPEST_TYPE || !peel_type(&type))
        return false;
    return dwarf_tag(&type) == DW_TAG_array_type ? find_in_array(&type, is_cxx, member)
                                                 : find_in_fields(&type, is_cxx, member);
}

static const char *with_offset(const char *name, uint64_t offset) {
    return offset && *name ? text_format("%s+0x%" PRIx64, name, offset) : name;
}

struct symbol_variable variable_from_dwarf(Dwarf_Die *variable, uint64_t address) {
    struct member member = {.name = variable_name(variable),
                            .offset = address - variable_address(variable)};
    struct symbol_variable found = {.name = with_offset(member.name, member.offset),
                                    .file = source_file_of(variable, DW_AT_decl_file),
                                    .line = (uint32_t)die_number(variable, DW_AT_decl_line)};
    Dwarf_Die type;
    if (*member.name && die_follow(variable, DW_AT_type, &type) &&
        find_lock(type, is_in_cxx(variable), &member)) {
        found.name = member.name;
        memcpy(found.indices, member.indices, sizeof found.indices);
    }
    return found;
}

static const char *demangled_variable(const char *symbol) {
    static const char anonymous[] = "(anonymous namespace)::";
    char *whole = cplus_demangle_v3(symbol, DMGL_ANSI);
    char *name = text_format("%s", whole ? whole : symbol);
    free(whole);
    for (char *at; (at = strstr(name, anonymous));)
        memmove(at, at + strlen(anonymous), strlen(at + strlen(anonymous)) + 1);
    /* A local static has its function in front: _ZZ in C++, and "function." from Clang in C. */
    const char *separator = strrchr(name, strncmp(symbol, "_ZZ", 3) == 0 ? ':' : '.');
    return separator ? separator + 1 : name;
}

struct symbol_variable variable_from_symbol(const struct elf_symbol *symbol, uint64_t address) {
    const char *name = demangled_variable(plain_symbol(symbol->name));
    return (struct symbol_variable){.name = with_offset(name, address - symbol->start), .file = ""};
}

const char *name_with_indices(const char *name, const uint32_t indices[MOST_INDICES],
                              char buffer[LONGEST_INDEXED_NAME]) {
    if (strlen(name) + MOST_INDICES * sizeof "4294967295" > LONGEST_INDEXED_NAME)
        return name;
    char *end = buffer;
    const char *brackets;
    for (size_t i = 0; i < MOST_INDICES && (brackets = strstr(name, "[]"));
         i++, name = brackets + 2)
        end += snprintf(end, (size_t)(buffer + LONGEST_INDEXED_NAME - end), "%.*s[%" PRIu32 "]",
                        (int)(brackets - name), name, indices[i]);
    memcpy(end, name, strlen(name) + 1);
    return buffer;
}
