/* What tests share. Each test is a process of its own, so nothing returned here is ever freed.

   A test starts in an empty folder that is removed afterwards, unless KEEP_SCRATCH is set.
   Commands are printf formats for sh, and see these variables:
     $CC, $CXX   the compilers that the plugin was built for
     $PLUGIN     -fplugin=$BUILD/lib/profplug.so
     $BUILD      the build tree, whose bin/ leads PATH
     $SOURCE     the source tree
     $PROGRAMS   $SOURCE/testsuite/programs
     $SCRATCH    the test's folder */
#ifndef TESTSUITE_SUPPORT_H
#define TESTSUITE_SUPPORT_H

#include <criterion/criterion.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <yajl/yajl_tree.h>

#define PRINTF(position) __attribute__((format(printf, (position), (position) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* ---- Text and files ---- */

PRINTF(1) char *formatted(const char *format, ...);
char *read_file(const char *path);
void write_file(const char *path, const char *text);
int64_t occurrences(const char *text, const char *part);
/* The number of the first line that has `text`, in a `source` relative to $PROGRAMS. */
int64_t line_in_program(const char *source, const char *text);

/* ---- Commands ---- */

struct outcome {
    int status; /* as the shell has it: 128 plus the signal for a command that was killed */
    char *out;
    char *err;
};

/* A program's status when this system does not allow what it needs; see programs/program.h. */
enum { STATUS_DENIED = 77 };

#define SILENT_SUCCESS ((struct outcome){0, "", ""})

/* A command that takes longer than this fails its test. */
extern int command_timeout_seconds;

PRINTF(1) struct outcome run(const char *command, ...);
/* Returns the standard output of a command that must succeed. */
PRINTF(1) char *run_ok(const char *command, ...);

struct job {
    pid_t pid;
    int input; /* a pipe to its standard input */
    int out, err;
    const char *command;
};

/* Starts one simple command, such as "PROFPLUG=fd ./server"; `pid` is the program's own.
   It is killed when the test ends, if not before. */
PRINTF(1) struct job start_job(const char *command, ...);
/* Waits until the job has printed `text`, and returns all its standard output so far. */
char *await_output(const struct job *job, const char *text);
void send_input(const struct job *job, const char *text);
/* Closes its standard input and waits for it to end. */
struct outcome finish_job(const struct job *job);
struct outcome signal_job(const struct job *job, int signal);

/* ---- Building and recording ---- */

/* Builds a C or C++ `source`, absolute or relative to $PROGRAMS, with -O2 -pthread -fchecking and
   then `flags`. The link names no plugin. Any diagnostic fails the test. */
void build(const char *output, const char *source, const char *flags);
void build_plain(const char *output, const char *source, const char *flags);

/* Runs a command with PROFPLUG=WORDS,quiet and its recordings in ./rec, emptied first. */
struct outcome record(const char *words, const char *command);
/* The same for a command that must succeed in silence on stderr. Returns report_of("rec"). */
yajl_val record_ok(const char *words, const char *command);

/* ---- Reading recordings ---- */

yajl_val parse_json(const char *text);
/* `profplug report --json ARGUMENTS` */
yajl_val report_of(const char *arguments);

/* A query is a printf format for steps such as "counters.FD_LIVE.peak", "processes[0].pid" or
   "locks[name=cache_*].locked". [KEY=GLOB] keeps the elements that match, and [*] all. */
PRINTF(2) yajl_val value_at(yajl_val root, const char *query, ...); /* the first, or NULL */
PRINTF(2) int64_t count_at(yajl_val root, const char *query, ...);  /* how many match */
PRINTF(2) int64_t number_at(yajl_val root, const char *query, ...); /* the sum of one or more */
/* One or more strings, numbers or booleans, joined by ";": "descriptors[fd=3].stack[*]". */
PRINTF(2) char *text_at(yajl_val root, const char *query, ...);

/* `profplug export --format folded --counter COUNTER RECORDINGS` */
char *folded(const char *recordings, const char *counter);
/* The sum over the lines whose path matches a glob, such as "main;load" or "*;load". */
int64_t folded_total(const char *lines, const char *glob);

/* ---- Expectations that show both sides; the test goes on after a failure ---- */

struct expectation {
    const char *file;
    int line;
    const char *expression;
};
#define EXPECTATION(expression) ((struct expectation){__FILE__, __LINE__, #expression})
void check_range(struct expectation where, int64_t got, int64_t least, int64_t most);
void check_number(struct expectation where, int64_t got, int64_t wanted);
void check_text(struct expectation where, const char *got, const char *wanted);
void check_part(struct expectation where, const char *text, const char *part, bool is_wanted);
void check_outcome(struct expectation where, struct outcome got, struct outcome wanted);

#define expect_number(got, wanted) check_number(EXPECTATION(got), (got), (wanted))
#define expect_between(got, least, most) check_range(EXPECTATION(got), (got), (least), (most))
#define expect_text(got, wanted) check_text(EXPECTATION(got), (got), (wanted))
#define expect_contains(text, part) check_part(EXPECTATION(text), (text), (part), true)
#define expect_lacks(text, part) check_part(EXPECTATION(text), (text), (part), false)
#define expect_outcome(got, wanted) check_outcome(EXPECTATION(got), (got), (wanted))

#endif
