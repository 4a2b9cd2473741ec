#include "command/executable.h"

#include "base/files.h"
#include "base/text.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MOST_INTERPRETERS = 5, LONGEST_FIRST_LINE = 256 }; /* the kernel's limits */

static bool is_executable(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static const char *find_in_path(const char *program) {
    if (strchr(program, '/'))
        return is_executable(program) ? program : NULL;
    const char *folders = getenv("PATH");
    char *rest = text_format("%s", folders ? folders : "/bin:/usr/bin");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *path = text_format("%s/%s", *folder ? folder : ".", program);
        if (is_executable(path))
            return path;
    }
    return NULL;
}

/* NULL unless the file is a script. */
static const char *interpreter_of(const char *path) {
    char line[LONGEST_FIRST_LINE + 1] = "";
    bool is_script =
        file_read_start(path, line, LONGEST_FIRST_LINE) > 2 && strncmp(line, "#!", 2) == 0;
    const char *name = line + 2 + strspn(line + 2, " \t");
    name = text_copy(name, strcspn(name, " \t\n"));
    return is_script && is_executable(name) ? name : NULL;
}

/* The loader ignores LD_PRELOAD only if running the program really raises its privileges. */
static const char *privilege_of(const char *path) {
    struct stat status;
    struct statvfs mount;
    if (stat(path, &status) != 0 || (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID)) ||
        prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1)
        return NULL;
    if ((status.st_mode & S_ISUID) && status.st_uid != getuid())
        return "is set-user-ID";
    if ((status.st_mode & S_ISGID) && (status.st_mode & S_IXGRP) && status.st_gid != getgid())
        return "is set-group-ID";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "has file capabilities";
    return NULL;
}

struct elf_facts {
    int bits, machine; /* 0 if it is no ELF file */
    bool is_static, has_runtime, uses_musl;
};

/* The loader has no interpreter either, but can be run as a program, and does preload. */
static bool has_soname(Elf *elf, const GElf_Phdr *dynamic) {
    Elf_Data *entries =
        elf_getdata_rawchunk(elf, (int64_t)dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;
    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++)
        if (entry.d_tag == DT_SONAME)
            return true;
    return false;
}

static bool has_text(Elf *elf, const GElf_Phdr *segment, const char *text) {
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && segment->p_offset <= size && segment->p_filesz <= size - segment->p_offset &&
           memmem(bytes + segment->p_offset, segment->p_filesz, text, strlen(text));
}

static void read_segments(Elf *elf, struct elf_facts *facts) {
    GElf_Phdr segment;
    facts->is_static = true;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP)
            facts->uses_musl = has_text(elf, &segment, "ld-musl");
        if (segment.p_type == PT_INTERP ||
            (segment.p_type == PT_DYNAMIC && has_soname(elf, &segment)))
            facts->is_static = false;
    }
    /* Symbols may be stripped, but the runtime's default name for a recording stays. */
    for (int i = 0; facts->is_static && !facts->has_runtime && gelf_getphdr(elf, i, &segment); i++)
        facts->has_runtime = segment.p_type == PT_LOAD && has_text(elf, &segment, "profplug.%e.%p");
}

static struct elf_facts facts_of(const char *path) {
    struct elf_facts facts = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return facts;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    if (elf && gelf_getehdr(elf, &header)) {
        facts.bits = header.e_ident[EI_CLASS] == ELFCLASS32 ? 32 : 64;
        facts.machine = header.e_machine;
        read_segments(elf, &facts);
    }
    elf_end(elf);
    close(fd);
    return facts;
}

static struct obstacle obstacle_in(const char *path, const char *subject,
                                   struct elf_facts runtime) {
    const char *privilege = privilege_of(path);
    struct elf_facts facts = facts_of(path);
    if (privilege)
        return (struct obstacle){
            .reason =
                text_format("%s %s, and such a program ignores LD_PRELOAD and PROFPLUG; run a "
                            "plain copy of it as a user who has the rights that it needs",
                            subject, privilege)};
    if (!facts.bits || facts.has_runtime)
        return (struct obstacle){0};
    if (facts.bits != runtime.bits)
        return (struct obstacle){text_format("%s is a %d-bit program, and the runtime is %d-bit",
                                             subject, facts.bits, runtime.bits),
                                 true};
    if (facts.machine != runtime.machine)
        return (struct obstacle){
            text_format("%s is for another processor than this profplug's runtime", subject), true};
    if (facts.uses_musl)
        return (struct obstacle){text_format("%s uses musl, and the runtime needs glibc", subject),
                                 true};
    if (facts.is_static)
        return (struct obstacle){
            .reason = text_format("%s is statically linked, so it cannot load the runtime; link it "
                                  "dynamically, or with $(profplug libs --static)",
                                  subject)};
    return (struct obstacle){0};
}

struct obstacle obstacle_to_recording(const char *program, const char *runtime_path) {
    struct elf_facts runtime = facts_of(runtime_path);
    /* A cross build's programs run in an emulator, and find the runtime by PROFPLUG_RUNTIME. */
    if (runtime.machine != facts_of("/proc/self/exe").machine)
        return (struct obstacle){.rejects_runtime = true};
    const char *path = find_in_path(program), *subject = "it", *next;
    for (int i = 0; path && i < MOST_INTERPRETERS && (next = interpreter_of(path)); i++) {
        path = next;
        subject = text_format("its interpreter %s", path);
    }
    return path ? obstacle_in(path, subject, runtime) : (struct obstacle){0};
}
