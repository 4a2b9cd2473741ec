/* One offline page: the files of html/, and after them the model as JSON, which their script turns
   into elements. No text of the program's ever passes through the HTML parser. */
#ifndef EXPORT_HTML_H
#define EXPORT_HTML_H

#include "analysis/findings.h"
#include "analysis/flame.h"
#include "base/json.h"
#include "export/exporter.h"

/* `profplug diff --html`. `counter` is a name, or NULL for all that both have. */
void export_html_diff(FILE *out, const struct model *before, const struct model *after,
                      const char *counter);

/* ---- html_parts.c: what every section uses ---- */

/* Writes the page, and opens the object that holds its data. */
yajl_gen html_begin(FILE *out);
void html_end(yajl_gen json, FILE *out);

void html_text(yajl_gen json, const char *key, const char *text);
/* These write members of the open object. A place is a line with its value and its callers. */
void html_line(yajl_gen json, const struct place *place);
void html_place(yajl_gen json, const struct place *place);
void html_steps(yajl_gen json, const struct finding *finding);
void html_finding(yajl_gen json, const struct finding *finding);
/* What was recorded, and what its figures lack. */
void html_origin(yajl_gen json, const struct model *model);

/* ---- html_profile.c ---- */

void html_function(yajl_gen json, const struct function *function);
void html_counter_facts(yajl_gen json, const struct model *model, const struct counter *counter,
                        enum unit unit, bool is_estimate);
/* A tree that compares two runs has each node's earlier value too. */
void html_tree(yajl_gen json, const struct flame *root, bool has_before);
void html_counters(yajl_gen json, const struct export_request *request);

/* ---- A file for each ---- */

void html_sources(yajl_gen json, const struct export_request *request);
void html_descriptors(yajl_gen json, const struct model *model);
void html_waits(yajl_gen json, const struct model *model);
void html_memory(yajl_gen json, const struct model *model);
void html_processes(yajl_gen json, const struct model *model);

#endif
