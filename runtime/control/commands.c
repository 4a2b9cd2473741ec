#include "control/commands.h"

#include "base/clock.h"
#include "base/message.h"
#include "control/allocator.h"
#include "control/counting.h"
#include "control/dumps.h"
#include "control/properties.h"
#include "control/reply.h"
#include "control/status.h"
#include "cpu/sampler.h"
#include "probes/choice.h"
#include "probes/hook.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

enum { MOST_WORDS = 64, LONGEST_COMMAND = 8191 };

/* It guards the static buffers here, and all that commands change. */
static PP_PER_RECORDING uint32_t command_lock;
static uint32_t words_before_stop;
static struct pp_options scratch_options;

/* Each takes the words after its name, which end with null. */
typedef bool handler(char **arguments, struct pp_text *reply);

/* ---- The commands ---- */

static bool status(char **arguments, struct pp_text *reply) {
    (void)arguments;
    pp_describe_status(reply);
    return true;
}

static const char *joined(char **arguments) {
    static char buffer[LONGEST_COMMAND + 1];
    struct pp_text text = pp_text_in(buffer, sizeof buffer);
    for (; *arguments; arguments++)
        pp_append_all(&text, *arguments, arguments[1] ? " " : "");
    return buffer;
}

static bool count(uint32_t words, struct pp_text *reply) {
    bool any = words & ~(PP_WORD_CONTROL | PP_WORD_USER | PP_WORD_THROTTLE);
    if (!any && (pp.counting & ~PP_WORD_CONTROL))
        words_before_stop = pp_asked_words();
    pp_count_words(any ? words | PP_WORD_USER : 0);
    pp_append(reply, "counting ");
    pp_append_words(reply, pp.counting);
    pp_describe_unmatched_words(reply);
    return true;
}

static bool adopt_trace_settings(const struct pp_options *options, struct pp_text *reply) {
    if (options->trace_mode == pp_options.trace_mode &&
        options->trace_size == pp_options.trace_size)
        return true;
    if (pp.header->words & PP_WORD_TRACE)
        return pp_refuse(reply, "a trace keeps the mode and size that it began with");
    pp.header->trace_mode = pp_options.trace_mode = options->trace_mode;
    pp_options.trace_size = options->trace_size;
    return true;
}

static bool adopt_heap_settings(const struct pp_options *options, struct pp_text *reply) {
    if (options->heap_sample_bytes != pp_options.heap_sample_bytes &&
        (pp.header->words & PP_WORD_MEM_SAMPLE))
        return pp_refuse(reply, "mem:sample keeps the distance that it began with");
    pp_options.heap_sample_bytes = options->heap_sample_bytes;
    pp.header->heap_sample_bytes = (uint32_t)options->heap_sample_bytes;
    return true;
}

/* A word that is already on keeps its :fn= patterns and gains the new ones. A word that starts now
   has only the new ones. */
static bool adopt_globs(struct pp_options *options, struct pp_text *reply) {
    for (enum pp_choice choice = 0; choice < PP_CHOICES; choice++) {
        uint32_t word = pp_probed_words[choice].word;
        const char *earlier = pp_options.globs[choice];
        bool keeps_earlier = *earlier && ((pp.counting & word) || !(options->words & word));
        if (keeps_earlier && !pp_equal(earlier, options->globs[choice]) &&
            !pp_add_glob(options, choice, earlier, SIZE_MAX))
            return pp_refuse(reply, "a word's :fn= patterns may have at most 500 bytes in all");
    }
    pp_enter_critical();
    pp_copy(pp_options.globs, options->globs, sizeof options->globs);
    pp_leave_critical();
    return true;
}

static bool start(char **arguments, struct pp_text *reply) {
    struct pp_options *options = &scratch_options;
    if (!pp_read_more_options(joined(arguments), options, reply))
        return false;
    if (options->out[0])
        return pp_refuse(reply, "a recording cannot move; `dump FILE` writes a copy");
    uint32_t words = options->words & ~PP_WORD_CONTROL;
    if (words & ~pp_options.words && !(pp_options.words & PP_WORD_CONTROL))
        return pp_refuse(reply, "without `control`, only words that were in PROFPLUG can start");
    if (!adopt_trace_settings(options, reply) || !adopt_heap_settings(options, reply) ||
        !adopt_globs(options, reply))
        return false;
    pp_adopt_settings(options);
    if (!words && !(pp.counting & ~PP_WORD_CONTROL))
        words = words_before_stop ? words_before_stop : pp_options.words;
    return count(pp_asked_words() | words, reply);
}

static bool stop(char **arguments, struct pp_text *reply) {
    if (!*arguments)
        return count(0, reply);
    if (!pp_read_more_options(joined(arguments), &scratch_options, reply))
        return false;
    uint32_t words = scratch_options.words;
    words |= words & PP_WORD_CALLS ? PP_WORD_TIME | PP_WORD_THROTTLE : 0;
    words |= words & PP_WORD_TRACE ? PP_WORD_TRACE_CALLS : 0;
    words |= (words & PP_WORD_LOCK ? PP_LOCK_WORDS : 0) |
             (words & PP_WORD_MEM ? PP_MEM_WORDS | PP_WORD_MEM_LOST : 0);
    return count(pp_asked_words() & ~words, reply);
}

static bool flush(char **arguments, struct pp_text *reply) {
    (void)arguments;
    pp_settle_samples();
    pp_refine_clock(true);
    long result = pp_syscall(SYS_msync, pp.header, pp.header->used, MS_SYNC);
    if (result < 0)
        return pp_refuse(reply, "cannot write ", pp_recording_path(), ": ", pp_error_text(result));
    pp_append(reply, pp_recording_path());
    return true;
}

/* The reason is all that follows --reason. */
static bool dump(char **arguments, struct pp_text *reply) {
    const char *path = *arguments && !pp_starts_with(*arguments, "--") ? *arguments++ : NULL;
    if (*arguments && !(pp_equal(*arguments, "--reason") && arguments[1]))
        return pp_refuse(reply, "usage: dump [FILE] [--reason TEXT]");
    return pp_dump(path, *arguments ? joined(arguments + 1) : "asked for", reply);
}

static bool reset(char **arguments, struct pp_text *reply) {
    (void)arguments;
    pp_reset_counters();
    pp_append(reply, "the counters start from zero");
    return true;
}

static const struct pp_allocator *known_allocator(struct pp_text *reply) {
    const struct pp_allocator *allocator = pp_find_allocator();
    if (!allocator) {
        pp_append(reply, "the program's allocator is not glibc's, tcmalloc or jemalloc");
        return NULL;
    }
    pp_start_row(reply, "allocator");
    pp_append(reply, allocator->name);
    return allocator;
}

static bool stats(char **arguments, struct pp_text *reply) {
    (void)arguments;
    const struct pp_allocator *allocator = known_allocator(reply);
    if (allocator)
        allocator->list_figures(reply);
    return allocator;
}

/* The second number in /proc/self/statm, in bytes; 0 if it cannot be read. */
static uint64_t resident_size(void) {
    char buffer[64] = {0};
    long fd = pp_syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    pp_syscall(SYS_read, fd, buffer, sizeof buffer - 1);
    pp_syscall(SYS_close, fd);
    const char *at = buffer;
    uint64_t pages = 0;
    bool is_read = pp_read_number(&at, &pages) && *at++ == ' ' && pp_read_number(&at, &pages);
    return is_read ? pages * pp_page_size : 0;
}

static bool release(char **arguments, struct pp_text *reply) {
    (void)arguments;
    const struct pp_allocator *allocator = known_allocator(reply);
    if (!allocator)
        return false;
    uint64_t before = resident_size();
    allocator->release();
    if (before) {
        pp_add_row(reply, "bytes resident before", before);
        pp_add_row(reply, "bytes resident after", resident_size());
    }
    return true;
}

static bool get(char **arguments, struct pp_text *reply) {
    if (*arguments)
        return pp_get_property(*arguments, reply);
    pp_list_properties(reply);
    return true;
}

static bool set(char **arguments, struct pp_text *reply) {
    return pp_set_property(arguments[0], arguments[1], reply);
}

/* ---- Running a command ---- */

static const struct command {
    const char *name, *usage;
    size_t least, most; /* arguments */
    handler *run;
    bool may_call_allocator;
} commands[] = {
    {"status", "", 0, 0, status, false},
    {"start", " [WORDS]", 0, MOST_WORDS, start, false},
    {"stop", " [WORDS]", 0, MOST_WORDS, stop, false},
    {"flush", "", 0, 0, flush, false},
    {"dump", " [FILE] [--reason TEXT]", 0, MOST_WORDS, dump, false},
    {"reset", "", 0, 0, reset, false},
    {"stats", "", 0, 0, stats, true},
    {"release", "", 0, 0, release, true},
    {"get", " [NAME]", 0, 1, get, true},
    {"set", " NAME VALUE", 2, 2, set, true},
    {NULL, NULL, 0, 0, NULL, false},
};

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Returns the number of words, or one more than MOST_WORDS. */
static size_t split(const char *text, char *words[MOST_WORDS + 1]) {
    static char buffer[LONGEST_COMMAND + 1];
    size_t count = 0;
    for (char *to = buffer;; *to++ = '\0') {
        while (is_space(*text))
            text++;
        words[count] = *text ? to : NULL;
        if (!*text || count++ == MOST_WORDS)
            return count;
        for (; *text && !is_space(*text); text++)
            *to++ = text[0] == '\\' && text[1] ? *++text : *text;
    }
}

/* An allocator's controls take locks and allocate, which is not the program's doing. Otherwise the
   thread goes on recording, since its signal handlers may run meanwhile. */
static bool carry_out(const struct command *command, char **arguments, struct pp_text *reply) {
    if (command->may_call_allocator)
        pp_suspend_thread();
    bool is_done = command->run(arguments, reply);
    if (command->may_call_allocator)
        pp_resume_thread();
    return is_done;
}

static bool dispatch(const char *text, struct pp_text *reply) {
    char *words[MOST_WORDS + 1];
    size_t count = pp_length(text) <= LONGEST_COMMAND ? split(text, words) : SIZE_MAX;
    if (count > MOST_WORDS)
        return pp_refuse(reply, "a command has at most 64 words and 8191 bytes");
    const struct command *command = commands;
    while (command->name && !(count && pp_equal(command->name, words[0])))
        command++;
    if (command->name && (count - 1 < command->least || count - 1 > command->most))
        return pp_refuse(reply, "usage: ", command->name, command->usage);
    if (command->name)
        return carry_out(command, words + 1, reply);
    pp_append_all(reply, "there is no command \"", count ? words[0] : "", "\"; try ");
    for (command = commands; command->name; command++)
        pp_append_all(reply, command->name, command[1].name ? ", " : "");
    return false;
}

static bool run(const char *command, struct pp_text *reply) {
    if (!pp.tracked || !pp_is_recorded_process() || !pp_recording_path()[0])
        return pp_refuse(reply, "this process is not recording");
    int saved_errno = errno;
    pp_lock_word(&command_lock);
    bool is_done = dispatch(command ? command : "", reply);
    pp_unlock_word(&command_lock);
    if (pp_local.seat && pp_local.generations.probes != pp.generations.probes)
        pp_follow_real_stack();
    errno = saved_errno;
    return is_done;
}

int pp_run_command(const char *command, char *reply, size_t reply_size) {
    char unwanted[1];
    struct pp_text text =
        reply && reply_size ? pp_text_in(reply, reply_size) : pp_text_in(unwanted, sizeof unwanted);
    return run(command, &text) ? 0 : -1;
}
