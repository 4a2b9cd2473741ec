/* Recordings written by hand, for states that a real program cannot be relied on to reach. A tick
   is a nanosecond. */
#ifndef MADE_RECORDING_H
#define MADE_RECORDING_H

#include <profplug/format.h>
#include <stddef.h>

#define SECOND UINT64_C(1000000000)

struct made {
    struct pp_header *header; /* the records follow it, and never move */
    pp_ref thread;            /* that new nodes belong to */
};

/* A process that exited after `duration`, with one thread and every counter. */
struct made made_start(pp_ticks duration);
/* Describes the counters of `fd` and `mem` if those words are on, writes it out, and frees it. */
void made_save(struct made *made, const char *path);

void *made_record(struct made *made, enum pp_type type, size_t size);
#define MADE_RECORD(made, type, name) ((struct name *)made_record(made, type, sizeof(struct name)))
pp_ref made_ref(const struct made *made, const void *record);
pp_ref made_string(struct made *made, const char *text);

/* Numbers the functions from 1. Each is in "app.c", at ten times its number. */
void made_functions(struct made *made, const char *const *names, size_t count);
/* `parent` may be NULL. */
struct pp_node *made_call(struct made *made, const struct pp_node *parent, uint32_t function);

/* A file that need not exist. One that does is known by its size and time. */
pp_ref made_object(struct made *made, const char *path, uint32_t flags);
/* A line of a plugin-built function of "app.c", which starts at the multiple of ten below it. */
struct pp_site *made_site(struct made *made, const char *function, uint32_t line);
/* Adds a line of a function that is inlined at the site's last. */
struct pp_site *made_inlined(struct made *made, struct pp_site *site, const char *function,
                             const char *file, uint32_t line);
/* A site that the plugin did not describe. */
struct pp_site *made_foreign(struct made *made, pp_ref object, uint64_t offset, uint32_t flags);
/* The last node of a path through the sites, outermost first. */
#define MADE_PATH(made, ...) made_path(made, (const struct pp_site *[]){__VA_ARGS__, NULL})
struct pp_node *made_path(struct made *made, const struct pp_site *const *sites);

struct pp_thread *made_thread(struct made *made, int32_t tid);
struct pp_lock *made_lock(struct made *made, const char *name, enum pp_lock_kind kind);
struct pp_lock_use *made_use(struct made *made, const struct pp_lock *lock, enum pp_lock_mode mode,
                             const struct pp_node *node);
void made_hold(struct made *made, struct pp_thread *thread, struct pp_lock *lock,
               enum pp_lock_mode mode, pp_ticks since);
void made_wait(struct made *made, struct pp_thread *thread, const struct pp_lock *lock,
               enum pp_lock_mode mode, pp_ticks since);

struct pp_counter *made_counter(struct made *made, const char *name, uint32_t resource,
                                enum pp_unit unit, enum pp_counter_kind kind);
/* One event of an enum pp_resource, or of the counter that a string names. */
struct pp_tally *made_tally(struct made *made, const struct pp_node *node, uint32_t resource,
                            int64_t value);
/* Counts `closed` descriptors as opened and closed at the node. */
void made_closed(struct made *made, const struct pp_node *node, uint64_t closed);
struct pp_descriptor *made_open(struct made *made, const struct pp_node *node, pp_ticks when);

#endif
