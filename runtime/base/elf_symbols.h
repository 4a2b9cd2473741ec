/* The dynamic symbols and relocations of a loaded object. */
#ifndef PROFPLUG_RUNTIME_ELF_SYMBOLS_H
#define PROFPLUG_RUNTIME_ELF_SYMBOLS_H

#include <link.h>
#include <stdbool.h>

struct pp_relocations {
    const Elf64_Rela *entries;
    size_t count;
};

/* What an object lacks is null. */
struct pp_dynamic {
    uintptr_t bias;
    Elf64_Sym *symbols;
    const char *names;
    const uint32_t *gnu_hash;
    const uint16_t *versions;
    struct pp_relocations data, calls;
};

struct pp_dynamic pp_read_dynamic(const struct dl_phdr_info *object);

/* The next function after PREVIOUS, or the first for null, that DYNAMIC defines as NAME. There is
   one for each version of the name. */
Elf64_Sym *pp_next_definition(const struct pp_dynamic *dynamic, const char *name,
                              Elf64_Sym *previous);

/* The version of the function NAME that a new program would link to, or null. */
const Elf64_Sym *pp_current_definition(const struct pp_dynamic *dynamic, const char *name);

/* The segment of TYPE that holds ADDRESS, or null. */
const Elf64_Phdr *pp_segment_at(const struct dl_phdr_info *object, uint32_t type,
                                uintptr_t address);

bool pp_is_loader(const struct dl_phdr_info *object);

/* The PROT_ flags that the loader gave SEGMENT. */
int pp_protection_of(const struct dl_phdr_info *object, const Elf64_Phdr *segment);

uintptr_t pp_find_in_vdso(const char *name);

#endif
