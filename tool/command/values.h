/* The values of options. Each ends the command, saying what it takes, if the text is none. */
#ifndef COMMAND_VALUES_H
#define COMMAND_VALUES_H

#include "base/units.h"

#include <sys/types.h>

/* As parse_value reads it. */
int64_t option_value(const char *option, const char *text, enum unit unit);
/* Its place among `choices`, which end with NULL. */
unsigned option_choice(const char *option, const char *text, const char *const *choices);
pid_t option_pid(const char *text);

#endif
