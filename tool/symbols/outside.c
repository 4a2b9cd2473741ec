/* The kernel shows only two registers of a blocked thread. A frame that is found through any other,
   such as the frame pointer, ends the walk unless an inner frame saved that register. A core file
   has them all. */
#include "symbols/outside.h"

#include "base/files.h"
#include "base/pool.h"
#include "base/text.h"
#include "symbols/files.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __aarch64__
enum { STACK_POINTER = 31 }; /* as DWARF numbers registers */
#else
enum { STACK_POINTER = 7 };
#endif

enum { MOST_FRAMES = 100000 };

static struct target {
    pid_t pid;
    pid_t live_tid; /* the thread through which /proc is read, since the first may have ended */
    Dwfl *dwfl;
    int memory;
    char program[PATH_MAX];
    const struct core_file *core; /* if it is set, only `dwfl` is used of the above */
} target;

static struct walk {
    Dwarf_Word sp, pc;
    bool is_in_system_call, has_reached_base;
    struct list frames; /* innermost first */
    const struct core_thread *dumped;
} walk;

/* ---- What libdw asks for ---- */

static const char *seen_from_here(const char *path) {
    return text_format("/proc/%d/root%s", target.live_tid, path);
}

/* libdw reads a deleted file from the process's memory. */
static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                    char **path, Elf **elf) {
    return dwfl_linux_proc_find_elf(module, data, seen_from_here(name), base, path, elf);
}

/* libdw would open whichever file has the name now, even a different build. */
static int find_dumped_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           char **path, Elf **elf) {
    (void)module, (void)name, (void)base, (void)path;
    const struct core_module *dumped = *data;
    const char *failure;
    size_t size = dumped->end - dumped->start;
    const void *image =
        dumped->identity.is_vdso ? core_memory(target.core, dumped->start, &size) : NULL;
    *elf = image ? elf_memory(pool_copy(image, size), size)
                 : find_binary(&dumped->identity, &failure).elf;
    return -1;
}

static pid_t list_no_threads(Dwfl *dwfl, void *data, void **thread_data) {
    (void)dwfl, (void)data, (void)thread_data;
    return 0;
}

static bool accept_thread(Dwfl *dwfl, pid_t tid, void *data, void **thread_data) {
    (void)dwfl, (void)tid, (void)data, (void)thread_data;
    return true;
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *data) {
    (void)dwfl, (void)data;
    if (target.core)
        return core_read(target.core, address, word, sizeof *word);
    return pread(target.memory, word, sizeof *word, (off_t)address) == sizeof *word;
}

static bool set_registers(Dwfl_Thread *thread, void *data) {
    (void)data;
    dwfl_thread_state_register_pc(thread, walk.pc);
    if (walk.dumped)
        return dwfl_thread_state_registers(thread, 0, walk.dumped->register_count,
                                           walk.dumped->registers);
    return dwfl_thread_state_registers(thread, STACK_POINTER, 1, &walk.sp);
}

static const Dwfl_Thread_Callbacks threads = {.next_thread = list_no_threads,
                                              .get_thread = accept_thread,
                                              .memory_read = read_word,
                                              .set_initial_registers = set_registers};

static void forget_target(void) {
    dwfl_end(target.dwfl);
    if (target.pid)
        close(target.memory);
    target = (struct target){0};
}

static bool open_process(pid_t pid, pid_t tid) {
    static const Dwfl_Callbacks files = {.find_elf = find_elf, .find_debuginfo = find_no_debuginfo};
    if (target.pid == pid) {
        target.live_tid = tid;
        return true;
    }
    forget_target();
    int memory = open(text_format("/proc/%d/mem", tid), O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return false;
    target = (struct target){pid, tid, dwfl_begin(&files), .memory = memory};
    FILE *maps = fopen(text_format("/proc/%d/maps", tid), "re");
    bool is_ready = maps && target.dwfl && dwfl_linux_proc_maps_report(target.dwfl, maps) == 0 &&
                    dwfl_report_end(target.dwfl, NULL, NULL) == 0 &&
                    readlink(text_format("/proc/%d/exe", tid), target.program, PATH_MAX - 1) > 0 &&
                    dwfl_attach_state(target.dwfl, NULL, tid, &threads, NULL);
    if (maps)
        fclose(maps);
    if (!is_ready)
        forget_target();
    return is_ready;
}

static bool open_core(const struct core_file *core) {
    static const Dwfl_Callbacks files = {.find_elf = find_dumped_elf,
                                         .find_debuginfo = find_no_debuginfo};
    if (target.core == core)
        return true;
    forget_target();
    target = (struct target){.dwfl = dwfl_begin(&files), .core = core};
    LIST_EACH (struct core_module, dumped, &core->modules) {
        void **data;
        if (dwfl_module_info(
                dwfl_report_module(target.dwfl, dumped->identity.path, dumped->start, dumped->end),
                &data, NULL, NULL, NULL, NULL, NULL, NULL))
            *data = dumped;
    }
    bool is_ready = target.dwfl && dwfl_report_end(target.dwfl, NULL, NULL) == 0 &&
                    dwfl_attach_state(target.dwfl, core->elf, core->pid, &threads, NULL);
    if (!is_ready)
        forget_target();
    return is_ready;
}

/* ---- The walk ---- */

static const struct core_module *dumped_module(Dwfl_Module *module) {
    void **data;
    dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
    return *data;
}

static struct object_identity identity_of(Dwfl_Module *module) {
    if (target.core)
        return dumped_module(module)->identity;
    const char *name = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    struct object_identity identity = {.path = path_without_deleted(name),
                                       .is_program = strcmp(name, target.program) == 0,
                                       .live_pid = target.live_tid};
    const unsigned char *id;
    GElf_Addr id_address;
    struct stat status;
    int size = dwfl_module_build_id(module, &id, &id_address);
    if (size > 0) {
        identity.build_id = pool_copy(id, size);
        identity.build_id_size = size;
    } else if (stat(seen_from_here(name), &status) == 0) {
        identity.file_size = status.st_size;
        identity.modified_ns = file_modified_ns(&status);
    }
    return identity;
}

/* Start-up code marks the base of a stack by leaving its return address undefined. */
static bool is_base(Dwarf_Frame *rules, int return_register) {
    Dwarf_Op room[3], *steps;
    size_t count;
    return dwarf_frame_register(rules, return_register, room, &steps, &count) == 0 && count == 0 &&
           steps == room;
}

/* It stops where there is no table, since libdw would go on by guessing from the frame pointer. */
static int take_frame(Dwfl_Frame *state, void *data) {
    (void)data;
    Dwarf_Addr pc, bias;
    bool is_exact;
    if (!dwfl_frame_pc(state, &pc, &is_exact) || walk.frames.count == MOST_FRAMES)
        return DWARF_CB_ABORT;
    pc -= !is_exact;
    Dwfl_Module *module = dwfl_addrmodule(target.dwfl, pc);
    if (!module || !(dwfl_module_getelf(module, &bias) || target.core))
        return DWARF_CB_ABORT;
    if (!dwfl_module_getelf(module, &bias))
        bias = dumped_module(module)->bias;
    bool is_past_call = walk.is_in_system_call && !walk.frames.count;
    struct outside_frame frame = {OUTSIDE_CODE, identity_of(module), pc - bias - is_past_call};

    Dwarf_CFI *table = dwfl_module_eh_cfi(module, &bias);
    Dwarf_Frame *rules = NULL;
    bool is_signal = false, has_rules = table && !dwarf_cfi_addrframe(table, pc - bias, &rules);
    walk.has_reached_base =
        has_rules && is_base(rules, dwarf_frame_info(rules, NULL, NULL, &is_signal));
    free(rules);
    frame.kind = is_signal ? OUTSIDE_SIGNAL : OUTSIDE_CODE;
    list_add(&walk.frames, POOL_COPY(frame));
    return has_rules && !walk.has_reached_base ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* ---- The frames worth showing ---- */

static bool is_in(const struct outside_frame *frame, const char *library) {
    return fnmatch(library, basename(frame->object.path), 0) == 0;
}

static bool is_in_runtime(const struct outside_frame *frame) {
    return is_in(frame, "libprofplug.so*");
}

static bool is_start_up(const struct outside_frame *frame) {
    if (is_in(frame, "libc.so*") || is_in(frame, "ld-linux*") || is_in_runtime(frame))
        return true;
    /* A static program has libc within it. */
    struct list names = symbols_frames_at(symbols_open(&frame->object), frame->address);
    const char *name = names.count ? ((struct symbol_frame *)names.items[0])->symbol : "";
    return text_matches(name, "__libc_start_*") || strcmp(name, "start_thread") == 0;
}

static void unwind(pid_t tid, struct list *frames) {
    static const struct outside_frame gap = {.kind = OUTSIDE_GAP};
    dwfl_getthread_frames(target.dwfl, tid, take_frame, NULL);
    size_t count = walk.frames.count;
    if (!walk.has_reached_base)
        list_add(frames, &gap);
    else if (count > 1)
        count--;
    while (walk.has_reached_base && count > 1 && is_start_up(walk.frames.items[count - 1]))
        count--;
    while (count--)
        if (!is_in_runtime(walk.frames.items[count]))
            list_add(frames, walk.frames.items[count]);
}

bool unwind_blocked_thread(pid_t pid, pid_t tid, struct stopping_point point, struct list *frames) {
    if (!open_process(pid, tid))
        return false;
    walk = (struct walk){point.sp, point.pc, .is_in_system_call = point.is_in_system_call};
    unwind(tid, frames);
    return true;
}

bool unwind_core_thread(const struct core_file *core, pid_t tid, struct list *frames) {
    const struct core_thread *thread = core_thread_of(core, tid);
    if (!thread || !open_core(core))
        return false;
    walk = (struct walk){
        .pc = thread->pc, .is_in_system_call = thread->is_in_system_call, .dumped = thread};
    unwind(tid, frames);
    return true;
}

/* ---- Variables ---- */

struct nearest_module {
    uint64_t address;
    Dwfl_Module *module;
};

/* Zeroed variables lie past the end of the file's own mapping. */
static int note_if_nearer(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr start,
                          void *context) {
    (void)data, (void)name;
    struct nearest_module *nearest = context;
    Dwarf_Addr best = 0;
    if (nearest->module)
        dwfl_module_info(nearest->module, NULL, &best, NULL, NULL, NULL, NULL, NULL);
    if (start <= nearest->address && start >= best)
        nearest->module = module;
    return DWARF_CB_OK;
}

static const char *variable_at(uint64_t address) {
    struct nearest_module nearest = {address, NULL};
    Dwarf_Addr bias;
    dwfl_getmodules(target.dwfl, note_if_nearer, &nearest, 0);
    if (!nearest.module || !dwfl_module_getelf(nearest.module, &bias))
        return "";
    struct object_identity identity = identity_of(nearest.module);
    struct symbol_variable variable = symbols_variable_at(symbols_open(&identity), address - bias);
    char buffer[LONGEST_INDEXED_NAME];
    return text_format("%s", name_with_indices(variable.name, variable.indices, buffer));
}

const char *outside_variable_at(pid_t pid, pid_t tid, uint64_t address) {
    return open_process(pid, tid) ? variable_at(address) : "";
}

const char *core_variable_at(const struct core_file *core, uint64_t address) {
    return open_core(core) ? variable_at(address) : "";
}
