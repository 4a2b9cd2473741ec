/* Runs one of the commands that read recordings. The input is a recording, and then one byte that
   chooses the command. */
#include "command.h"

#include "reader/recording.h"

#include <stdlib.h>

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
    {command_diff, "diff --html" REC REC},
    {command_stacks, "stacks --json" REC},
    {command_slowest, "slowest --json *" REC},
    {command_check, "check --limit FD_LIVE.peak=0 --limit MEM_MAX=0" REC},
};

static const uint8_t *input;
static size_t input_size;

const char *__wrap_recording_open(struct recording *recording, const struct recording_file *file) {
    (void)file;
    return recording_open_buffer(recording, input, input_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    input = data;
    input_size = size - 1;
    const struct use *use = &uses[data[input_size] % (sizeof uses / sizeof *uses)];
    run_command(use->command, use->arguments);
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
