#include "base/options.h"

#include "base/glob.h"
#include "base/text.h"

enum {
    LONGEST_NAME = 40,
    DEFAULT_HZ = 500,
    DEFAULT_DUMPS_KEPT = 10,
    DEFAULT_SLOW_KEPT = 10,
    DEFAULT_TRACE_SIZE = 4 << 20,
    DEFAULT_HEAP_SAMPLE_BYTES = 512 << 10,
    LIGHT = PP_WORD_FD | PP_WORD_LOCK_CONTENDED | PP_WORD_CPU | PP_WORD_MEM_SAMPLE | PP_WORD_TRACK,
    ON = PP_WORD_FD | PP_WORD_LOCK | PP_WORD_CPU | PP_WORD_TRACK,
    TIME = PP_WORD_CALLS | PP_WORD_TIME,
};

struct pp_options pp_options;

struct parser {
    const char *at, *word;
    const char *after_bare_path; /* where the rest of it would be, if it has a space */
    struct pp_options *options;
    bool has_glob; /* the word being read */
    struct pp_text complaint;
};

#define FIELD(name) offsetof(struct pp_options, name)

/* Each setter reads any value at parser->at, and returns what is wrong with it or null. */
typedef const char *setter(struct parser *parser, int choice);

/* ---- Reading values ---- */

static bool ends_word(char c) {
    return !c || c == ',' || c == ' ' || (c >= '\t' && c <= '\r');
}

static bool ends_part(char c) {
    return ends_word(c) || c == ':';
}

static const char *set_flag(struct parser *parser, int offset) {
    *((bool *)parser->options + offset) = true;
    return NULL;
}

static const char *set_trace_mode(struct parser *parser, int mode) {
    parser->options->trace_mode = (enum pp_trace_mode)mode;
    return NULL;
}

static const char *clear_word(struct parser *parser, int word) {
    parser->options->words &= ~(uint32_t)word;
    return NULL;
}

static bool read_value(struct parser *parser, enum pp_quantity quantity, uint64_t *value) {
    return pp_read_quantity(&parser->at, quantity, value) && ends_part(*parser->at);
}

enum number { HZ, HEAP_SAMPLE, TRACE_SIZE, DUMP_PERIOD, DUMPS_KEPT, SLOW_LIMIT, SLOW_KEPT };

static const struct range {
    size_t offset;
    uint64_t least, most;
    enum pp_quantity quantity;
    bool may_be_zero;
    const char *needs;
} ranges[] = {
    [HZ] = {FIELD(sample_hz), 1, 10000, PP_AS_COUNT, false, "needs a whole number from 1 to 10000"},
    [HEAP_SAMPLE] = {FIELD(heap_sample_bytes), 1, 1 << 30, PP_AS_SIZE, false,
                     "needs a number of bytes from 1 to 1G, such as 512K"},
    [TRACE_SIZE] = {FIELD(trace_size), 32 << 10, 16ULL << 30, PP_AS_SIZE, false,
                    "needs a number of bytes from 32K to 16G, such as 8M"},
    [DUMP_PERIOD] = {FIELD(dump_every_ns), 10000000, UINT64_MAX, PP_AS_TIME, true,
                     "needs a time of at least 10ms, such as 30s or 5m, or 0 for never"},
    [DUMPS_KEPT] = {FIELD(dump_keep), 1, UINT64_MAX, PP_AS_COUNT, false,
                    "needs a whole number from 1 up"},
    [SLOW_LIMIT] = {FIELD(slow_over_ns), 0, 1ULL << 50, PP_AS_TIME, true,
                    "needs a time, such as 50ms"},
    [SLOW_KEPT] = {FIELD(slow_keep), 1, PP_MOST_SLOW_CALLS, PP_AS_COUNT, false,
                   "needs a whole number from 1 to 1000"},
};

static const char *set_number(struct parser *parser, int number) {
    const struct range *range = &ranges[number];
    uint64_t value = 0;
    if (!read_value(parser, range->quantity, &value) || value > range->most ||
        (value < range->least && (value || !range->may_be_zero)))
        return range->needs;
    *(uint64_t *)((char *)parser->options + range->offset) = value;
    return NULL;
}

static const char *set_dump_limit(struct parser *parser, int total) {
    static const enum pp_quantity quantities[] = {
#define PP_TOTAL(name, word, quantity) quantity,
#include "base/totals.def"
    };
    uint64_t limit = 0;
    if (!read_value(parser, quantities[total], &limit))
        return pp_quantity_needs(quantities[total]);
    parser->options->dump_limits[total] = limit;
    return NULL;
}

static const char *set_path(struct parser *parser, int offset) {
    char quote = *parser->at == '\'' || *parser->at == '"' ? *parser->at++ : '\0';
    const char *start = parser->at;
    while (*parser->at && (quote ? *parser->at != quote : !ends_word(*parser->at)))
        parser->at++;
    size_t length = (size_t)(parser->at - start);
    if (quote && !*parser->at)
        return "has a quote that is not closed";
    parser->at += quote != '\0';
    if (!length || length >= PATH_MAX || !ends_word(*parser->at))
        return "needs a path of at most 4095 bytes, in quotes if it has a space or comma";
    parser->after_bare_path = !quote && *parser->at == ' ' ? parser->at + 1 : NULL;
    struct pp_text path = pp_text_in((char *)parser->options + offset, PATH_MAX);
    pp_append_part(&path, start, length);
    return NULL;
}

bool pp_add_glob(struct pp_options *options, enum pp_choice choice, const char *glob,
                 size_t length) {
    char *globs = options->globs[choice];
    size_t before = pp_length(globs);
    struct pp_text text = {globs, before, sizeof options->globs[choice], false};
    pp_append(&text, before ? (const char[]){PP_GLOB_SEPARATOR, '\0'} : "");
    pp_append_part(&text, glob, length);
    if (text.cut)
        globs[before] = '\0';
    return !text.cut;
}

/* C++'s :: is part of the glob, and so is whatever stands in quotes. */
static const char *set_glob(struct parser *parser, int choice) {
    char quote = *parser->at == '\'' || *parser->at == '"' ? *parser->at++ : '\0';
    const char *start = parser->at;
    const char *end = start;
    while (*end && (quote ? *end != quote : !ends_part(*end) || pp_starts_with(end, "::")))
        end += *end == ':' && !quote ? 2 : 1;
    parser->at = end + (quote && *end);
    parser->has_glob = true;
    if (quote && !*end)
        return "has a quote that is not closed";
    if (end == start || !ends_part(*parser->at) ||
        !pp_add_glob(parser->options, (enum pp_choice)choice, start, (size_t)(end - start)))
        return "needs a function's name, or a pattern such as parse_*; at most 500 bytes in all";
    return NULL;
}

/* A word's options are rows of their own. A name that ends in = takes a value. */
/* ---- The table of words ---- */

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): this order reads best */
static const struct row {
    const char *name;
    uint32_t words;
    setter *set;
    int choice;
} rows[] = {
    {"trace:nocalls", 0, clear_word, PP_WORD_TRACE_CALLS}, /* in the place of its row below */
#define PP_WORD(name, bits, text, also) {text, (bits) | (also), NULL, 0},
#include "profplug/words.def"
    {"fd:all", PP_WORD_FD, NULL, 0},
    {"mutex", PP_WORD_LOCK, NULL, 0},
    {"mutex:contended", PP_WORD_LOCK_CONTENDED, NULL, 0},
    {"calls:fn=", PP_WORD_CALLS, set_glob, PP_CHOICE_CALLS},
    {"time:fn=", TIME, set_glob, PP_CHOICE_TIME},
    {"cpu:hz=", PP_WORD_CPU, set_number, HZ},
    {"perf", PP_WORD_CPU, NULL, 0},
    {"perf:hz=", PP_WORD_CPU, set_number, HZ},
    {"mem:sample=", PP_WORD_MEM_SAMPLE, set_number, HEAP_SAMPLE},
    {"trace:ring", 0, set_trace_mode, PP_TRACE_RING},
    {"trace:stream", 0, set_trace_mode, PP_TRACE_STREAM},
    {"trace:stop", 0, set_trace_mode, PP_TRACE_STOP},
    {"trace:size=", 0, set_number, TRACE_SIZE},
    {"trace:fn=", 0, set_glob, PP_CHOICE_TRACE},
    {"slow:fn=", 0, set_glob, PP_CHOICE_SLOW},
    {"slow:over=", 0, set_number, SLOW_LIMIT},
    {"slow:keep=", 0, set_number, SLOW_KEPT},
    {"slow:dump", 0, set_flag, FIELD(slow_dumps)},
    {"light", LIGHT, NULL, 0},
    {"on", ON, NULL, 0},
    {"1", ON, NULL, 0},
    {"all", ON | TIME | PP_WORD_MEM | PP_WORD_WALL, NULL, 0},
    {"off", 0, set_flag, FIELD(off)},
    {"0", 0, set_flag, FIELD(off)},
    {"paused", PP_WORD_CONTROL, set_flag, FIELD(paused)},
    {"dump:every=", 0, set_number, DUMP_PERIOD},
    {"dump:keep=", 0, set_number, DUMPS_KEPT},
#define PP_TOTAL(name, word, quantity) {"dump:" #name "=", 0, set_dump_limit, PP_TOTAL_##name},
#include "base/totals.def"
    {"out=", 0, set_path, FIELD(out)},
    {"quiet", 0, set_flag, FIELD(quiet)},
    {"report", 0, set_flag, FIELD(report)},
    {"clock:monotonic", 0, set_flag, FIELD(monotonic_clock)},
};

static const struct row *const rows_end = rows + sizeof rows / sizeof *rows;

static const struct row *row_named(const char *name) {
    for (const struct row *row = rows; row < rows_end; row++) {
        if (pp_equal(row->name, name))
            return row;
    }
    return NULL;
}

/* ---- Suggesting a word ---- */

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* The Levenshtein distance from TYPED to NAME, ignoring case. */
static size_t distance(const char *typed, const char *name) {
    size_t costs[LONGEST_NAME + 1];
    size_t length = smaller(pp_length(name), LONGEST_NAME);
    for (size_t j = 0; j <= length; j++)
        costs[j] = j;
    for (size_t i = 0; typed[i]; i++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 0; j < length; j++) {
            size_t replaced = diagonal + ((typed[i] | ' ') != (name[j] | ' '));
            diagonal = costs[j + 1];
            costs[j + 1] = smaller(replaced, smaller(costs[j], diagonal) + 1);
        }
    }
    return costs[length];
}

static const char *nearest_name(const char *typed) {
    const struct row *nearest = rows;
    for (const struct row *row = rows; row < rows_end; row++) {
        if (distance(typed, row->name) < distance(typed, nearest->name))
            nearest = row;
    }
    return nearest->name;
}

/* ---- Parsing ---- */

/* Adds to NAME the part at parser->at, up to and including any =. */
static void read_name(struct parser *parser, struct pp_text *name) {
    for (char c = '\0'; c != '=' && !ends_part(*parser->at); parser->at++) {
        c = *parser->at;
        pp_append_part(name, (unsigned char)c < ' ' ? "?" : parser->at, 1);
    }
}

static void complain_of_unknown(struct parser *parser, const char *name) {
    pp_append_all(&parser->complaint, "unknown word \"", name, "\"; ");
    if (parser->word == parser->after_bare_path)
        pp_append(&parser->complaint, "if it is part of the path, write out=\"PATH\"; or ");
    pp_append_all(&parser->complaint, "did you mean \"", nearest_name(name),
                  "\"? The main ones are on, light, all, fd, lock, calls, time, cpu, mem, wall, "
                  "slow, trace and track");
}

static bool apply(struct parser *parser, const char *name) {
    const struct row *row = row_named(name);
    if (!row) {
        complain_of_unknown(parser, name);
        return false;
    }
    const char *fault = row->set ? row->set(parser, row->choice) : NULL;
    parser->options->words |= row->words;
    if (fault)
        pp_append_all(&parser->complaint, "\"", name, "\" ", fault);
    return !fault;
}

/* A word with no :fn= applies to every function. */
static void choose_all_functions(struct pp_options *options, const char *word) {
    static const struct {
        const char *word;
        enum pp_choice choice;
    } choices[] = {{"calls", PP_CHOICE_CALLS},
                   {"time", PP_CHOICE_TIME},
                   {"all", PP_CHOICE_TIME},
                   {"trace", PP_CHOICE_TRACE},
                   {"slow", PP_CHOICE_SLOW}};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (pp_equal(word, choices[i].word))
            pp_copy(options->globs[choices[i].choice], "*", sizeof "*");
}

/* For these words an option replaces the word: fd:used is less than `fd`. For the others it adds to
   the word, as in trace:ring. */
static bool is_replaced_by_option(const char *word) {
    static const char *const words[] = {"fd", "lock", "mutex", "mem", "clock", "dump"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (pp_equal(word, words[i]))
            return true;
    return false;
}

static bool parse_word(struct parser *parser) {
    char buffer[LONGEST_NAME + 1];
    struct pp_text name = pp_text_in(buffer, sizeof buffer);
    read_name(parser, &name);
    size_t word_length = name.length;
    parser->has_glob = false;
    bool is_good = (*parser->at == ':' && is_replaced_by_option(buffer)) || apply(parser, buffer);
    for (; is_good && *parser->at == ':'; name.length = word_length) {
        pp_append_part(&name, parser->at++, 1);
        read_name(parser, &name);
        is_good = apply(parser, buffer);
    }
    buffer[word_length] = '\0';
    if (!parser->has_glob)
        choose_all_functions(parser->options, buffer);
    return is_good;
}

/* Drops lock:contended and mem:sample where `lock` or `mem` is on, since those record more. */
static uint32_t without_light_forms(uint32_t words) {
    return words & ~((words & PP_WORD_LOCK ? PP_WORD_LOCK_CONTENDED : 0) |
                     (words & PP_WORD_MEM ? PP_WORD_MEM_SAMPLE : 0));
}

uint32_t pp_with_implied_words(uint32_t words) {
    words |= words & PP_WORD_SLOW ? PP_WORD_WALL : 0;
    words |= words & PP_WORD_WALL ? PP_WORD_CPU | PP_WORD_LOCK_CONTENDED : 0;
    return without_light_forms(words);
}

static void settle_words(struct pp_options *options, bool may_default) {
    if (options->words & PP_WORD_THROTTLE)
        options->words |= PP_WORD_CALLS;
    if (!(options->words & ~PP_WORD_CONTROL) && (may_default || options->words))
        options->words |= ON;
    if ((options->words & PP_WORD_THROTTLE) &&
        !(options->words & (PP_WORD_TRACE_CALLS | PP_WORD_TIME))) {
        options->words |= TIME;
        char *chosen = options->globs[PP_CHOICE_CALLS];
        pp_add_glob(options, PP_CHOICE_TIME, *chosen ? chosen : "*", SIZE_MAX);
    }
    options->words = without_light_forms(options->words);
    if (options->words)
        options->words |= PP_WORD_USER;
}

static bool parse(const char *text, struct pp_options *options, pp_complaint *complain,
                  void *context, bool may_default) {
    struct parser parser = {.at = text, .options = options};
    bool all_good = true;
    bool any_word = false;
    while (*parser.at) {
        if (ends_word(*parser.at)) {
            parser.at++;
            continue;
        }
        char complaint[256];
        parser.complaint = pp_text_in(complaint, sizeof complaint);
        parser.word = parser.at;
        any_word = true;
        if (parse_word(&parser))
            continue;
        all_good = false;
        complain(context, complaint);
        while (!ends_word(*parser.at))
            parser.at++;
    }
    settle_words(options, may_default && any_word && all_good);
    if (options->off)
        options->words = 0;
    return all_good;
}

bool pp_parse_options(const char *text, struct pp_options *options, pp_complaint *complain,
                      void *context) {
    pp_zero(options, sizeof *options);
    options->sample_hz = DEFAULT_HZ;
    options->heap_sample_bytes = DEFAULT_HEAP_SAMPLE_BYTES;
    options->trace_size = DEFAULT_TRACE_SIZE;
    options->dump_keep = DEFAULT_DUMPS_KEPT;
    options->slow_keep = DEFAULT_SLOW_KEPT;
    return parse(text, options, complain, context, true);
}

bool pp_parse_more_options(const char *text, struct pp_options *options, pp_complaint *complain,
                           void *context) {
    return parse(text, options, complain, context, false);
}
