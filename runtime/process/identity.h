/* What a recording says about the process and the machine. */
#ifndef PROFPLUG_RUNTIME_IDENTITY_H
#define PROFPLUG_RUNTIME_IDENTITY_H

/* Gathers it once, before the program can change its arguments or environment. */
void pp_learn_identity(const char *words);

void pp_describe_process(void);

#endif
