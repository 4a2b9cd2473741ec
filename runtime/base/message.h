/* Lines for the user, on the standard error that the process started with. */
#ifndef PROFPLUG_RUNTIME_MESSAGE_H
#define PROFPLUG_RUNTIME_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

void pp_remember_stderr(void);

/* False once descriptor 2 has been closed, or has become some other file. */
bool pp_stderr_is_unchanged(void);

/* Writes "profplug: ", the texts and a newline. */
#define pp_say(...) pp_say_parts((const char *const[]){__VA_ARGS__, 0})
void pp_say_parts(const char *const parts[]);

/* What errno value ERROR, or its negation, means. */
const char *pp_error_text(long error);

/* From now on messages are added to BUFFER, and not written. */
void pp_divert_messages(char *buffer, size_t size);

#endif
