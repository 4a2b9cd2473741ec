#include "base/elf_symbols.h"

#include "base/system.h"
#include "base/text.h"

#include <sys/auxv.h>
#include <sys/mman.h>

/* The loader adds the bias to an entry, except where the section is read-only. Comparing the two
   would not tell which, since an object may lie below the address that it was linked for. */
static void *pointer_in(const struct dl_phdr_info *object, uintptr_t value) {
    return (void *)(pp_segment_at(object, PT_LOAD, value) ? value : value + object->dlpi_addr);
}

static void read_entry(struct pp_dynamic *dynamic, const struct dl_phdr_info *object,
                       const Elf64_Dyn *entry) {
    uintptr_t value = entry->d_un.d_ptr;
    switch (entry->d_tag) {
    case DT_SYMTAB:
        dynamic->symbols = pointer_in(object, value);
        break;
    case DT_STRTAB:
        dynamic->names = pointer_in(object, value);
        break;
    case DT_GNU_HASH:
        dynamic->gnu_hash = pointer_in(object, value);
        break;
    case DT_VERSYM:
        dynamic->versions = pointer_in(object, value);
        break;
    case DT_RELA:
        dynamic->data.entries = pointer_in(object, value);
        break;
    case DT_RELASZ:
        dynamic->data.count = value / sizeof(Elf64_Rela);
        break;
    case DT_JMPREL:
        dynamic->calls.entries = pointer_in(object, value);
        break;
    case DT_PLTRELSZ:
        dynamic->calls.count = value / sizeof(Elf64_Rela);
        break;
    default:
        break;
    }
}

struct pp_dynamic pp_read_dynamic(const struct dl_phdr_info *object) {
    struct pp_dynamic dynamic = {.bias = object->dlpi_addr};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const Elf64_Dyn *entry = (const Elf64_Dyn *)(dynamic.bias + object->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            read_entry(&dynamic, object, entry);
    }
    return dynamic;
}

static uint32_t gnu_hash_of(const char *name) {
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return hash;
}

Elf64_Sym *pp_next_definition(const struct pp_dynamic *dynamic, const char *name,
                              Elf64_Sym *previous) {
    const uint32_t *table = dynamic->gnu_hash;
    if (!table || !table[0] || !dynamic->symbols)
        return NULL;
    uint32_t bucket_count = table[0];
    uint32_t first_hashed = table[1];
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2];
    const uint32_t *chain = buckets + bucket_count;

    uint32_t hash = gnu_hash_of(name);
    for (uint32_t i = buckets[hash % bucket_count]; i && i >= first_hashed; i++) {
        Elf64_Sym *symbol = &dynamic->symbols[i];
        uint32_t link = chain[i - first_hashed];
        if ((link | 1) == (hash | 1) && (!previous || symbol > previous) &&
            symbol->st_shndx != SHN_UNDEF && pp_equal(dynamic->names + symbol->st_name, name))
            return symbol;
        if (link & 1)
            break;
    }
    return NULL;
}

const Elf64_Sym *pp_current_definition(const struct pp_dynamic *dynamic, const char *name) {
    enum { OLD_VERSION = 0x8000 };
    Elf64_Sym *symbol = NULL;
    while ((symbol = pp_next_definition(dynamic, name, symbol)))
        if (!dynamic->versions || !(dynamic->versions[symbol - dynamic->symbols] & OLD_VERSION))
            return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ? symbol : NULL;
    return NULL;
}

const Elf64_Phdr *pp_segment_at(const struct dl_phdr_info *object, uint32_t type,
                                uintptr_t address) {
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == type &&
            address - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return segment;
    }
    return NULL;
}

bool pp_is_loader(const struct dl_phdr_info *object) {
    return pp_starts_with(pp_base_name(object->dlpi_name), "ld-linux");
}

#ifdef __aarch64__
/* The loader guards an object's code by branch target identification if its properties ask. */
static int guard_of_code(const struct dl_phdr_info *object) {
    enum { NOTE_HEADER_WORDS = 4 };
    for (size_t i = 0; i < object->dlpi_phnum && (getauxval(AT_HWCAP2) & HWCAP2_BTI); i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_GNU_PROPERTY)
            continue;
        const uint32_t *note = (const uint32_t *)(object->dlpi_addr + segment->p_vaddr);
        const uint32_t *end = note + segment->p_memsz / sizeof *note;
        /* Each property is a type, a size and a value. */
        for (const uint32_t *at = note + NOTE_HEADER_WORDS; at + 3 <= end;
             at += 2 + pp_round_up(at[1], 8) / sizeof *at)
            if (at[0] == GNU_PROPERTY_AARCH64_FEATURE_1_AND)
                return at[2] & GNU_PROPERTY_AARCH64_FEATURE_1_BTI ? PROT_BTI : 0;
    }
    return 0;
}
#else
static int guard_of_code(const struct dl_phdr_info *object) {
    (void)object;
    return 0;
}
#endif

int pp_protection_of(const struct dl_phdr_info *object, const Elf64_Phdr *segment) {
    return (segment->p_flags & PF_R ? PROT_READ : 0) | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
           (segment->p_flags & PF_X ? PROT_EXEC | guard_of_code(object) : 0);
}

uintptr_t pp_find_in_vdso(const char *name) {
    const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!image)
        return 0;
    struct dl_phdr_info object = {
        .dlpi_phdr = (const Elf64_Phdr *)((const char *)image + image->e_phoff),
        .dlpi_phnum = image->e_phnum,
    };
    /* Linux links its vDSO at 0, but gVisor does not. */
    for (size_t i = 0; i < object.dlpi_phnum; i++)
        if (object.dlpi_phdr[i].p_type == PT_LOAD && !object.dlpi_phdr[i].p_offset)
            object.dlpi_addr = (uintptr_t)image - object.dlpi_phdr[i].p_vaddr;
    struct pp_dynamic dynamic = pp_read_dynamic(&object);
    const Elf64_Sym *symbol = pp_next_definition(&dynamic, name, NULL);
    return symbol ? dynamic.bias + symbol->st_value : 0;
}
