#include "symbols/core_file.h"

#include "base/files.h"
#include "base/pool.h"
#include "base/text.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/procfs.h>
#include <sys/stat.h>
#include <sys/user.h>
#include <unistd.h>

/* A core keeps the first page of each ELF file, which has its headers and its build id. */
enum { FIRST_PAGE = 4096 };

#define DAMAGED "damaged: the core file's headers make no sense; copy it again"

struct notes {
    const char *files; /* NT_FILE */
    size_t files_size;
    uint64_t entry_point, vdso;
};

/* ---- Memory ---- */

const void *core_memory(const struct core_file *core, uint64_t address, size_t *size) {
    LIST_EACH (const GElf_Phdr, segment, &core->segments) {
        uint64_t offset = address - segment->p_vaddr;
        if (offset < segment->p_filesz) {
            *size = MIN(*size, segment->p_filesz - offset);
            return core->bytes + segment->p_offset + offset;
        }
    }
    return NULL;
}

bool core_read(const struct core_file *core, uint64_t address, void *bytes, size_t size) {
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = size - done;
        const void *memory = core_memory(core, address + done, &piece);
        if (!memory)
            return false;
        memcpy((char *)bytes + done, memory, piece);
    }
    return true;
}

/* ---- Threads ---- */

#ifdef __aarch64__
enum { MACHINE = EM_AARCH64 };

/* The kernel has already rewound an interrupted call, so nothing shows that there was one. */
static struct core_thread thread_with(const struct user_regs_struct *saved) {
    struct core_thread thread = {.pc = saved->pc, .register_count = CORE_REGISTERS};
    memcpy(thread.registers, saved->regs, sizeof saved->regs);
    thread.registers[CORE_REGISTERS - 1] = saved->sp;
    return thread;
}
#else
enum { MACHINE = EM_X86_64 };

/* An interrupted system call has EINTR as its result, or one of the kernel's restart codes. */
static struct core_thread thread_with(const struct user_regs_struct *saved) {
    enum { FIRST_RESTART_CODE = 512, LAST_RESTART_CODE = 516 };
    long number = (long)saved->orig_rax;
    uint64_t error = -saved->rax;
    bool was_cut_short =
        error == EINTR || (error >= FIRST_RESTART_CODE && error <= LAST_RESTART_CODE);
    return (struct core_thread){
        .pc = saved->rip,
        .thread_pointer = saved->fs_base,
        .registers = {saved->rax, saved->rdx, saved->rcx, saved->rbx, saved->rsi, saved->rdi,
                      saved->rbp, saved->rsp, saved->r8, saved->r9, saved->r10, saved->r11,
                      saved->r12, saved->r13, saved->r14, saved->r15},
        .register_count = 16,
        .is_in_system_call = number >= 0,
        .is_asleep = number >= 0 && was_cut_short,
        .call_number = number,
        .arguments = {saved->rdi, saved->rsi, saved->rdx, saved->r10, saved->r8, saved->r9}};
}
#endif

static void add_thread(struct core_file *core, const void *note) {
    struct elf_prstatus status;
    struct user_regs_struct saved;
    memcpy(&status, note, sizeof status);
    memcpy(&saved, status.pr_reg, sizeof saved);
    struct core_thread thread = thread_with(&saved);
    thread.tid = status.pr_pid;
    /* A debugger stops the process in order to dump it. */
    if (!core->threads.count && status.pr_cursig != SIGSTOP)
        core->signal = status.pr_cursig;
    list_add(&core->threads, POOL_COPY(thread));
}

const struct core_thread *core_thread_of(const struct core_file *core, pid_t tid) {
    LIST_EACH (const struct core_thread, thread, &core->threads)
        if (thread->tid == tid)
            return thread;
    return NULL;
}

/* ---- Mapped files ---- */

static bool starts_with_bytes(const char *path, const void *bytes, size_t size) {
    char own[FIRST_PAGE] = {0};
    return file_read_start(path, own, size) && memcmp(own, bytes, size) == 0;
}

/* Without a build id, a file is taken to be the one that was mapped if its first page is the same
   and it is older than the core. */
static void identify_by_contents(const struct core_file *core, struct object_identity *identity,
                                 const void *page, size_t size) {
    struct stat status;
    identity->file_size = 1; /* matches no ELF file */
    if (stat(identity->path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    identity->modified_ns = file_modified_ns(&status);
    if (identity->modified_ns <= core->modified_ns && starts_with_bytes(identity->path, page, size))
        identity->file_size = status.st_size;
}

static void identify(const struct core_file *core, struct core_module *module, bool is_deleted) {
    size_t size = FIRST_PAGE;
    const void *page = core_memory(core, module->start, &size), *id;
    if (!page || size < sizeof(Elf64_Ehdr))
        return;
    Elf64_Ehdr *header = pool_copy(page, size);
    module->bias = header->e_type == ET_EXEC ? 0 : module->start;
    header->e_shoff = header->e_shnum = header->e_shstrndx = 0; /* sections are not in memory */
    Elf *elf = elf_memory((char *)header, size);
    ssize_t id_size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
    if (id_size > 0) {
        module->identity.build_id = pool_copy(id, id_size);
        module->identity.build_id_size = id_size;
    } else if (!is_deleted) {
        identify_by_contents(core, &module->identity, page, size);
    }
    elf_end(elf);
}

static struct core_module *add_module(struct core_file *core, const char *name, uint64_t start) {
    struct core_module *module = NEW(struct core_module);
    *module =
        (struct core_module){start, .bias = start, .identity.path = path_without_deleted(name)};
    identify(core, module, strcmp(module->identity.path, name) != 0);
    list_add(&core->modules, module);
    return module;
}

/* The note has a count and a page size, then so many ranges, and then so many names. */
static bool add_modules(struct core_file *core, const struct notes *notes) {
    struct {
        uint64_t start, end, page;
    } range;
    uint64_t head[2];
    if (notes->files_size < sizeof head)
        return false;
    memcpy(head, notes->files, sizeof head);
    if (head[0] > (notes->files_size - sizeof head) / sizeof range)
        return false;
    const char *ranges = notes->files + sizeof head, *end = notes->files + notes->files_size;
    const char *name = ranges + head[0] * sizeof range, *module_name = "";
    struct core_module *module = NULL;
    for (size_t i = 0; i < head[0]; i++, name += strlen(name) + 1) {
        if (!memchr(name, '\0', (size_t)(end - name)))
            return false;
        memcpy(&range, ranges + i * sizeof range, sizeof range);
        bool goes_on = module && strcmp(name, module_name) == 0;
        /* A small file's later segments may start within its first page too. */
        if (!goes_on || (range.page == 0 && range.start != module->end))
            module = range.page == 0 ? add_module(core, module_name = name, range.start) : NULL;
        if (!module)
            continue;
        module->end = range.end;
        module->identity.is_program |= notes->entry_point - range.start < range.end - range.start;
    }
    return true;
}

static void add_vdso(struct core_file *core, uint64_t start) {
    size_t size = SIZE_MAX;
    if (!start || !core_memory(core, start, &size))
        return;
    struct core_module *module = add_module(core, "linux-vdso.so.1", start);
    module->end = start + size;
    module->identity.is_vdso = true;
}

/* ---- The file ---- */

static void take_note(struct core_file *core, struct notes *notes, uint32_t type, const char *bytes,
                      size_t size) {
    struct elf_prpsinfo process;
    Elf64_auxv_t pair;
    if (type == NT_PRSTATUS && size >= sizeof(struct elf_prstatus))
        add_thread(core, bytes);
    if (type == NT_PRPSINFO && size >= sizeof process) {
        memcpy(&process, bytes, sizeof process);
        core->pid = process.pr_pid;
        core->program = text_copy(process.pr_fname, sizeof process.pr_fname);
    }
    if (type == NT_FILE) {
        notes->files = bytes;
        notes->files_size = size;
    }
    for (size_t at = 0; type == NT_AUXV && at + sizeof pair <= size; at += sizeof pair) {
        memcpy(&pair, bytes + at, sizeof pair);
        if (pair.a_type == AT_ENTRY)
            notes->entry_point = pair.a_un.a_val;
        if (pair.a_type == AT_SYSINFO_EHDR)
            notes->vdso = pair.a_un.a_val;
    }
}

static void read_notes(struct core_file *core, struct notes *notes, Elf *elf,
                       const GElf_Phdr *segment) {
    Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_NHDR);
    GElf_Nhdr note;
    for (size_t at = 0, name, body; data && (at = gelf_getnote(data, at, &note, &name, &body));) {
        const char *bytes = data->d_buf;
        if (note.n_namesz == sizeof "CORE" && memcmp(bytes + name, "CORE", sizeof "CORE") == 0)
            take_note(core, notes, note.n_type, bytes + body, note.n_descsz);
    }
}

static const char *truncation_text(size_t size, const char *of_whole) {
    return text_format("truncated: the core file has only %zu %sbytes; copy it again, or dump the "
                       "process with `ulimit -c unlimited` to a disk with room",
                       size, of_whole);
}

static const char *read_segments(struct core_file *core, struct notes *notes, Elf *elf,
                                 size_t size) {
    GElf_Ehdr header;
    size_t count;
    if (!gelf_getehdr(elf, &header))
        return DAMAGED;
    if (header.e_machine != MACHINE || gelf_getclass(elf) != ELFCLASS64)
        return "the core file is of another kind of processor; read it with a profplug built there";
    if (header.e_phoff + header.e_phnum * sizeof(GElf_Phdr) > size ||
        elf_getphdrnum(elf, &count) != 0)
        return truncation_text(size, "");
    uint64_t whole = 0, end;
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(elf, (int)i, &segment) ||
            __builtin_add_overflow(segment.p_offset, segment.p_filesz, &end))
            return DAMAGED;
        whole = MAX(whole, segment.p_filesz ? end : 0);
        if (segment.p_type == PT_LOAD && segment.p_filesz)
            list_add(&core->segments, POOL_COPY(segment));
        else if (segment.p_type == PT_NOTE)
            read_notes(core, notes, elf, &segment);
    }
    return whole > size ? truncation_text(size, text_format("of its %" PRIu64 " ", whole)) : NULL;
}

const char *core_open(struct core_file *core, const char *path) {
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || fstat(fd, &status) != 0)
        return strerror(errno);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    size_t size = 0;
    *core = (struct core_file){.elf = elf,
                               .bytes = elf ? (const unsigned char *)elf_rawfile(elf, &size) : NULL,
                               .modified_ns = file_modified_ns(&status)};
    close(fd);
    struct notes notes = {0};
    if ((size_t)status.st_size < sizeof(Elf64_Ehdr))
        return truncation_text((size_t)status.st_size, "");
    const char *failure = core->bytes ? read_segments(core, &notes, elf, size) : DAMAGED;
    if (failure)
        return failure;
    if (!core->threads.count || !core->program)
        return DAMAGED;
    if (!notes.files)
        return "the core file does not list the files that were mapped, so no frame can be named";
    if (!add_modules(core, &notes))
        return DAMAGED;
    add_vdso(core, notes.vdso);
    return NULL;
}

bool is_core_file(const char *path) {
    Elf64_Ehdr header = {0};
    file_read_start(path, &header, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_CORE;
}
