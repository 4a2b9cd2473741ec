#include "base/quantity.h"

#include "base/text.h"

/* Within a quantity, a suffix comes before any that it starts with. */
static const struct unit {
    enum pp_quantity quantity;
    const char *suffix;
    uint64_t scale;
} units[] = {
    {PP_AS_COUNT, "", 1},
    {PP_AS_DECIMAL, "", 1000},
    {PP_AS_SIZE, "k", 1 << 10},
    {PP_AS_SIZE, "m", 1 << 20},
    {PP_AS_SIZE, "g", 1 << 30},
    {PP_AS_SIZE, "", 1},
    {PP_AS_TIME, "ns", 1},
    {PP_AS_TIME, "us", 1000},
    {PP_AS_TIME, "ms", 1000000},
    {PP_AS_TIME, "s", 1000000000},
    {PP_AS_TIME, "min", 60000000000},
    {PP_AS_TIME, "m", 60000000000},
    {PP_AS_TIME, "h", 3600000000000},
    {PP_AS_TIME, "", 1000000000},
};

static bool skip(const char **text, const char *lower_case) {
    const char *at = *text;
    for (; *lower_case; lower_case++)
        if ((*at++ | ' ') != *lower_case)
            return false;
    *text = at;
    return true;
}

bool pp_read_quantity(const char **text, enum pp_quantity quantity, uint64_t *value) {
    uint64_t digits = 0;
    uint64_t divisor = 1;
    if (!pp_read_number(text, &digits))
        return false;
    if (quantity != PP_AS_COUNT && **text == '.')
        for (++*text; **text >= '0' && **text <= '9' && digits >> 48 == 0 && divisor >> 48 == 0;
             divisor *= 10)
            digits = digits * 10 + (uint64_t)(*(*text)++ - '0');
    const struct unit *unit = units;
    while (unit->quantity != quantity || !skip(text, unit->suffix))
        unit++;
    if (quantity == PP_AS_SIZE && !(unit->scale > 1 && skip(text, "ib")))
        skip(text, "b");
    if (__builtin_mul_overflow(digits, unit->scale, value))
        return false;
    *value /= divisor;
    return *value <= INT64_MAX;
}

const char *pp_quantity_needs(enum pp_quantity quantity) {
    static const char *const texts[] = {
        [PP_AS_COUNT] = "needs a whole number",
        [PP_AS_SIZE] = "needs a number of bytes, such as 4096 or 64M",
        [PP_AS_TIME] = "needs a time, such as 250ms, 10s or 5m",
        [PP_AS_DECIMAL] = "needs a number, such as 2.5",
    };
    return texts[quantity];
}
