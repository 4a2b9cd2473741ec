#include "view/check_results.h"

#include "analysis/naming.h"
#include "base/text.h"

#include <inttypes.h>

enum { CALLER_COLUMNS = 160 };

void print_check_message(const struct place *place, const char *severity, const char *text) {
    const char *where =
        place && *place->file ? text_format("%s:%" PRIu64, place->file, place->line) : "profplug";
    puts(text_for_terminal(text_format("%s: %s: %s", where, severity, text)));
}

void print_check_result(const struct check_result *result) {
    print_check_message(result->place, result->is_error ? "error" : "warning",
                        result->rule ? text_format("%s [%s]", result->text, result->rule)
                                     : result->text);
    LIST_EACH (const struct finding_step, step, &result->steps)
        print_check_message(&step->place, "note",
                            text_format("%s: %s", step_label(step),
                                        place_text_with_callers(&step->place, CALLER_COLUMNS)));
    if (result->advice)
        print_check_message(result->place, "note", result->advice);
}
