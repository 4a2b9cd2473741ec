/* The answer to `status`. */
#ifndef PROFPLUG_RUNTIME_STATUS_H
#define PROFPLUG_RUNTIME_STATUS_H

#include "base/text.h"

void pp_describe_status(struct pp_text *reply);

/* As they would be typed, or "nothing". */
void pp_append_words(struct pp_text *text, uint32_t words);

#endif
