/* Parses the values of options. If the text is invalid, each ends the command and says what the
   option takes. */
#ifndef COMMAND_VALUES_H
#define COMMAND_VALUES_H

#include "base/units.h"

#include <sys/types.h>

/* As parse_value reads it. */
int64_t option_value(const char *option, const char *text, enum unit unit);
/* Returns the text's index in `choices`, which ends with NULL. */
unsigned option_choice(const char *option, const char *text, const char *const *choices);
pid_t option_pid(const char *text);

#endif
