/* Says what a report's figures lack. */
#include "view/report.h"

#include "analysis/caveats.h"
#include "view/screen.h"

/* Returns the executable if it has frames but none of them has a line. Otherwise returns NULL. */
static const struct module *program_without_lines(const struct model *model) {
    const struct module *program = NULL;
    LIST_EACH (const struct frame, frame, &model->frames.entries) {
        if (!frame->module || !frame->module->is_program || frame->module->failure)
            continue;
        if (frame->line)
            return NULL;
        program = frame->module;
    }
    return program;
}

void show_caveats(const struct model *model) {
    struct list caveats = find_caveats(model);
    const struct module *stripped = program_without_lines(model);
    if (caveats.count || stripped)
        screen_title("What these figures lack");
    LIST_EACH (const struct caveat, caveat, &caveats)
        screen_say(caveat->hides_problems ? STYLE_SUSPECT : STYLE_PLAIN, 2, "%s", caveat->text);
    if (stripped)
        screen_say(STYLE_PLAIN, 2,
                   "%s has no debug information, so its code has no lines; install that, set "
                   "DEBUGINFOD_URLS, or build with -g",
                   stripped->path);
}

void warn_if_incomplete(const struct model *model) {
    struct list caveats = find_caveats(model);
    LIST_EACH (const struct caveat, caveat, &caveats)
        if (caveat->hides_problems) {
            screen_say(STYLE_SUSPECT, 0, "Incomplete: %s", caveat->text);
            return;
        }
}
