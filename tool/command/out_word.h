/* The out= word of PROFPLUG, which says where recordings go, as `run` reads and writes it. */
#ifndef COMMAND_OUT_WORD_H
#define COMMAND_OUT_WORD_H

#include "base/list.h"

/* Splits at commas and spaces, except within the quotes of an out=. */
struct list split_words(const char *text);
/* The path of the last out= among the words, or NULL. */
const char *output_in(const char *text);
/* The word for a path, quoted. Ends the command if no quotes will do. */
const char *out_word(const char *path);

/* The path is made absolute so that a program that is started after a chdir still records where
   `run` will look. */
const char *made_absolute(const char *path);
/* Checks the path from --output, and makes the folder if it names one. */
void prepare_output(const char *path);

/* The files that a run with these words may have written. The output is a folder, or else a file
   name to which other processes add their pids before any ".prof". */
struct list possible_recordings(const char *words);

#endif
