#include "process/summary.h"

#include "base/blind_spots.h"
#include "base/message.h"
#include "base/text.h"
#include "base/totals.h"
#include "declared/resources.h"
#include "descriptors/table.h"
#include "heap/memory.h"
#include "lost/lost.h"
#include "paths/problems.h"
#include "probes/choice.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <linux/limits.h>
#include <sys/wait.h>
#include <unistd.h>

static void append_figure(struct pp_text *line, const char *before, uint64_t figure,
                          const char *after) {
    pp_append(line, before);
    pp_append_number(line, figure);
    pp_append(line, after);
}

static void append_duration(struct pp_text *line, const char *name, uint64_t ns) {
    bool is_short = ns < 10000000;
    append_figure(line, name, ns / (is_short ? 1000 : 1000000), is_short ? " us" : " ms");
}

/* Prints LINE, less the two spaces that its first figure starts with, and empties it. */
static void flush(struct pp_text *line) {
    if (line->length)
        pp_say(line->buffer + 2);
    *line = pp_text_in(line->buffer, line->size);
}

/* Prints the blind spots, and returns the words whose figures should be printed. A hindered word
   that saw nothing is left out, since its 0 would mislead. */
static uint32_t words_with_figures(const uint64_t totals[PP_TOTALS]) {
    uint32_t saw_nothing =
        (totals[PP_TOTAL_FD_USED] ? 0 : PP_WORD_FD) |
        (totals[PP_TOTAL_LOCK_COUNT] || totals[PP_TOTAL_LOCK_CONTENDED] ? 0 : PP_LOCK_WORDS) |
        (totals[PP_TOTAL_CALL_COUNT] ? 0 : PP_WORD_CALLS) |
        (totals[PP_TOTAL_CALL_TIME] ? 0 : PP_WORD_TIME) |
        (totals[PP_TOTAL_MEM_TOTAL] ? 0 : PP_MEM_WORDS);
    uint32_t words = pp.header->words;
    for (enum pp_blind_spot spot = 0; spot < PP_BLIND_SPOT_KINDS; spot++) {
        if (pp_words_hindered_by(spot) & pp.header->words)
            pp_say("incomplete: ", pp_blind_spot_text(spot));
        words &= ~(pp_words_hindered_by(spot) & saw_nothing);
    }
    return words;
}

static void print_totals(struct pp_text *line, const uint64_t totals[PP_TOTALS]) {
    const struct pp_header *header = pp.header;
    uint32_t words = words_with_figures(totals);
    if (words & PP_WORD_FD_USED)
        append_figure(line, "  FD_USED ", totals[PP_TOTAL_FD_USED], "");
    if (words & PP_WORD_FD_LIVE) {
        append_figure(line, "  FD_LIVE ", totals[PP_TOTAL_FD_LIVE], "");
        append_figure(line, " (peak ", (uint64_t)header->descriptors.peak, ")");
    }
    if (words & PP_WORD_LOCK)
        append_figure(line, "  LOCK_COUNT ", totals[PP_TOTAL_LOCK_COUNT], "");
    if (words & PP_LOCK_WORDS) {
        append_figure(line, "  LOCK_CONTENDED ", totals[PP_TOTAL_LOCK_CONTENDED], "");
        append_duration(line, "  LOCK_WAIT ", totals[PP_TOTAL_LOCK_WAIT]);
    }
    flush(line);
    if (words & PP_WORD_CALLS)
        append_figure(line, "  CALL_COUNT ", totals[PP_TOTAL_CALL_COUNT], "");
    if (words & PP_WORD_TIME)
        append_duration(line, "  CALL_TIME ", totals[PP_TOTAL_CALL_TIME]);
    if (words & PP_WORD_CPU)
        append_figure(line, "  PERF_TICKS ", totals[PP_TOTAL_PERF_TICKS], "");
    if (words & PP_MEM_WORDS) {
        append_figure(line, "  MEM_TOTAL ", totals[PP_TOTAL_MEM_TOTAL], "");
        append_figure(line, "  MEM_LIVE ", totals[PP_TOTAL_MEM_LIVE], "");
        append_figure(line, " (peak ", (uint64_t)header->heap.peak, ")");
        pp_append(line, words & PP_WORD_MEM_SAMPLE ? ", estimated" : "");
        if (pp_memory->search == PP_SEARCHED)
            append_figure(line, "  MEM_LOST ", pp_lost_totals().bytes, "");
    }
    flush(line);
}

/* Appends PATH quoted, so that it can be pasted into a shell and cannot upset a terminal. */
static void append_quoted(struct pp_text *line, const char *path) {
    bool is_plain = true;
    for (const char *at = path; *at; at++)
        is_plain &= (*at >= '+' && *at <= ':') || (*at >= '@' && *at <= 'Z') || *at == '_' ||
                    (*at >= 'a' && *at <= 'z');
    pp_append(line, is_plain ? "" : "'");
    for (; *path; path++) {
        bool is_c1_control = *path == '\xc2' && ((unsigned char)path[1] & 0xe0) == 0x80;
        path += is_c1_control;
        if (*path == '\'')
            pp_append(line, "'\\''");
        else if (is_c1_control || (unsigned char)*path < ' ' || *path == '\x7f')
            pp_append(line, is_c1_control ? "'*'" : "'?'");
        else
            pp_append_part(line, path, 1);
    }
    pp_append(line, is_plain ? "" : "'");
}

static char buffer[PATH_MAX + 128];

void pp_print_unmatched_words(void) {
    struct pp_text line = pp_text_in(buffer, sizeof buffer);
    pp_describe_unmatched_words(&line);
    if (line.length)
        pp_say(buffer);
}

void pp_print_summary(void) {
    uint64_t totals[PP_TOTALS];
    pp_read_totals(totals);
    struct pp_text line = pp_text_in(buffer, sizeof buffer);
    print_totals(&line, totals);
    pp_append_resources(&line);
    flush(&line);

    uint64_t problems = pp_count_problems() + pp_lost_totals().paths + pp_ran_out_of_descriptors();
    append_figure(&line, "  ", problems, problems == 1 ? " problem" : " problems");
    pp_append(&line, "; see: profplug report ");
    append_quoted(&line, pp_recording_path());
    flush(&line);
}

/* The command lies in ../bin from the shared runtime, or else where it was to be installed. */
static const char *command_path(void) {
    struct dl_find_object self;
    const char *library = _dl_find_object(buffer, &self) == 0 ? self.dlfo_link_map->l_name : NULL;
    if (!library || library[0] != '/')
        return PROFPLUG_INSTALLED_COMMAND;
    struct pp_text path = pp_text_in(buffer, sizeof buffer);
    pp_append_part(&path, library, (size_t)(pp_base_name(library) - library));
    pp_append(&path, "../bin/profplug");
    return buffer;
}

/* A bare clone: no fork handler of the program runs, and it gets no SIGCHLD before the exec. */
static bool run_report(void) {
    const char *arguments[] = {command_path(), "report", pp_recording_path(), NULL};
    long child = pp_syscall(SYS_clone, 0);
    if (child == 0) {
        pp_restore_signals(0);
        pp_syscall(SYS_dup3, STDERR_FILENO, STDOUT_FILENO, 0);
        pp_syscall(SYS_execve, arguments[0], arguments, environ);
        pp_syscall(SYS_exit, 127);
    }
    int status = 0;
    return child > 0 &&
           (pp_syscall(SYS_wait4, child, &status, __WALL, NULL) == -ECHILD || status == 0);
}

void pp_print_report(void) {
    /* The process is about to end, so its signals stay blocked: SIGCHLD would reach its handler. */
    pp_block_signals();
    if (pp_stderr_is_unchanged() && !run_report())
        pp_print_summary();
}
