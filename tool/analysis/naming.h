/* How places, functions, threads and locks are written in text for people. */
#ifndef ANALYSIS_NAMING_H
#define ANALYSIS_NAMING_H

#include "analysis/places.h"

/* "function  file.c:12  via library", with a long C++ name shortened. */
const char *place_text(const struct place *place);
/* The same followed by as many of its callers as fit in about `columns`. They start with "e.g."
   if most of its value came by other paths. */
const char *place_text_with_callers(const struct place *place, size_t columns);
/* The callers alone, innermost first. */
const char *callers_text(const struct place *place, size_t columns);

/* "file.c:12", without the folder. Empty if the file is unknown. */
const char *location_text(const char *file, uint64_t line);
/* A library's name, without its folder and version. */
const char *library_text(const char *library);
/* Shortens a name to at most `columns`. It drops template arguments first, and then outer
   scopes. */
const char *short_name(const char *name, size_t columns);

/* `pattern` is a name or a glob, with or without its namespaces and classes. */
bool name_matches(const char *name, const char *pattern);
/* The same, or the function's symbol. */
bool function_matches(const struct function *function, const char *pattern);

/* "thread 4243 (worker)" */
const char *thread_title(const struct thread *thread);
/* "table_lock (read)" */
const char *lock_claim_text(const struct lock_claim *claim);
/* "lru_locks[] (256)" */
const char *lock_class_title(const struct lock_class *lock_class);
/* " (41 ms)", or nothing if it is unknown. */
const char *claim_age_text(const struct thread *thread, const struct lock_claim *claim);
/* The same for the thread's wait. */
const char *wait_age_text(const struct thread *thread);
/* "waits for table_lock", "waits on condition ready" or "is blocked in io: read" */
const char *wait_text(const struct thread *thread);
/* "worker", or "a lambda in main (std::thread at pool.cc:40)" */
const char *start_text(const struct function *start, const struct frame *origin);

#endif
