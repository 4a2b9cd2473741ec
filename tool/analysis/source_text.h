/* Reads the program's source files, for the views that quote them. */
#ifndef ANALYSIS_SOURCE_TEXT_H
#define ANALYSIS_SOURCE_TEXT_H

#include <stdio.h>

/* Tries the path as it was compiled, and then ever shorter ends of it under `folder`, which may be
   NULL. Returns NULL and sets errno if there is no such file. */
FILE *open_source(const char *file, const char *folder);
/* A line of source as it is shown: with spaces for its tabs, and without its ending. */
const char *source_line_text(const char *line);

#endif
