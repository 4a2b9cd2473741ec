#include "export/columns.h"

#include "analysis/counters.h"

struct list recorded_counters(const struct model *model) {
    struct list counters = {0};
    LIST_EACH (const struct counter, counter, &model->counters)
        if (counter->is_recorded)
            list_add(&counters, counter);
    if (!counters.count)
        list_add(&counters, default_counter(model));
    return counters;
}

struct list requested_counters(const struct export_request *request) {
    if (!request->counter)
        return recorded_counters(request->model);
    struct list counters = {0};
    list_add(&counters, request->counter);
    return counters;
}

const struct counter *leading_counter(const struct export_request *request) {
    return request->counter ? request->counter : default_counter(request->model);
}
