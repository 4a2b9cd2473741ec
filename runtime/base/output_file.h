/* The name of the recording, and its safe creation. */
#ifndef PROFPLUG_RUNTIME_OUTPUT_FILE_H
#define PROFPLUG_RUNTIME_OUTPUT_FILE_H

#include <linux/limits.h>
#include <stdbool.h>

/* What the program is called, in the file's name and in the recording. */
const char *pp_program_name(void);

/* Works out all of the name but the pid now, so that a later chdir or setenv does not move a
   child's file. */
void pp_settle_output_name(void);

/* Creates and locks a file that no other process writes, and stores its name in PATH. Returns the
   descriptor or a negated errno. */
long pp_create_output_file(char path[PATH_MAX], bool is_child);

#endif
