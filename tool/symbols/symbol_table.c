#include "symbols/symbol_table.h"

#include "base/map.h"
#include "base/text.h"
#include "symbols/files.h"
#include "symbols/permanent_pool.h"

enum { HIDDEN_VERSION = 0x8000 };

static void add_symbol(struct ranges *ranges, struct elf_symbol symbol, uint64_t size) {
    struct elf_symbol *copy = NEW_PERMANENT(struct elf_symbol);
    *copy = symbol;
    ranges_add(ranges, symbol.start, symbol.start + size, copy);
}

static Elf_Data *section_data(Elf *elf, const char *name, GElf_Shdr *header) {
    Elf_Scn *section = section_named(elf, name);
    return section && gelf_getshdr(section, header) ? elf_getdata(section, NULL) : NULL;
}

static void add_section(struct symbol_table *table, Elf *elf, const char *section) {
    GElf_Shdr header;
    Elf_Data *versions = section_data(elf, ".gnu.version", &header);
    Elf_Data *symbols = section_data(elf, section, &header);
    GElf_Sym symbol;
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info), binding = GELF_ST_BIND(symbol.st_info);
        bool is_code = type == STT_FUNC || type == STT_GNU_IFUNC;
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (!(is_code || type == STT_OBJECT) || symbol.st_shndx == SHN_UNDEF || !name || !*name)
            continue;
        GElf_Versym version = 0;
        bool is_dynamic = header.sh_type == SHT_DYNSYM;
        if (is_dynamic && versions)
            gelf_getversym(versions, i, &version);
        add_symbol(is_code ? &table->functions : &table->variables,
                   (struct elf_symbol){name, symbol.st_value, .is_weak = binding == STB_WEAK,
                                       .is_exported = is_dynamic && !(version & HIDDEN_VERSION)},
                   symbol.st_size);
    }
}

/* ---- PLT stubs: each is named after the symbol of the GOT slot that it jumps through ---- */

struct slot {
    uint64_t address;
    const char *name;
};

static void add_slots(struct map *slots, Elf *elf, const char *section) {
    GElf_Shdr header;
    Elf_Data *relocations = section_data(elf, section, &header);
    Elf_Data *symbols = section_data(elf, ".dynsym", &header);
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; relocations && symbols && gelf_getrela(relocations, i, &relocation); i++) {
        int index = (int)GELF_R_SYM(relocation.r_info);
        if (!index || !gelf_getsym(symbols, index, &symbol))
            continue;
        struct slot slot = {relocation.r_offset, elf_strptr(elf, header.sh_link, symbol.st_name)};
        MAP_INTERN(slots, &slot, name);
    }
}

/* [endbr64] [bnd] jmp *slot(%rip) */
static uint64_t x86_64_slot(const uint8_t *code, size_t size, uint64_t address) {
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
    at += code[at] == 0xf2;
    int32_t distance;
    if (at + 6 > size || code[at] != 0xff || code[at + 1] != 0x25)
        return 0;
    memcpy(&distance, code + at + 2, sizeof distance);
    return address + at + 6 + distance;
}

/* adrp x16, page; ldr x17, [x16, offset] */
static uint64_t aarch64_slot(const uint8_t *code, uint64_t address) {
    uint32_t words[2];
    memcpy(words, code, sizeof words);
    if ((words[0] & 0x9f00001f) != 0x90000010 || (words[1] & 0xffc003ff) != 0xf9400211)
        return 0;
    int64_t pages = (words[0] >> 5 & 0x7ffff) << 2 | (words[0] >> 29 & 3);
    pages -= (pages & 0x100000) * 2;
    return (address & ~0xfffULL) + pages * 0x1000 + (words[1] >> 10 & 0xfff) * 8;
}

static void add_stubs(struct symbol_table *table, Elf *elf, const char *section,
                      const struct map *slots) {
    GElf_Ehdr file;
    GElf_Shdr header;
    Elf_Data *code = section_data(elf, section, &header);
    if (!code || !code->d_buf || !gelf_getehdr(elf, &file))
        return;
    size_t size = header.sh_entsize == 8 ? 8 : 16;
    for (size_t at = 0; at + size <= code->d_size; at += size) {
        const uint8_t *stub = (const uint8_t *)code->d_buf + at;
        uint64_t start = header.sh_addr + at;
        struct slot wanted = {.address = file.e_machine == EM_X86_64
                                             ? x86_64_slot(stub, size, start)
                                             : aarch64_slot(stub, start)};
        const struct slot *slot = MAP_FIND(slots, &wanted, name);
        if (slot && slot->name)
            add_symbol(&table->functions, (struct elf_symbol){slot->name, start, .is_stub = true},
                       size);
    }
}

void symbol_table_add(struct symbol_table *table, Elf *elf) {
    add_section(table, elf, ".symtab");
    add_section(table, elf, ".dynsym");
    struct map slots = {.entries.pool = pool_create()};
    add_slots(&slots, elf, ".rela.plt");
    add_slots(&slots, elf, ".rela.dyn");
    add_stubs(table, elf, ".plt", &slots);
    add_stubs(table, elf, ".plt.sec", &slots);
    add_stubs(table, elf, ".plt.got", &slots);
    pool_destroy(slots.entries.pool);
}

/* ---- Names ---- */

static size_t underscores(const char *name) {
    return strncmp(name, "_Z", 2) == 0 ? 0 : strspn(name, "_");
}

static bool is_better(const struct elf_symbol *a, const struct elf_symbol *b,
                      const char *favourite) {
    if (a->is_exported != b->is_exported)
        return a->is_exported;
    if (underscores(a->name) != underscores(b->name))
        return underscores(a->name) < underscores(b->name);
    if (!strcmp(a->name, favourite) != !strcmp(b->name, favourite))
        return !strcmp(a->name, favourite);
    if (a->is_weak != b->is_weak)
        return b->is_weak;
    size_t a_length = strcspn(a->name, "@"), b_length = strcspn(b->name, "@");
    return a_length != b_length ? a_length < b_length : strcmp(a->name, b->name) < 0;
}

const struct elf_symbol *symbol_at(struct ranges *symbols, uint64_t address,
                                   const char *favourite) {
    const struct elf_symbol *best = NULL;
    struct list covering = ranges_at(symbols, address);
    LIST_EACH (const struct elf_symbol, symbol, &covering)
        if (!best || (symbol->start == best->start && is_better(symbol, best, favourite)))
            best = symbol;
    return best;
}

static bool cut_clone_suffix(char *name) {
    static const char *const suffixes[] = {".isra",     ".constprop",  ".part", ".cold",
                                           ".lto_priv", ".localalias", ".llvm", ".__uniq"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        char *found = strstr(name, suffixes[i]);
        const char *rest = found ? found + strlen(suffixes[i]) : NULL;
        if (rest && found != name && !rest[strspn(rest, ".0123456789")]) {
            *found = '\0';
            return true;
        }
    }
    return false;
}

char *plain_symbol(const char *symbol) {
    char *name = text_copy(symbol, strcspn(symbol, "@"));
    while (cut_clone_suffix(name))
        continue;
    /* glibc calls its own functions by such aliases, and GCC names their clones after them. */
    if (strncmp(name, "__GI_", 5) == 0)
        name += 5;
    /* A number tells apart nested functions and local statics. A parallel region keeps its own. */
    char *dot = strrchr(name, '.');
    if (dot && dot != name && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")] &&
        !strstr(name, "._omp_fn"))
        *dot = '\0';
    return name;
}
