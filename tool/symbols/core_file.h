/* A core file, as the kernel or GDB's gcore writes it: threads, mapped files and memory. */
#ifndef SYMBOLS_CORE_FILE_H
#define SYMBOLS_CORE_FILE_H

#include "symbols/symbols.h"

enum { CORE_REGISTERS = 32 };

struct core_thread {
    pid_t tid;
    uint64_t pc, thread_pointer;
    uint64_t registers[CORE_REGISTERS]; /* as DWARF numbers them */
    unsigned register_count;
    bool is_in_system_call;
    bool is_asleep; /* it was waiting in that call, which has the number and arguments below */
    long call_number;
    uint64_t arguments[6];
};

/* Neighbouring mappings of one file, from its first byte on. */
struct core_module {
    uint64_t start, end;
    uint64_t bias;                   /* what was added to the file's own addresses */
    struct object_identity identity; /* matches only the very file that was mapped */
};

struct core_file {
    const char *program;
    pid_t pid;
    int signal;          /* that the first thread took, or 0 */
    struct list threads; /* struct core_thread */
    struct list modules; /* struct core_module */

    struct Elf *elf;
    const unsigned char *bytes;
    struct list segments;
    int64_t modified_ns;
};

bool is_core_file(const char *path);

/* Returns NULL, or why the file cannot be read. It stays mapped for as long as the command runs. */
const char *core_open(struct core_file *core, const char *path);

/* The process's memory from `address` on, or NULL if the file has none there. `*size` is cut down
   to what follows in one piece. */
const void *core_memory(const struct core_file *core, uint64_t address, size_t *size);
bool core_read(const struct core_file *core, uint64_t address, void *bytes, size_t size);

/* NULL if there is none. */
const struct core_thread *core_thread_of(const struct core_file *core, pid_t tid);

#endif
