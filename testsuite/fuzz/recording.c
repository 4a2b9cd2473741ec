/* Runs one of the commands that read recordings. The input is a recording, and then one byte that
   chooses the command. */
#include "checked_pool.h"

#include "base/pool.h"
#include "base/text.h"
#include "command/command.h"
#include "reader/recording.h"
#include "symbols/outside.h"

#include <locale.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

/* Any file's name would do, as the input is read in its place. */
#define REC " /proc/self/exe"

static const struct use {
    int (*command)(int argc, char **argv);
    const char *arguments;
} uses[] = {
    {command_report, "report --all" REC},
    {command_report, "report --json" REC},
    {command_report, "report --threads --callers --lock *" REC},
    {command_report, "report --by process" REC REC},
    {command_check, "check" REC},
    {command_diff, "diff" REC REC},
    {command_stacks, "stacks" REC},
    {command_events, "events" REC},
    {command_events, "events --summary" REC},
    {command_events, "events --json" REC},
    {command_slowest, "slowest *" REC},
    {command_export, "export --format chrome" REC},
    {command_export, "export --format folded" REC},
    {command_export, "export --format html" REC},
    {command_export, "export --format igprof" REC},
    {command_export, "export --format pprof" REC},
    {command_export, "export --format prometheus" REC},
    {command_diff, "diff --json" REC REC},
    {command_stacks, "stacks --json" REC},
    {command_slowest, "slowest --json *" REC},
    {command_check, "check --limit FD_LIVE.peak=0 --limit MEM_MAX=0" REC},
};

static const uint8_t *input;
static size_t input_size;
static jmp_buf end_of_command;
static bool is_in_command;

const char *__wrap_recording_open(struct recording *recording, const struct recording_file *file) {
    (void)file;
    return recording_open_buffer(recording, input, input_size);
}

/* These take the place of tool/symbols/, so that an input can make the command open no file. An
   address's bits choose its names. */
struct symbols *symbols_open(const struct object_identity *identity) {
    return pool_copy(identity, sizeof *identity);
}

const char *symbols_fault(const struct symbols *symbols) {
    return ((const struct object_identity *)symbols)->build_id_size ? NULL : "is missing";
}

struct list symbols_frames_at(struct symbols *symbols, uint64_t address) {
    struct list frames = {0};
    for (uint32_t line = 0; !symbols_fault(symbols) && line < address % 4; line++) {
        struct symbol_frame frame = {
            address & 4 ? "odd" : "even", "code.c", "", line, .in_system_header = address & 8,
            .is_part = address & 16};
        list_add(&frames, POOL_COPY(frame));
    }
    return frames;
}

struct symbol_variable symbols_variable_at(struct symbols *symbols, uint64_t address) {
    return (struct symbol_variable){symbols_fault(symbols) ? "" : "locks[]", "",
                                    .indices = {(uint32_t)address}};
}

bool unwind_blocked_thread(pid_t pid, pid_t tid, struct list *frames) {
    (void)pid, (void)tid, (void)frames;
    return false;
}

_Noreturn void __real_exit(int status);

_Noreturn void __wrap_exit(int status) {
    if (is_in_command)
        longjmp(end_of_command, 1);
    __real_exit(status);
}

static void run(const struct use *use) {
    char *arguments[16] = {0};
    int count = 0;
    for (char *rest = text_format("%s", use->arguments); rest;)
        arguments[count++] = strsep(&rest, " ");
    use->command(count, arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    setlocale(LC_CTYPE, "C.UTF-8");
    input = data;
    input_size = size - 1;
    is_in_command = true;
    if (!setjmp(end_of_command))
        run(&uses[data[input_size] % (sizeof uses / sizeof *uses)]);
    is_in_command = false;
    free_all_pools();
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Records refer to each other by offset, so most changes leave every byte in its place; and much
   of a recording is unused, so they look for a byte that is not zero. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    enum { WINDOW = 16 };
    if (size <= WINDOW || seed % 64 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    if (seed % 64 == 1)
        data[size - 1] = (uint8_t)rand_r(&seed);
    size_t at = 0;
    for (int tries = 0; tries < 100 && (!at || !data[at]); tries++)
        at = (size_t)rand_r(&seed) % (size - WINDOW);
    LLVMFuzzerMutate(data + at / 8 * 8, WINDOW, WINDOW);
    return size;
}
