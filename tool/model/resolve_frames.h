/* Resolves sites and functions into the frames that paths are made of. */
#ifndef MODEL_RESOLVE_FRAMES_H
#define MODEL_RESOLVE_FRAMES_H

#include "model/resolver.h"
#include "symbols/outside.h"

/* The frames that a site stands for. */
struct site_frames {
    uint64_t ref;
    enum site_kind kind;
    struct list frames;  /* outermost first; only a SITE_IN_PARENT may have none */
    const char *library; /* that made a SITE_IN_PARENT's call, or NULL */
    bool joins_caller;   /* it merges with a frame of the same function just before it */
    bool joins_callee;   /* the same for a frame just after it */
};

/* NULL if the reference is not to a site. */
const struct site_frames *resolve_site(struct resolver *resolver, pp_ref site);
struct site_frames resolve_outside_frame(struct resolver *resolver,
                                         const struct outside_frame *frame);

/* The model's frame that is equal to this one. */
const struct frame *resolve_frame(struct resolver *resolver, struct frame frame);
/* A frame that is only a name, or [unknown] for NULL. */
const struct frame *resolve_pseudo_frame(struct resolver *resolver, const char *name,
                                         uint32_t flags);

struct module *resolve_module(struct resolver *resolver, const struct recorded_object *object);

#endif
