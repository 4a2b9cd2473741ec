/* The file that -o names. A NULL path is the standard output, which main() checks. Each of these
   ends the command if it cannot do its job. */
#ifndef COMMAND_OUTPUT_H
#define COMMAND_OUTPUT_H

#include <stdio.h>

/* The path for -o's argument. It refuses a recording. */
const char *output_path(const char *argument);
/* Call it after the input is read, so that bad input leaves an earlier output as it was. */
FILE *output_open(const char *path);
void output_close(FILE *out, const char *path);

#endif
