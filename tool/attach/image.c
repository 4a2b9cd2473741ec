#include "attach/image.h"

#include "base/pool.h"
#include "base/text.h"
#include "reader/blocked.h"
#include "reader/tasks.h"
#include "symbols/files.h"

#include <elfutils/libdwfl.h>
#include <profplug/attach.h>

struct code_range {
    uint64_t start, end;
};

static pid_t live_tid;

static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                    char **path, Elf **elf) {
    name = *name == '/' ? text_format("/proc/%d/root%s", live_tid, name) : name;
    return dwfl_linux_proc_find_elf(module, data, name, base, path, elf);
}

static bool is_among(const char *name, const char *const patterns[]) {
    for (; *patterns; patterns++)
        if (text_matches(name, *patterns))
            return true;
    return false;
}

static void add_range(struct list *ranges, uint64_t start, uint64_t end) {
    list_add(ranges, POOL_COPY(((struct code_range){start, end})));
}

static bool is_within(const struct list *ranges, uint64_t address) {
    LIST_EACH (const struct code_range, range, ranges)
        if (address >= range->start && address < range->end)
            return true;
    return false;
}

/* ---- Symbols ---- */

static const char *const allocators[] = {"malloc",   "calloc",         "realloc",
                                         "free",     "aligned_alloc",  "valloc",
                                         "memalign", "posix_memalign", NULL};

static void note_libc_symbol(struct image *image, const char *name, uint64_t address, size_t size) {
    static const char *const locking[] = {"dl*", "*fork", "malloc_*", "mall*", "*exit", NULL};
    if (strcmp(name, "dlopen") == 0 || strncmp(name, "dlopen@", strlen("dlopen@")) == 0)
        image->dlopen = address;
    image->has_recent_libc |= text_matches(name, "_dl_find_object*");
    if (is_among(name, locking))
        add_range(&image->forbidden, address, address + size);
}

/* No symbol names the code through which a signal handler returns. */
static uint64_t find_signal_return(uint64_t start, uint64_t end) {
    static const char code[] = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"; /* mov $15, %rax; syscall */
    char page[4096];
    for (uint64_t at = start; at < end; at += sizeof page) {
        const char *found = read_memory_of(live_tid, at, page, sizeof page)
                                ? memmem(page, sizeof page, code, sizeof code - 1)
                                : NULL;
        if (found)
            return at + (uint64_t)(found - page);
    }
    return 0;
}

/* The runtime's file is also mapped while dlopen is at work on it, and glibc leaves it mapped if
   the folder is mounted noexec. To call into such a copy would crash the process. */
static bool is_fully_loaded(uint64_t attach_result) {
    struct pp_attach_result result;
    return read_memory_of(live_tid, attach_result, &result, sizeof result) &&
           result.loaded_mark == PP_LOADED_MARK;
}

static int read_module(Dwfl_Module *module, void **data, const char *path, Dwarf_Addr start,
                       void *context) {
    static const char *const whole[] = {"ld-linux*", "*malloc*.so*", "libasan*", "libtsan*", NULL};
    (void)data;
    struct image *image = context;
    Dwarf_Addr end, bias;
    dwfl_module_info(module, NULL, NULL, &end, NULL, NULL, NULL, NULL);
    dwfl_module_eh_cfi(module, &bias); /* loaded now, not while a thread is stopped */
    bool is_libc = text_matches(basename(path), "libc.so*") && !image->libc.count;
    if (is_among(basename(path), whole))
        add_range(&image->forbidden, start, end);
    if (is_libc) {
        add_range(&image->libc, start, end);
        image->signal_return = find_signal_return(start, end);
    }
    uint64_t attach = 0, attach_result = 0;
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (!name || symbol.st_shndx == SHN_UNDEF)
            continue;
        if (is_libc)
            note_libc_symbol(image, name, address, symbol.st_size);
        if (is_among(name, allocators)) {
            add_range(&image->forbidden, address, address + symbol.st_size);
            image->has_own_allocator |= !is_libc && !is_among(basename(path), whole);
        }
        if (strcmp(name, PP_ATTACH_NAME) == 0)
            attach = address;
        if (strcmp(name, PP_ATTACH_RESULT_NAME) == 0)
            attach_result = address;
    }
    if (attach && is_fully_loaded(attach_result)) {
        image->attach = attach;
        image->attach_result = attach_result;
    }
    return DWARF_CB_OK;
}

struct image *image_open(pid_t pid) {
    static const Dwfl_Callbacks files = {.find_elf = find_elf, .find_debuginfo = find_no_debuginfo};
    struct image *image = NEW(struct image);
    live_tid = task_live_thread(pid);
    image->dwfl = dwfl_begin(&files);
    if (!image->dwfl || dwfl_linux_proc_report(image->dwfl, live_tid) != 0 ||
        dwfl_report_end(image->dwfl, NULL, NULL) != 0 ||
        dwfl_linux_proc_attach(image->dwfl, live_tid, true) != 0) {
        image_close(image);
        return NULL;
    }
    dwfl_getmodules(image->dwfl, read_module, image, 0);
    return image;
}

void image_close(struct image *image) {
    dwfl_end(image->dwfl);
}

/* ---- Stacks ---- */

bool may_load_at(const struct image *image, uint64_t pc) {
    return !image->has_own_allocator && !is_within(&image->libc, pc) &&
           !is_within(&image->forbidden, pc) && dwfl_addrmodule(image->dwfl, pc);
}

struct inspection {
    const struct image *image;
    bool is_waiting;
    size_t depth;
};

/* Past the first, a frame that is not at a call was interrupted by a signal. */
static int inspect_frame(Dwfl_Frame *frame, void *context) {
    enum { DEEPEST = 2000 };
    struct inspection *inspection = context;
    const struct image *image = inspection->image;
    Dwarf_Addr pc;
    bool is_exact, is_first = !inspection->depth++;
    if (!dwfl_frame_pc(frame, &pc, &is_exact) || inspection->depth > DEEPEST ||
        (is_first ? !inspection->is_waiting && !may_load_at(image, pc) : is_exact))
        return DWARF_CB_ABORT;
    bool is_known = dwfl_addrmodule(image->dwfl, pc - 1);
    return is_known && !is_within(&image->forbidden, pc - 1) && pc != image->signal_return
               ? DWARF_CB_OK
               : DWARF_CB_ABORT;
}

bool may_load_from(const struct image *image, pid_t tid, bool is_waiting) {
    struct inspection inspection = {image, is_waiting, 0};
    return dwfl_getthread_frames(image->dwfl, tid, inspect_frame, &inspection) == 0;
}
