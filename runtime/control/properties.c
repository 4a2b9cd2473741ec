#include "control/properties.h"

#include "base/recording.h"
#include "control/allocator.h"
#include "control/reply.h"
#include "cpu/sampler.h"

static const struct property {
    const char *name; /* as in PROFPLUG */
    const uint64_t *value;
    enum pp_quantity quantity;
} properties[] = {
    {"cpu:hz", &pp_options.sample_hz, PP_AS_COUNT},
    {"dump:every", &pp_options.dump_every_ns, PP_AS_TIME},
    {"dump:keep", &pp_options.dump_keep, PP_AS_COUNT},
#define PP_TOTAL(name, word, quantity)                                                             \
    {"dump:" #name, &pp_options.dump_limits[PP_TOTAL_##name], quantity},
#include "base/totals.def"
    {NULL, NULL, PP_AS_COUNT},
};

static const struct property *own_property(const char *name) {
    const struct property *property = properties;
    while (property->name && !pp_equal(property->name, name))
        property++;
    return property->name ? property : NULL;
}

static void append_value(struct pp_text *reply, uint64_t value, enum pp_quantity quantity) {
    if (quantity == PP_AS_TIME || quantity == PP_AS_DECIMAL)
        pp_append_decimal(reply, quantity == PP_AS_TIME ? value / 1000000 : value);
    else
        pp_append_number(reply, value);
}

static enum pp_quantity quantity_of_allocators(const char *name) {
    return pp_equal(name, PP_RELEASE_RATE) ? PP_AS_DECIMAL : PP_AS_SIZE;
}

static bool refuse_unknown(const char *name, struct pp_text *reply) {
    const struct pp_allocator *allocator = pp_find_allocator();
    if (!pp_equal(name, PP_RELEASE_RATE))
        return pp_refuse(reply, "there is no property \"", name, "\"; `get` lists them");
    if (!allocator)
        return pp_refuse(reply, "the program's allocator has no release rate that is known here");
    return pp_refuse(reply, "the allocator, ", allocator->name,
                     "'s, has no release rate; the nearest is ",
                     allocator->instead_of_release_rate);
}

bool pp_get_property(const char *name, struct pp_text *reply) {
    const struct property *own = own_property(name);
    if (own) {
        append_value(reply, *own->value, own->quantity);
        return true;
    }
    const struct pp_allocator *allocator = pp_find_allocator();
    uint64_t value = 0;
    enum pp_outcome outcome = allocator ? allocator->get(name, &value) : PP_NO_SUCH_PROPERTY;
    if (outcome == PP_NO_SUCH_PROPERTY)
        return refuse_unknown(name, reply);
    if (outcome == PP_REFUSED)
        return pp_refuse(reply, allocator->name, " does not tell its ", name,
                         ", so it is known only once it has been set");
    append_value(reply, value, quantity_of_allocators(name));
    return true;
}

void pp_list_properties(struct pp_text *reply) {
    for (const struct property *property = properties; property->name; property++) {
        pp_start_row(reply, property->name);
        append_value(reply, *property->value, property->quantity);
    }
    const struct pp_allocator *allocator = pp_find_allocator();
    for (const char *const *name = allocator ? allocator->properties : NULL; name && *name;
         name++) {
        uint64_t value = 0;
        pp_start_row(reply, *name);
        if (allocator->get(*name, &value) == PP_DONE)
            append_value(reply, value, quantity_of_allocators(*name));
        else
            pp_append(reply, "unknown");
    }
}

static void keep_first_complaint(void *context, const char *message) {
    struct pp_text *reply = context;
    pp_append(reply, reply->length ? "" : message);
}

bool pp_read_more_options(const char *words, struct pp_options *options, struct pp_text *reply) {
    pp_copy(options, &pp_options, sizeof *options);
    options->words = 0;
    options->out[0] = '\0';
    pp_zero(options->globs, sizeof options->globs);
    return pp_parse_more_options(words, options, keep_first_complaint, reply);
}

void pp_adopt_settings(const struct pp_options *options) {
    if (pp_options.sample_hz != options->sample_hz) {
        pp_options.sample_hz = options->sample_hz;
        pp.header->sample_ns = 1000000000 / options->sample_hz;
        pp_adopt_sampling_rate();
    }
    pp_options.dump_every_ns = options->dump_every_ns;
    pp_options.dump_keep = options->dump_keep;
    pp_options.slow_over_ns = options->slow_over_ns;
    pp_options.slow_keep = options->slow_keep;
    pp_options.slow_dumps = options->slow_dumps;
    for (size_t i = 0; i < PP_TOTALS; i++)
        pp_options.dump_limits[i] = options->dump_limits[i];
}

static bool set_own(const struct property *property, const char *value, struct pp_text *reply) {
    static struct pp_options options;
    char buffer[80];
    struct pp_text word = pp_text_in(buffer, sizeof buffer);
    pp_append_all(&word, property->name, "=", value);
    if (word.cut)
        return pp_refuse(reply, property->name, " ", pp_quantity_needs(property->quantity));
    if (!pp_read_more_options(buffer, &options, reply))
        return false;
    pp_adopt_settings(&options);
    return true;
}

static bool set_allocators(const char *name, uint64_t value, struct pp_text *reply) {
    const struct pp_allocator *allocator = pp_find_allocator();
    enum pp_outcome outcome = allocator ? allocator->set(name, value) : PP_NO_SUCH_PROPERTY;
    if (outcome == PP_REFUSED)
        return pp_refuse(reply, allocator->name, " does not accept that value for ", name);
    return outcome == PP_DONE || refuse_unknown(name, reply);
}

bool pp_set_property(const char *name, const char *value, struct pp_text *reply) {
    const struct property *own = own_property(name);
    enum pp_quantity quantity = own ? own->quantity : quantity_of_allocators(name);
    const char *end = value;
    uint64_t number = 0;
    if (!pp_read_quantity(&end, quantity, &number) || *end)
        return pp_refuse(reply, name, " ", pp_quantity_needs(quantity), ", not \"", value, "\"");
    if (!(own ? set_own(own, value, reply) : set_allocators(name, number, reply)))
        return false;
    pp_append_all(reply, name, " = ");
    return pp_get_property(name, reply);
}
