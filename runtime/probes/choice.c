#include "probes/choice.h"

#include "base/glob.h"
#include "base/options.h"
#include "base/recording.h"
#include "slow/slow.h"

const struct pp_probed_word pp_probed_words[PP_CHOICES] = {
    [PP_CHOICE_CALLS] = {"calls", PP_WORD_CALLS},
    [PP_CHOICE_TIME] = {"time", PP_WORD_TIME},
    [PP_CHOICE_TRACE] = {"trace", PP_WORD_TRACE_CALLS},
    [PP_CHOICE_SLOW] = {"slow", PP_WORD_SLOW},
};

uint32_t pp_words_of_probes;

static uint64_t matched_globs[PP_CHOICES];

static uint64_t globs_that_choose(const char *globs, const struct pp_code *code) {
    static char buffer[1024];
    if (pp_equal(globs, "*"))
        return 1;
    struct pp_definition source = pp_definition_of(code);
    struct pp_text name = pp_text_in(buffer, sizeof buffer);
    pp_append_all(&name, source.scope, *source.scope ? "::" : "", source.name);
    return pp_matching_globs(globs, source.location.name) | pp_matching_globs(globs, buffer);
}

uint32_t pp_words_for_function(const struct pp_code *code) {
    uint32_t words = 0;
    for (size_t i = 0; i < PP_CHOICES; i++) {
        uint32_t word = pp_words_of_probes & pp_probed_words[i].word;
        uint64_t matching = word ? globs_that_choose(pp_options.globs[i], code) : 0;
        matched_globs[i] |= matching;
        words |= matching ? word : 0;
    }
    /* Times are shown with their calls, and throttle judges by the two. */
    if ((words & PP_WORD_TIME) ||
        ((words & ~PP_WORD_SLOW) && (pp_words_of_probes & PP_WORD_THROTTLE)))
        words |= PP_WORD_CALLS;
    return words;
}

static void describe_unmatched_globs(struct pp_text *text, enum pp_choice choice) {
    const char *globs = pp_options.globs[choice];
    uint64_t matched = matched_globs[choice] | pp_matching_globs(globs, "") |
                       (choice == PP_CHOICE_SLOW ? pp_globs_of_slow_regions() : 0);
    bool is_named = false;
    for (uint64_t bit = 1; *globs; bit = pp_next_glob_bit(bit)) {
        size_t length = pp_glob_length(globs);
        if (!(matched & bit)) {
            if (!is_named)
                pp_append_all(text, text->length ? "; " : "", pp_probed_words[choice].name);
            is_named = true;
            pp_append(text, ":fn=");
            pp_append_part(text, globs, length);
        }
        globs += length + (globs[length] != '\0');
    }
    if (is_named)
        pp_append_all(text,
                      " matches no function that has probes (one that is always inlined has none)",
                      choice == PP_CHOICE_SLOW ? ", and no region so far" : "");
}

void pp_describe_unmatched_words(struct pp_text *text) {
    for (enum pp_choice choice = 0; choice < PP_CHOICES; choice++)
        if (pp.counting & pp_probed_words[choice].word)
            describe_unmatched_globs(text, choice);
}

void pp_forget_matches(void) {
    pp_zero(matched_globs, sizeof matched_globs);
}
