/* The ELF objects that are loaded, plugin-built or not. Finding one takes no lock. */
#ifndef PROFPLUG_RUNTIME_OBJECTS_H
#define PROFPLUG_RUNTIME_OBJECTS_H

#include "base/elf_symbols.h"
#include "unwind/eh_frame.h"

struct pp_loaded_object {
    struct dl_phdr_info image; /* its name is empty for the program, and is freed by dlclose */
    bool is_program;
    uintptr_t start, end;
    const uint8_t *eh_frame_header;
    const uint8_t *build_id;
    uint32_t build_id_size;
    /* Identifies the file. Another that is later loaded at the same address has another key. */
    uint64_t key;
};

/* Notes where the program lies, and its path, before it can change folders. */
void pp_learn_program(void);

/* The object at ADDRESS, which must be in use so that the object stays. */
bool pp_find_loaded_object(uintptr_t address, struct pp_loaded_object *object);

PP_INLINE bool pp_object_holds(const struct pp_loaded_object *object, uintptr_t address) {
    return address - object->start < object->end - object->start;
}

PP_INLINE bool pp_is_program(const struct pp_loaded_object *object) {
    return object->is_program;
}

/* Adds OBJECT to the recording unless it is there. Returns its record, or 0 if there is no room. */
pp_ref pp_describe_object(const struct pp_loaded_object *object);

/* CHANGE is 1 before a dlclose, and -1 once the modules that it removed are forgotten. */
void pp_count_unloading(int change);
bool pp_is_unloading(void);

/* _dl_find_object, with the vector registers kept for the sake of probes. */
struct dl_find_object;
int pp_find_object(const void *address, struct dl_find_object *found);

#endif
