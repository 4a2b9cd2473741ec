#include "symbols/files.h"

#include "base/files.h"
#include "base/text.h"
#include "symbols/debuginfod.h"
#include "symbols/permanent_pool.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static const struct elf_file no_file;

/* A recording may name any path, so nothing but a regular file is opened. */
static struct elf_file open_elf(const char *path, struct stat *status) {
    if (!path || stat(path, status) != 0 || !S_ISREG(status->st_mode))
        return no_file;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return no_file;
    Elf *elf = fstat(fd, status) == 0 ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
        elf_end(elf);
        elf = NULL;
    }
    close(fd);
    return elf ? (struct elf_file){elf, permanent_text(path)} : no_file;
}

static struct elf_file kept_if(bool is_wanted, struct elf_file file) {
    if (!is_wanted)
        elf_end(file.elf);
    return is_wanted ? file : no_file;
}

/* A recording keeps only the start of an unusually long id. */
static bool has_build_id(Elf *elf, const uint8_t *wanted, size_t size) {
    const void *id;
    return elf && dwelf_elf_gnu_build_id(elf, &id) >= (ssize_t)size && !memcmp(id, wanted, size);
}

static struct elf_file open_with_build_id(const char *path, const uint8_t *id, size_t size) {
    struct stat status;
    struct elf_file file = open_elf(path, &status);
    return kept_if(has_build_id(file.elf, id, size), file);
}

Elf_Scn *section_named(Elf *elf, const char *name) {
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        const char *found = elf_strptr(elf, names, header.sh_name);
        if (found && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

/* ---- The binary ---- */

static struct elf_file open_if_same(const char *path, const struct object_identity *identity) {
    if (identity->build_id_size)
        return open_with_build_id(path, identity->build_id, identity->build_id_size);
    struct stat status;
    struct elf_file file = open_elf(path, &status);
    return kept_if(file.elf && (uint64_t)status.st_size == identity->file_size &&
                       file_modified_ns(&status) == identity->modified_ns,
                   file);
}

static struct elf_file own_vdso(const struct object_identity *identity) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header || !identity->build_id_size)
        return no_file;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    Elf *elf = elf_memory(memcpy(pool_alloc(permanent_pool(), size), header, size), size);
    return kept_if(has_build_id(elf, identity->build_id, identity->build_id_size),
                   (struct elf_file){elf, ""});
}

/* A running process still has a file that was deleted or replaced on disk. It may also have a
   different root folder. */
static struct elf_file open_through_process(const struct object_identity *identity) {
    const char *process = text_format("/proc/%d", identity->live_pid);
    struct elf_file file =
        open_if_same(text_format("%s/root%s", process, identity->path), identity);
    if (!file.elf && identity->is_program)
        file = open_if_same(text_format("%s/exe", process), identity);
    glob_t links;
    if (file.elf || glob(text_format("%s/map_files/*", process), GLOB_NOSORT, NULL, &links) != 0)
        return file;
    for (size_t i = 0; i < links.gl_pathc && !file.elf; i++)
        file = open_if_same(links.gl_pathv[i], identity);
    globfree(&links);
    return file;
}

static const char *why_not_found(const struct object_identity *identity) {
    if (identity->is_vdso)
        return "is that of another kernel";
    if (access(identity->path, R_OK) != 0)
        return errno == ENOENT ? "is missing"
                               : permanent_text(text_format("cannot be read: %s", strerror(errno)));
    if (!identity->build_id_size && !identity->file_size)
        return "has no build id, and could not be examined when it was recorded";
    return "has changed since it was recorded";
}

struct elf_file find_binary(const struct object_identity *identity, const char **failure) {
    elf_version(EV_CURRENT);
    struct elf_file file =
        identity->is_vdso ? own_vdso(identity) : open_if_same(identity->path, identity);
    if (!file.elf && !identity->is_vdso && identity->live_pid)
        file = open_through_process(identity);
    if (!file.elf)
        *failure = why_not_found(identity);
    return file;
}

/* ---- Debug files ---- */

static struct list debug_folders(pid_t live_pid) {
    struct list folders = {0};
    const char *chosen = getenv("PROFPLUG_DEBUG_PATH");
    char *rest = text_format("%s", chosen ? chosen : "/usr/lib/debug");
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (*folder)
            list_add(&folders, folder);
    if (live_pid)
        list_add(&folders, text_format("/proc/%d/root/usr/lib/debug", live_pid));
    return folders;
}

static struct elf_file find_by_build_id(const uint8_t *id, size_t size, pid_t live_pid) {
    if (!size)
        return no_file;
    const char *name = text_format("%02x/", id[0]);
    for (size_t i = 1; i < size; i++)
        name = text_format("%s%02x", name, id[i]);
    struct list folders = debug_folders(live_pid);
    LIST_EACH (const char, folder, &folders) {
        struct elf_file file =
            open_with_build_id(text_format("%s/.build-id/%s.debug", folder, name), id, size);
        if (file.elf)
            return file;
    }
    return no_file;
}

static const char *real_folder(const char *path) {
    char real[PATH_MAX];
    return dirname(text_format("%s", realpath(path, real) ? real : path));
}

static bool has_dwarf(Elf *elf) {
    return section_named(elf, ".debug_info") || section_named(elf, ".zdebug_info");
}

static bool has_checksum(Elf *elf, GElf_Word checksum) {
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

/* The places are those that GDB's manual gives. */
static struct elf_file find_by_debuglink(const struct object_identity *identity, Elf *binary) {
    GElf_Word checksum;
    const char *name = binary ? dwelf_elf_gnu_debuglink(binary, &checksum) : NULL;
    if (!name)
        return no_file;
    const char *home = real_folder(identity->path);
    struct list places = {0}, folders = debug_folders(identity->live_pid);
    list_add(&places, home);
    list_add(&places, text_format("%s/.debug", home));
    LIST_EACH (const char, folder, &folders)
        list_add(&places, text_format("%s%s", folder, home));
    LIST_EACH (const char, place, &places) {
        struct stat status;
        struct elf_file file = open_elf(text_format("%s/%s", place, name), &status);
        bool is_useful = has_dwarf(file.elf) || section_named(file.elf, ".symtab");
        if (is_useful && (identity->build_id_size
                              ? has_build_id(file.elf, identity->build_id, identity->build_id_size)
                              : has_checksum(file.elf, checksum)))
            return file;
        elf_end(file.elf);
    }
    return no_file;
}

static struct elf_file download(const uint8_t *id, size_t size) {
    return size ? open_with_build_id(debuginfod_fetch(id, size), id, size) : no_file;
}

struct elf_file find_debug_file(const struct object_identity *identity, struct elf_file binary) {
    if (has_dwarf(binary.elf))
        return binary;
    struct elf_file file =
        find_by_build_id(identity->build_id, identity->build_id_size, identity->live_pid);
    if (!file.elf)
        file = find_by_debuglink(identity, binary.elf);
    return file.elf ? file : download(identity->build_id, identity->build_id_size);
}

/* libdw would look for dwz's shared file by itself, but would not check its build id. */
Dwarf *open_dwarf(struct elf_file file) {
    Dwarf *dwarf = has_dwarf(file.elf) ? dwarf_begin_elf(file.elf, DWARF_C_READ, NULL) : NULL;
    const char *name;
    const void *id;
    ssize_t size = dwarf ? dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id) : 0;
    if (size <= 0)
        return dwarf;
    const char *path = *name == '/' ? name : text_format("%s/%s", real_folder(file.path), name);
    struct elf_file shared = open_with_build_id(path, id, size);
    if (!shared.elf)
        shared = find_by_build_id(id, size, 0);
    if (!shared.elf)
        shared = download(id, size);
    Dwarf *shared_dwarf = shared.elf ? dwarf_begin_elf(shared.elf, DWARF_C_READ, NULL) : NULL;
    if (!shared_dwarf) {
        dwarf_end(dwarf);
        return NULL;
    }
    dwarf_setalt(dwarf, shared_dwarf);
    return dwarf;
}

int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                      const char *path, const char *link, GElf_Word checksum, char **found) {
    (void)module, (void)data, (void)name, (void)base;
    (void)path, (void)link, (void)checksum, (void)found;
    return -1;
}
