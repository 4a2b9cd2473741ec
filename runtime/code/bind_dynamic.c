/* Routes calls to the wrappers in two steps. First the library's own symbol table is made to give
   the wrapper's address, which covers lazy binding, dlsym and every object loaded later, with no
   need to wrap dlopen. Then the slots that already hold the real address are rewritten, pointers in
   static data among them, so a function's address is still the same wherever it is taken. */
#include "code/wrappers.h"

#include "base/blind_spots.h"
#include "base/elf_symbols.h"
#include "base/recording.h"
#include "base/text.h"
#include "code/objects.h"
#include "profplug/abi.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>

pp_real_function *pp_real[PP_CALL_COUNT];

#define PP_ANY_CALL(name) pp_real_function __wrap_##name;
#include "profplug/wrapped_calls.def"

enum { DESCRIPTOR_WORDS = PP_WORD_FD | PP_WORD_WALL };

static const struct row {
    const char *name;
    pp_real_function *wrapper;
    uint32_t words;
    bool is_operator;
} rows[PP_CALL_COUNT] = {
#define PP_FD_CALL(name, ...) {#name, __wrap_##name, DESCRIPTOR_WORDS, false},
#define PP_KEEPING_CALL(name) {#name, __wrap_##name, PP_WORD_FD, false},
#define PP_LOCK_CALL(name, ...) {#name, __wrap_##name, PP_WORD_LOCK, false},
#define PP_THREAD_WAIT_CALL(name) PP_LOCK_CALL(name)
#define PP_WAIT_CALL(name, ...) {#name, __wrap_##name, PP_WORD_WALL, false},
#define PP_MASKED_WAIT_CALL(name, ...) {#name, __wrap_##name, PP_WORD_WALL | PP_WORD_CPU, false},
#define PP_HEAP_CALL(name, ...) {#name, __wrap_##name, PP_WORD_MEM, false},
#define PP_NEW_CALL(name, ...) {#name, __wrap_##name, PP_WORD_MEM, true},
#define PP_WORD_CALL(name, word) {#name, __wrap_##name, PP_WORD_##word, false},
#define PP_FLOW_CALL(name) {#name, __wrap_##name, UINT32_MAX, false},
#include "profplug/wrapped_calls.def"
};

enum { FILTER_BITS = 4096 };

struct binder {
    uint32_t words;
    bool found_any;
    long page_map, memory; /* descriptors of those files in /proc, or negative */
    /* A Bloom filter of the addresses of the real functions that were just found. */
    uint8_t filter[FILTER_BITS / 8];
};

/* A run of read-only pages, unprotected at the first write. */
struct protected_pages {
    uintptr_t start, end;
    int protection;
    bool is_writable;
};

static bool make_writable(struct protected_pages *pages) {
    if (!pages->is_writable)
        pages->is_writable =
            pp_protect(pages->start, pages->end, pages->protection | PROT_WRITE) == 0;
    return pages->is_writable;
}

static void restore_protection(const struct protected_pages *pages) {
    if (pages->is_writable)
        pp_protect(pages->start, pages->end, pages->protection);
}

/* Some linkers put the symbols in the segment of the code, after the headers and before the
   relocations. Where code may not be made writable, the pages that hold only such tables stop
   being executable, which they never needed to be. */
static bool make_symbols_writable(struct protected_pages *pages, const struct pp_dynamic *dynamic,
                                  const Elf64_Phdr *segment) {
    if (make_writable(pages))
        return true;
    uintptr_t names = (uintptr_t)dynamic->names;
    uintptr_t end = (uintptr_t)(dynamic->data.entries + dynamic->data.count) & ~(pp_page_size - 1);
    if (segment->p_offset || names < (uintptr_t)dynamic->symbols || end < names || end > pages->end)
        return false;
    *pages = (struct protected_pages){pages->start, end, PROT_READ, false};
    return make_writable(pages);
}

static void note_unbound(const struct row *row) {
    pp_add_blind_spot(PP_BLIND_UNBOUND, row->words == DESCRIPTOR_WORDS ? PP_WORD_FD
                                        : row->words == PP_WORD_LOCK   ? PP_LOCK_WORDS
                                        : row->words == PP_WORD_MEM    ? PP_MEM_WORDS
                                                                       : 0);
}

static size_t filter_bit(uintptr_t address) {
    return address / 16 % FILTER_BITS;
}

/* Another thread's dlopen may have listed an object that it has yet to relocate. */
static bool is_relocated(const struct dl_phdr_info *object) {
    struct dl_find_object found;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD)
            return _dl_find_object((void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr),
                                   &found) == 0;
    return false;
}

/* A program's own function that shares a libc name is left alone. */
static bool is_programs_own(const struct dl_phdr_info *object, const struct pp_dynamic *dynamic) {
    if (!object->dlpi_name[0])
        return true;
    for (size_t i = 0; i < dynamic->data.count; i++) {
        const Elf64_Sym *symbol = &dynamic->symbols[ELF64_R_SYM(dynamic->data.entries[i].r_info)];
        if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_WEAK &&
            pp_equal(dynamic->names + symbol->st_name, PP_REGISTER_NAME))
            return true;
    }
    return false;
}

/* Libraries such as TinyCThread have these names too, with types and result codes of their own.
   They are built on pthread calls, which reach the wrappers. */
static bool is_of_c11_threads(const char *name) {
    return pp_starts_with(name, "thrd_") || pp_starts_with(name, "mtx_") ||
           pp_starts_with(name, "cnd_") || pp_equal(name, "call_once");
}

static bool is_wanted(const struct row *row, uint32_t words, const struct dl_phdr_info *object) {
    if (!(row->words & words) || pp_real[row - rows])
        return false;
    /* Only libc opens descriptors unseen: any other library's opens reach the wrappers. Another
       library's execl could not be passed its variable arguments. */
    if (row->words == PP_WORD_FD || is_of_c11_threads(row->name) ||
        pp_starts_with(row->name, "execl"))
        return pp_segment_at(object, PT_LOAD, (uintptr_t)_dl_find_object);
    /* libstdc++'s operators call malloc and free; those of an allocator may not. */
    return !row->is_operator || pp_segment_at(object, PT_LOAD, (uintptr_t)pp_real[PP_CALL_malloc]);
}

static int redirect_definitions(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct binder *binder = data;
    struct pp_dynamic dynamic = pp_read_dynamic(object);
    const Elf64_Phdr *segment = pp_segment_at(object, PT_LOAD, (uintptr_t)dynamic.symbols);
    if (!segment || !is_relocated(object))
        return 0;
    uintptr_t start = dynamic.bias + segment->p_vaddr;
    struct protected_pages pages = {start, start + segment->p_memsz,
                                    pp_protection_of(object, segment), false};
    for (const struct row *row = rows; row < rows + PP_CALL_COUNT; row++) {
        const Elf64_Sym *current = is_wanted(row, binder->words, object)
                                       ? pp_current_definition(&dynamic, row->name)
                                       : NULL;
        if (!current)
            continue;
        if (!pages.is_writable && is_programs_own(object, &dynamic)) {
            if (is_wanted(&rows[PP_CALL_malloc], binder->words, object) &&
                pp_current_definition(&dynamic, "malloc"))
                pp_add_blind_spot(PP_BLIND_OWN_MALLOC, PP_MEM_WORDS);
            return 0;
        }
        if (!make_symbols_writable(&pages, &dynamic, segment)) {
            note_unbound(row);
            continue;
        }
        Elf64_Addr value = current->st_value;
        size_t bit = filter_bit(dynamic.bias + value);
        binder->filter[bit / 8] |= 1 << bit % 8;
        binder->found_any = true;
        pp_publish(&pp_real[row - rows], (pp_real_function *)(dynamic.bias + value));
        for (Elf64_Sym *symbol = NULL; (symbol = pp_next_definition(&dynamic, row->name, symbol));)
            if (symbol->st_value == value)
                pp_publish(&symbol->st_value, (uintptr_t)row->wrapper - dynamic.bias);
    }
    restore_protection(&pages);
    return 0;
}

/* NAME is null for a bare pointer. That is left alone if it could be either of two lock calls:
   pthread_spin_init and pthread_spin_unlock are one function. */
static const struct row *row_for(const struct binder *binder, uintptr_t address, const char *name) {
    size_t bit = filter_bit(address);
    if (!address || !(binder->filter[bit / 8] >> bit % 8 & 1))
        return NULL;
    const struct row *found = NULL;
    for (const struct row *row = rows; row < rows + PP_CALL_COUNT; row++) {
        if ((uintptr_t)pp_real[row - rows] != address || (name && !pp_equal(row->name, name)))
            continue;
        if (found && row->words == PP_WORD_LOCK)
            return NULL;
        found = found ? found : row;
    }
    return found;
}

/* The page is read through the kernel, since another thread may unmap it at any moment. */
static void redirect_page(const struct binder *binder, uintptr_t page) {
    static uintptr_t copy[512]; /* the loader's lock guards it */
    for (uintptr_t at = page;
         at < page + pp_page_size &&
         pp_syscall(SYS_pread64, binder->memory, copy, sizeof copy, at) == sizeof copy;
         at += sizeof copy) {
        for (size_t i = 0; i < sizeof copy / sizeof *copy; i++) {
            const struct row *row = row_for(binder, copy[i], NULL);
            if (row && pp_syscall(SYS_madvise, page, 1, MADV_POPULATE_WRITE) == 0)
                __atomic_compare_exchange_n((uintptr_t *)at + i, &copy[i], (uintptr_t)row->wrapper,
                                            false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
            copy[i] = 0; /* mem:lost must not find the program's pointers here */
        }
    }
}

/* Earlier constructors may have copied an address into a variable. Only a page that has been
   written to can hold one. */
static void redirect_variables(const struct binder *binder, uintptr_t start, uintptr_t end) {
    enum { BATCH = 128, FILE_BIT = 61, SWAPPED_BIT = 62 };
    for (uintptr_t page = start & ~(pp_page_size - 1); page < end;) {
        uint64_t states[BATCH] = {0};
        size_t count = (pp_round_up(end, pp_page_size) - page) / pp_page_size;
        count = count < BATCH ? count : BATCH;
        if (pp_syscall(SYS_pread64, binder->page_map, states, count * sizeof *states,
                       page / pp_page_size * sizeof *states) < 0)
            return;
        for (size_t i = 0; i < count; i++, page += pp_page_size) {
            bool is_written = states[i] >> SWAPPED_BIT && !(states[i] >> FILE_BIT & 1);
            if (is_written)
                redirect_page(binder, page);
        }
    }
}

/* They may also have copied one into the heap. That is still small if the runtime starts with the
   program, and only its top is searched otherwise. */
static void redirect_heap(const struct binder *binder, uintptr_t program_end) {
    enum { MOST_PAGES = 4096 };
    uintptr_t end = pp_round_up((uintptr_t)pp_syscall(SYS_brk, 0), pp_page_size);
    uintptr_t start = end;
    while (end - start < MOST_PAGES * pp_page_size && start - pp_page_size >= program_end &&
           pp_syscall(SYS_madvise, start - pp_page_size, pp_page_size, MADV_NORMAL) == 0)
        start -= pp_page_size;
    redirect_variables(binder, start, end);
}

/* The loader looks the allocator up once, and keeps the addresses among its read-only data. */
static void redirect_loaders_allocator(const struct binder *binder, struct protected_pages *relro) {
    for (uintptr_t *word = (uintptr_t *)relro->start; word < (uintptr_t *)relro->end; word++) {
        const struct row *row = row_for(binder, *word, NULL);
        if (row && row->words == PP_WORD_MEM && make_writable(relro))
            pp_publish(word, (uintptr_t)row->wrapper);
    }
}

static void redirect_slots(const struct binder *binder, const struct dl_phdr_info *object,
                           const struct pp_dynamic *dynamic, struct pp_relocations relocations,
                           struct protected_pages *relro) {
    for (size_t i = 0; i < relocations.count; i++) {
        const Elf64_Rela *relocation = &relocations.entries[i];
        uintptr_t *slot = (uintptr_t *)(dynamic->bias + relocation->r_offset);
        const Elf64_Sym *symbol = &dynamic->symbols[ELF64_R_SYM(relocation->r_info)];
        if (symbol == dynamic->symbols || (uintptr_t)slot % sizeof *slot)
            continue;
        const struct row *row = row_for(binder, *slot, dynamic->names + symbol->st_name);
        const Elf64_Phdr *segment = row ? pp_segment_at(object, PT_LOAD, (uintptr_t)slot) : NULL;
        bool in_relro = (uintptr_t)slot - relro->start < relro->end - relro->start;
        if (segment && (segment->p_flags & PF_W) && (!in_relro || make_writable(relro)))
            pp_publish(slot, (uintptr_t)row->wrapper);
        else if (segment)
            note_unbound(row);
    }
}

/* The loader, libc and interposing libraries keep real addresses for their own use. */
static bool defines_wrapped_call(const struct dl_phdr_info *object) {
    for (size_t i = 0; i < PP_CALL_COUNT; i++)
        if (pp_segment_at(object, PT_LOAD, (uintptr_t)pp_real[i]))
            return true;
    return pp_is_loader(object);
}

static int redirect_imports(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct pp_dynamic dynamic = pp_read_dynamic(object);
    if (!dynamic.symbols || !is_relocated(object) ||
        pp_segment_at(object, PT_LOAD, (uintptr_t)rows))
        return 0;
    struct protected_pages relro = {.protection = PROT_READ};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_GNU_RELRO)
            continue;
        /* The loader leaves a last, partial page writable. */
        relro.start = (dynamic.bias + segment->p_vaddr) & ~(pp_page_size - 1);
        relro.end = (dynamic.bias + segment->p_vaddr + segment->p_memsz) & ~(pp_page_size - 1);
    }
    redirect_slots(data, object, &dynamic, dynamic.data, &relro);
    redirect_slots(data, object, &dynamic, dynamic.calls, &relro);
    if (pp_is_loader(object))
        redirect_loaders_allocator(data, &relro);
    restore_protection(&relro);
    if (defines_wrapped_call(object))
        return 0;
    uintptr_t end = 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uintptr_t start = dynamic.bias + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        end = start + segment->p_memsz;
        redirect_variables(data, start - relro.start < relro.end - relro.start ? relro.end : start,
                           end);
    }
    if (!object->dlpi_name[0])
        redirect_heap(data, end);
    return 0;
}

void pp_bind_wrappers(uint32_t words) {
    struct binder binder = {.words = words};
    dl_iterate_phdr(redirect_definitions, &binder);
    if (!binder.found_any)
        return;
    binder.page_map =
        pp_syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
    binder.memory = pp_syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
    dl_iterate_phdr(redirect_imports, &binder);
    if (binder.page_map >= 0)
        pp_syscall(SYS_close, binder.page_map);
    if (binder.memory >= 0)
        pp_syscall(SYS_close, binder.memory);
}

bool pp_is_libcs_own(enum pp_call_id call) {
    struct pp_loaded_object libc;
    return pp_find_loaded_object((uintptr_t)_dl_find_object, &libc) &&
           pp_object_holds(&libc, (uintptr_t)pp_real[call]);
}

pp_real_function *pp_in_libc(enum pp_call_id call) {
    struct pp_loaded_object libc;
    if (!pp_find_loaded_object((uintptr_t)_dl_find_object, &libc) ||
        pp_object_holds(&libc, (uintptr_t)pp_real[call]))
        return pp_real[call];
    struct pp_dynamic dynamic = pp_read_dynamic(&libc.image);
    const Elf64_Sym *symbol = pp_current_definition(&dynamic, rows[call].name);
    return symbol ? (pp_real_function *)(dynamic.bias + symbol->st_value) : pp_real[call];
}
