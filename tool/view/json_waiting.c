/* Elapsed time as JSON. */
#include "view/json_parts.h"

#include "analysis/waiting.h"

void write_causes(yajl_gen json, const int64_t by_cause[PP_CAUSES]) {
    json_begin_object(json, "wall_ns");
    for (size_t cause = 0; cause < PP_CAUSES; cause++)
        json_integer(json, cause_name(cause), by_cause[cause]);
    json_end_object(json);
}

void write_line_time(yajl_gen json, const struct line_time *time) {
    json_string(json, "cause", cause_name(time->cause));
    json_string(json, "detail", time->detail);
    json_integer(json, "ns", time->ns);
    json_integer(json, "count", time->count);
    write_place(json, &time->place);
    write_stack(json, time->place.path);
}

static void write_group(yajl_gen json, const struct thread_group *group) {
    struct list times = times_of_group(group);
    json_string(json, "start", group->start ? group->start->name : NULL);
    json_string(json, "made_in_file", group->origin ? group->origin->file : NULL);
    json_integer(json, "made_at_line", group->origin ? group->origin->line : 0);
    json_integer(json, "threads", group->thread_count);
    json_bool(json, "idle", group->is_idle);
    write_causes(json, group->wall_ns);
    json_begin_array(json, "times");
    LIST_EACH (struct line_time, time, &times) {
        struct list behind = line_times_ranked(&time->behind);
        json_begin_object(json, NULL);
        write_line_time(json, time);
        JSON_OBJECTS(json, "behind", &behind, write_line_time);
        json_end_object(json);
    }
    json_end_array(json);
}

void write_thread_groups(yajl_gen json, const struct model *model) {
    struct list groups = ranked_thread_groups(model);
    JSON_OBJECTS(json, "thread_groups", &groups, write_group);
}
