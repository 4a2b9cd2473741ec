#include "command.h"

#include "checked_pool.h"

#include "base/pool.h"
#include "base/text.h"
#include "symbols/outside.h"

#include <locale.h>
#include <setjmp.h>
#include <string.h>

static jmp_buf end_of_command;
static bool is_in_command;

/* These take the place of tool/symbols/, so that an input can make the command open no file. An
   address's bits choose its names. */
struct symbols *symbols_open(const struct object_identity *identity) {
    return pool_copy(identity, sizeof *identity);
}

const char *symbols_failure(const struct symbols *symbols) {
    return ((const struct object_identity *)symbols)->build_id_size ? NULL : "is missing";
}

struct list symbols_frames_at(struct symbols *symbols, uint64_t address) {
    struct list frames = {0};
    for (uint32_t line = 0; !symbols_failure(symbols) && line < address % 4; line++) {
        struct symbol_frame frame = {
            address & 4 ? "odd" : "even", "code.c", "", line, .in_system_header = address & 8,
            .is_part = address & 16};
        list_add(&frames, POOL_COPY(frame));
    }
    return frames;
}

struct symbol_variable symbols_variable_at(struct symbols *symbols, uint64_t address) {
    return (struct symbol_variable){symbols_failure(symbols) ? "" : "locks[]", "",
                                    .indices = {(uint32_t)address}};
}

bool unwind_blocked_thread(pid_t pid, pid_t tid, struct stopping_point point, struct list *frames) {
    (void)pid, (void)tid, (void)point, (void)frames;
    return false;
}

bool unwind_core_thread(const struct core_file *core, pid_t tid, struct list *frames) {
    (void)core, (void)tid, (void)frames;
    return false;
}

const char *outside_variable_at(pid_t pid, pid_t tid, uint64_t address) {
    (void)pid, (void)tid, (void)address;
    return "";
}

const char *core_variable_at(const struct core_file *core, uint64_t address) {
    (void)core, (void)address;
    return "";
}

_Noreturn void __real_exit(int status);

_Noreturn void __wrap_exit(int status) {
    if (is_in_command)
        longjmp(end_of_command, 1);
    __real_exit(status);
}

void run_command(int (*command)(int argc, char **argv), const char *line) {
    char *arguments[16] = {0};
    int count = 0;
    setlocale(LC_CTYPE, "C.UTF-8");
    for (char *rest = text_format("%s", line); rest;)
        arguments[count++] = strsep(&rest, " ");
    is_in_command = true;
    if (!setjmp(end_of_command))
        command(count, arguments);
    is_in_command = false;
    free_all_pools();
}
