#include "analysis/counters.h"

#include "base/message.h"
#include "base/text.h"

const struct counter *default_counter(const struct model *model) {
    static const enum counter_id preferred[] = {
        COUNTER_CALL_TIME,  COUNTER_CALL_COUNT, COUNTER_WALL_TIME,
        COUNTER_PERF_TICKS, COUNTER_MEM_TOTAL,  COUNTER_FD_LIVE,
        COUNTER_LOCK_WAIT,  COUNTER_FD_USED,    COUNTER_LOCK_COUNT};
    for (size_t i = 0; i < sizeof preferred / sizeof *preferred; i++)
        if (model_counter(model, preferred[i])->total.value)
            return model_counter(model, preferred[i]);
    LIST_EACH (const struct counter, counter, &model->counters)
        if (counter->is_recorded && counter->id != COUNTER_THREAD_USED &&
            counter->id != COUNTER_THREAD_LIVE) /* these come with any word */
            return counter;
    return model_counter(model, COUNTER_CALL_COUNT);
}

const struct counter *counter_named(const struct model *model, const char *name) {
    const struct counter *found = model_find_counter(model, name);
    if (found)
        return found;
    struct list names = {0};
    LIST_EACH (const struct counter, counter, &model->counters)
        list_add(&names, counter->name);
    fail("there is no counter '%s'; choose from %s", name, text_join(&names, ", "));
}

const char *explain_unrecorded(const struct counter *counter) {
    if (counter->blind_reason)
        return text_format("%s was not recorded: %s", counter->name, counter->blind_reason);
    return text_format("%s was not recorded; run the program again with `%s` in PROFPLUG",
                       counter->name, counter->word);
}
