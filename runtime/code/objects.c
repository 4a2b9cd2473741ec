#include "code/objects.h"

#include "base/map.h"
#include "base/recording.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>

/* The members l_phdr, l_entry and l_phnum of the loader's struct link_map. An object's ELF header
   cannot stand in for them: patchelf moves the program headers, and e_phoff is only an offset in
   the file. */
struct loaded_headers {
    const Elf64_Phdr *start;
    Elf64_Addr entry;
    Elf64_Half count;
};

static size_t headers_offset; /* of those members, or 0 if it is unknown */
static struct pp_loaded_object program;
static char program_path[PATH_MAX];
static uintptr_t vdso_start;
static PP_PER_RECORDING struct pp_map records;
static PP_PER_RECORDING int unloadings;

static void find_build_id(struct pp_loaded_object *object, const Elf64_Phdr *notes) {
    const uint8_t *start = (const uint8_t *)(object->image.dlpi_addr + notes->p_vaddr);
    const uint8_t *end = start + notes->p_filesz;
    size_t alignment = notes->p_align == 8 ? 8 : 4;
    for (const uint8_t *at = start; at + sizeof(Elf64_Nhdr) <= end;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
        const uint8_t *content = at + pp_round_up(sizeof *note + note->n_namesz, alignment);
        at = content + pp_round_up(note->n_descsz, alignment);
        if (at <= end && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            pp_equal((const char *)(note + 1), ELF_NOTE_GNU) &&
            note->n_descsz <= sizeof(struct pp_object){0}.build_id) {
            object->build_id = content;
            object->build_id_size = note->n_descsz;
        }
    }
}

/* Fills in the rest of OBJECT from its image. */
static void read_segments(struct pp_loaded_object *object) {
    const struct dl_phdr_info *image = &object->image;
    object->start = object->end = object->build_id_size = 0;
    object->eh_frame_header = object->build_id = NULL;
    for (const Elf64_Phdr *segment = image->dlpi_phdr;
         segment < image->dlpi_phdr + image->dlpi_phnum; segment++) {
        uintptr_t start = image->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            object->start = object->end ? object->start : start;
            object->end = start + segment->p_memsz;
        } else if (segment->p_type == PT_GNU_EH_FRAME) {
            object->eh_frame_header = (const uint8_t *)start;
        } else if (segment->p_type == PT_NOTE && pp_segment_at(image, PT_LOAD, start)) {
            find_build_id(object, segment);
        }
    }
    uint64_t key = pp_hash_text(object->end - object->start, image->dlpi_name);
    key = pp_hash_number(key, (uintptr_t)object->eh_frame_header - object->start);
    object->key = pp_hash_words(key, object->build_id, object->build_id_size / 4 * 4);
}

static int take_first_object(struct dl_phdr_info *image, size_t size, void *data) {
    (void)size;
    (void)data;
    program.image = *image;
    program.image.dlpi_name = "";
    program.is_program = true;
    return 1;
}

static const struct loaded_headers *headers_at(const struct link_map *map, size_t offset) {
    return (const struct loaded_headers *)((const char *)map + offset);
}

/* Their offset is private to each version of glibc, so this looks for IMAGE's in its link_map. */
static int find_headers_offset(struct dl_phdr_info *image, size_t size, void *data) {
    enum { LARGEST_OFFSET = 1024 };
    (void)size;
    (void)data;
    struct dl_find_object found;
    if (pp_find_object(image->dlpi_phdr, &found) != 0)
        return 0;
    for (size_t offset = 0; offset <= LARGEST_OFFSET && !headers_offset; offset += sizeof(void *)) {
        const struct loaded_headers *headers = headers_at(found.dlfo_link_map, offset);
        if (headers->start == image->dlpi_phdr && headers->count == image->dlpi_phnum)
            headers_offset = offset;
    }
    return headers_offset != 0;
}

void pp_learn_program(void) {
    dl_iterate_phdr(find_headers_offset, NULL);
    dl_iterate_phdr(take_first_object, NULL);
    read_segments(&program);
    vdso_start = getauxval(AT_SYSINFO_EHDR);
    /* When the loader is run by hand, it is what /proc calls the executable. */
    bool is_run_by_loader = !getauxval(AT_BASE) && pp_read_dynamic(&program.image).calls.count;
    if (is_run_by_loader ||
        pp_syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program_path, PATH_MAX - 1) <= 0) {
        struct pp_text path = pp_text_in(program_path, sizeof program_path);
        pp_append(&path, program_invocation_name);
    }
}

bool pp_find_loaded_object(uintptr_t address, struct pp_loaded_object *object) {
    if (pp_object_holds(&program, address)) {
        pp_copy(object, &program, sizeof *object);
        return true;
    }
    struct dl_find_object found;
    if (!headers_offset || pp_find_object((const void *)address, &found) != 0)
        return false;
    const struct loaded_headers *headers = headers_at(found.dlfo_link_map, headers_offset);
    object->is_program = false;
    object->image.dlpi_addr = found.dlfo_link_map->l_addr;
    object->image.dlpi_name = found.dlfo_link_map->l_name;
    object->image.dlpi_phdr = headers->start;
    object->image.dlpi_phnum = headers->count;
    read_segments(object);
    return pp_object_holds(object, address);
}

/* Within the critical section, which guards the result. */
static const char *absolute_path(const char *path) {
    static char buffer[PATH_MAX];
    if (path[0] == '/' || pp_syscall(SYS_getcwd, buffer, sizeof buffer) <= 0)
        return path;
    struct pp_text whole = {buffer, pp_length(buffer), sizeof buffer, false};
    pp_append_all(&whole, "/", path + (pp_starts_with(path, "./") ? 2 : 0));
    return buffer;
}

static struct pp_object *add_record(const struct pp_loaded_object *object) {
    struct pp_object draft = {.record.type = PP_OBJECT, .build_id_size = object->build_id_size};
    const char *path = pp_is_program(object) ? program_path : object->image.dlpi_name;
    if (object->start == vdso_start)
        draft.flags = PP_OBJECT_IS_VDSO;
    else
        path = absolute_path(path);
    draft.flags |= pp_is_program(object) ? PP_OBJECT_IS_PROGRAM : 0;
    draft.path = pp_intern(path);
    pp_copy(draft.build_id, object->build_id, object->build_id_size);
    struct stat file;
    pp_zero(&file, sizeof file);
    if (!object->build_id && pp_syscall(SYS_newfstatat, AT_FDCWD, path, &file, 0) == 0) {
        draft.file_size = (uint64_t)file.st_size;
        draft.modified_ns = file.st_mtim.tv_sec * 1000000000 + file.st_mtim.tv_nsec;
    }
    return pp_add_record(&records, object->key, &draft.record, sizeof draft, sizeof draft);
}

pp_ref pp_describe_object(const struct pp_loaded_object *object) {
    struct pp_object *record = pp_map_get(&records, object->key);
    if (!record && !pp_recording_is_full()) {
        pp_enter_critical();
        record = add_record(object);
        pp_leave_critical();
    }
    return pp_ref_of(record);
}

void pp_count_unloading(int change) {
    pp_enter_critical();
    if (unloadings + change >= 0) /* a child that a destructor forked starts again from 0 */
        __atomic_add_fetch(&unloadings, change, __ATOMIC_SEQ_CST);
    __atomic_add_fetch(&pp.generations.code, 1, __ATOMIC_SEQ_CST);
    pp_leave_critical();
}

bool pp_is_unloading(void) {
    return __atomic_load_n(&unloadings, __ATOMIC_SEQ_CST) > 0;
}
