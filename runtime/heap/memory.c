#include "heap/memory.h"

#include "base/text.h"
#include "heap/mappings.h"

#include <fcntl.h>
#include <sys/resource.h>

enum { DEFAULT_STACK_SIZE = 8 << 20, SMALL_PROCESS_KIB = 16 << 10 };

static struct pp_memory unrecorded;
struct pp_memory *pp_memory = &unrecorded;

/* A forked child has its parent's stacks. */
static uint64_t largest_stack = DEFAULT_STACK_SIZE;

void pp_add_memory_record(bool is_partial) {
    pp_enter_critical();
    struct pp_memory *memory = pp_memory == &unrecorded ? pp_begin_record(sizeof *memory) : NULL;
    if (memory) {
        memory->is_partial = is_partial;
        memory->largest_stack = largest_stack;
        memory->recording_address = (uintptr_t)pp.header;
        pp_publish(&pp_memory, pp_finish(memory, PP_MEMORY));
    }
    pp_leave_critical();
}

void pp_forget_memory_record(void) {
    pp_memory = &unrecorded;
}

void pp_note_stack_size(size_t size) {
    if (size > largest_stack)
        pp_memory->largest_stack = largest_stack = pp_round_up(size, pp_page_size);
}

static long read_at(long fd, void *buffer, size_t size, uint64_t offset) {
    return pp_syscall(SYS_pread64, fd, buffer, size, offset);
}

/* This reads /proc/thread-self, because /proc/self shows no memory once the first thread has
   ended. */
bool pp_open_areas(struct pp_area_reader *reader) {
    pp_zero(reader, sizeof *reader);
    reader->read = read_at;
    reader->page_size = pp_page_size;
    reader->memory = pp_memory;
    reader->smaps =
        pp_syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/smaps", O_RDONLY | O_CLOEXEC);
    if (reader->smaps < 0)
        return false;
    reader->pagemap =
        pp_syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
    return true;
}

void pp_close_areas(const struct pp_area_reader *reader) {
    pp_syscall(SYS_close, reader->smaps);
    if (reader->pagemap >= 0)
        pp_syscall(SYS_close, reader->pagemap);
}

static struct pp_mapping *find_mapping(void *context, uint64_t address) {
    (void)context;
    return pp_mapping_above(address);
}

/* mem:sample is meant to cost next to nothing, also in a script's many short processes. */
static bool is_worth_measuring(void) {
    struct rusage usage;
    return (pp.header->words & PP_WORD_MEM) ||
           (pp_syscall(SYS_getrusage, RUSAGE_SELF, &usage) == 0 &&
            usage.ru_maxrss >= SMALL_PROCESS_KIB);
}

void pp_measure_memory(void) {
    static struct pp_area_reader reader;
    if (pp_memory == &unrecorded || !is_worth_measuring() || !pp_open_areas(&reader))
        return;
    pp_enter_critical();
    pp_memory->is_measured = pp_measure_resident(&reader, find_mapping, NULL, &pp_memory->resident);
    pp_leave_critical();
    pp_close_areas(&reader);
}
