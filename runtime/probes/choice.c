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

static uint32_t matched_words;

static bool is_chosen(const char *globs, const struct pp_code *code) {
    static char buffer[1024];
    if (pp_matches_any_glob(globs, pp_follow(&code->name)))
        return true;
    struct pp_source_name source = pp_source_name_of(code);
    struct pp_text name = pp_text_in(buffer, sizeof buffer);
    pp_append_all(&name, source.scope, *source.scope ? "::" : "", source.name);
    return pp_matches_any_glob(globs, buffer);
}

uint32_t pp_words_for_function(const struct pp_code *code) {
    uint32_t words = 0;
    for (size_t i = 0; i < PP_CHOICES; i++)
        if ((pp.counting & pp_probed_words[i].word) && is_chosen(pp_options.globs[i], code))
            words |= pp_probed_words[i].word;
    matched_words |= words;
    /* Times are shown with their calls, and throttle judges by the two. */
    if ((words & PP_WORD_TIME) || ((words & ~PP_WORD_SLOW) && (pp.counting & PP_WORD_THROTTLE)))
        words |= PP_WORD_CALLS;
    return words;
}

void pp_describe_unmatched_words(struct pp_text *text) {
    for (size_t i = 0; i < PP_CHOICES; i++) {
        const char *globs = pp_options.globs[i];
        if (!(pp.counting & pp_probed_words[i].word & ~matched_words) || !*globs ||
            (i == PP_CHOICE_SLOW && pp_has_slow_subjects()) || pp_matches_any_glob(globs, ""))
            continue;
        pp_append_all(text, text->length ? "; " : "", pp_probed_words[i].name, ":fn=");
        for (; *globs; globs++)
            pp_append_part(text, *globs == PP_GLOB_SEPARATOR ? ":fn=" : globs,
                           *globs == PP_GLOB_SEPARATOR ? SIZE_MAX : 1);
        pp_append(text,
                  " matches no function that has probes (one that is always inlined has none)");
        pp_append(text, i == PP_CHOICE_SLOW ? ", and no region so far" : "");
    }
}

void pp_forget_matches(void) {
    matched_words = 0;
}
