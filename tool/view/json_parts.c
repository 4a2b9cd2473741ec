#include "view/json_parts.h"

static void write_frame(yajl_gen json, const struct frame *frame) {
    json_string(json, "function", frame->function->name);
    json_string(json, "file", frame->file);
    json_integer(json, "line", frame->flags & FRAME_CALL_SITE ? frame->line : 0);
    json_string(json, "module", frame->module ? frame->module->path : "");
    json_bool(json, "inlined", frame->flags & FRAME_INLINED);
}

void write_stack(yajl_gen json, const struct path *path) {
    struct list frames = path_frames(path);
    json_begin_array(json, "stack");
    LIST_EACH (const struct frame, frame, &frames)
        json_string(json, NULL, frame->function->name);
    json_end_array(json);
    JSON_OBJECTS(json, "frames", &frames, write_frame);
}

void write_place(yajl_gen json, const struct place *place) {
    json_string(json, "function", place->function->name);
    json_string(json, "file", place->file);
    json_integer(json, "line", (int64_t)place->line);
    json_string(json, "via", place->library);
}

void write_places(yajl_gen json, const struct list *places, const char *value_key,
                  const char *mode) {
    LIST_EACH (const struct place, place, places) {
        json_begin_object(json, NULL);
        write_place(json, place);
        json_integer(json, value_key, place->value);
        if (mode)
            json_string(json, "mode", mode);
        json_end_object(json);
    }
}

static void write_step(yajl_gen json, const struct finding_step *step) {
    json_string(json, "what", step_label(step));
    json_string(json, "lock", step->lock_name);
    write_place(json, &step->place);
    write_stack(json, step->place.stack);
}

void write_finding(yajl_gen json, const struct finding *finding) {
    json_string(json, "kind", finding_kind_name(finding->kind));
    json_string(json, "message", finding->title);
    json_string(json, "advice", finding->advice);
    json_integer(json, "count", finding->count);
    json_integer(json, "pid", finding->process->pid);
    write_place(json, finding->culprit);
    JSON_OBJECTS(json, "steps", &finding->steps, write_step);
}

void write_process_facts(yajl_gen json, const struct process *process) {
    json_integer(json, "pid", process->pid);
    json_string(json, "program", process->program);
    json_string(json, "state", process_state_name(process->state));
    json_string(json, "command", process->command);
    json_string(json, "host", process->host);
    json_string(json, "kernel", process->kernel);
    json_string(json, "processor", process->processor);
    json_string(json, "version", process->writer_version);
    json_string(json, "reason", process->reason);
}
