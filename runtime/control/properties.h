/* The numbers that `get` and `set` reach: the runtime's own, and the allocator's. */
#ifndef PROFPLUG_RUNTIME_PROPERTIES_H
#define PROFPLUG_RUNTIME_PROPERTIES_H

#include "base/options.h"
#include "base/text.h"

/* Each returns whether it was done. REPLY gets the value, or the reason why not. */
bool pp_get_property(const char *name, struct pp_text *reply);
bool pp_set_property(const char *name, const char *value, struct pp_text *reply);

void pp_list_properties(struct pp_text *reply);

/* Parses WORDS into OPTIONS, on top of the present settings. Only `words` and `globs` start
   empty. */
bool pp_read_more_options(const char *words, struct pp_options *options, struct pp_text *reply);

/* Puts the sampling rate and the settings for dumps into force. */
void pp_adopt_settings(const struct pp_options *options);

#endif
