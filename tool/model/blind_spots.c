#include "model/blind_spots.h"

#include "base/text.h"

#include <string.h>

static const struct family {
    const char *name; /* as in struct counter's `word` */
    uint32_t words;
} families[] = {
    {"fd", PP_WORD_FD},     {"lock", ANY_LOCK_WORD}, {"calls", PP_WORD_CALLS},
    {"time", PP_WORD_TIME}, {"cpu", PP_WORD_CPU},    {"mem", ANY_MEM_WORD | PP_WORD_MEM_LOST},
    {"wall", PP_WORD_WALL}, {"slow", PP_WORD_SLOW},  {"trace", PP_WORD_TRACE | PP_WORD_TRACE_CALLS},
};
enum { FAMILIES = sizeof families / sizeof *families };

const char *blind_spot_text(enum pp_blind_spot spot) {
    static const char *const texts[] = {
#define PP_BLIND_SPOT(name, text) text,
#include <profplug/blind_spots.def>
    };
    return texts[spot];
}

bool was_stopped(const struct pp_header *header) {
    for (enum pp_blind_spot spot = 0; spot < PP_BLIND_SPOT_KINDS; spot++)
        if (header->blind_spots[spot] == PP_EVERY_WORD)
            return true;
    return false;
}

const char *word_names(uint32_t words) {
    struct list names = {0};
    for (const struct family *family = families; family < families + FAMILIES; family++)
        if (words & family->words)
            list_add(&names, text_format("`%s`", family->name));
    return text_join(&names, ", ");
}

/* Mappings are seen even where the heap is not. */
static bool belongs_to(const struct counter *counter, const struct family *family) {
    if (counter->id == COUNTER_MAP_LIVE)
        return false;
    if (counter->id == COUNTER_MEM_LOST)
        return counter->is_recorded && (family->words & PP_WORD_MEM_LOST);
    return !counter->is_own && counter->word && strcmp(counter->word, family->name) == 0;
}

/* Why this family of words saw nothing in the process, or NULL. The result is always NULL for
   `trace`, which has no counter that would show that. */
static const char *blind_reason_of(const struct model *model, const struct process *process,
                                   const struct family *family) {
    bool has_counter = false;
    LIST_EACH (const struct counter, counter, &model->counters) {
        if (!belongs_to(counter, family))
            continue;
        struct amount total = process_total(process, counter->id);
        if (total.count || total.value)
            return NULL;
        has_counter = true;
    }
    const char *reason = NULL;
    for (enum pp_blind_spot spot = 0; spot < PP_BLIND_SPOT_KINDS && has_counter; spot++)
        if (process->blind_spots[spot] & family->words)
            reason = blind_spot_text(spot);
    return reason;
}

static void withdraw_family(struct model *model, const struct family *family) {
    const char *reason = NULL;
    bool some_process_saw = false;
    LIST_EACH (struct process, process, &model->processes) {
        const char *blind_reason = blind_reason_of(model, process, family);
        if (blind_reason) {
            reason = blind_reason;
            process->words &= ~family->words;
        }
        some_process_saw |= process->words & family->words;
    }
    LIST_EACH (struct counter, counter, &model->counters)
        if (reason && !some_process_saw && belongs_to(counter, family)) {
            counter->is_recorded = false;
            counter->blind_reason = reason;
        }
}

void withdraw_blind_words(struct model *model) {
    for (const struct family *family = families; family < families + FAMILIES; family++)
        withdraw_family(model, family);
}
