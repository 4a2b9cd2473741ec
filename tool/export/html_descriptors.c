#include "export/html.h"

static void write_group(yajl_gen json, const struct descriptor_group *group) {
    html_line(json, &group->place);
    html_text(json, "verdict", verdict_name(group->verdict));
    json_integer(json, "suspicion", group->verdict);
    html_text(json, "kinds", descriptor_kinds_text(group->kinds));
    json_integer(json, "live", (int64_t)group->descriptors.count);
    json_integer(json, "opened", group->opened);
    json_integer(json, "closed", group->closed);
    json_integer(json, "oldest", group->oldest_age_ns);
    html_steps(json, leak_finding(group, &group->descriptors));
}

static void write_descriptor(yajl_gen json, const struct descriptor *descriptor) {
    json_integer(json, "pid", descriptor->process->pid);
    json_integer(json, "fd", descriptor->number);
    html_text(json, "kind", descriptor_kind_name(descriptor->kind));
    html_text(json, "target", descriptor->target);
    if (descriptor->state != PP_FD_OPEN)
        return;
    struct place place = place_of(descriptor->stack);
    json_integer(json, "age", descriptor_age_ns(descriptor));
    html_line(json, &place);
}

void html_descriptors(yajl_gen json, const struct model *model) {
    struct list groups = descriptor_groups(model), descriptors = {0};
    LIST_EACH (const struct descriptor, descriptor, &model->descriptors)
        if (descriptor->state == PP_FD_OPEN || descriptor->state == PP_FD_UNSEEN)
            list_add(&descriptors, descriptor);
    JSON_OBJECTS(json, "sites", &groups, write_group);
    JSON_OBJECTS(json, "descriptors", &descriptors, write_descriptor);
}
