/* Looking at the plugin's records through the runtime's reader, with no runtime. */
#ifndef TESTSUITE_PLUGIN_RECORDS_H
#define TESTSUITE_PLUGIN_RECORDS_H

/* Builds ./library.so with the plugin, from a source in programs/plugin. */
void build_library(const char *source, const char *flags);

/* The output of programs/plugin/print_records.c for ./library.so. */
char *print_records(const char *what);

#endif
