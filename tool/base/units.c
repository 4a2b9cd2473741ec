#include "base/units.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct scale {
    const char *suffix;
    double factor;
};

/* Each table starts with the units that are printed, smallest first. The rest are only accepted as
   input. */
static const struct scale time_scales[] = {{"ns", 1},     {"µs", 1e3},   {"ms", 1e6},
                                           {"s", 1e9},    {"us", 1e3},   {"m", 60e9},
                                           {"min", 60e9}, {"h", 3600e9}, {0}};
static const struct scale size_scales[] = {{"B", 1},        {"KiB", 0x1p10}, {"MiB", 0x1p20},
                                           {"GiB", 0x1p30}, {"TiB", 0x1p40}, {"K", 0x1p10},
                                           {"M", 0x1p20},   {"G", 0x1p30},   {"KB", 1e3},
                                           {"MB", 1e6},     {"GB", 1e9},     {0}};
static const struct scale count_scales[] = {{"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {0}};

int64_t whole_number(double number) {
    return llround(fmax(-0x1p61, fmin(number, 0x1p61)));
}

const char *format_count(int64_t count) {
    const char *digits = text_format("%" PRId64, count);
    char grouped[sizeof "-9,223,372,036,854,775,808"], *end = grouped;
    for (size_t left = strlen(digits); left--; digits++) {
        *end++ = *digits;
        if (left && left % 3 == 0 && *digits != '-')
            *end++ = ',';
    }
    return text_copy(grouped, (size_t)(end - grouped));
}

static const char *format_scaled(int64_t value, const struct scale *scale) {
    while (scale[1].factor > scale->factor && fabs((double)value) >= 999.5 * scale->factor)
        scale++;
    double scaled = (double)value / scale->factor;
    return text_format("%.*f %s", scale->factor > 1 && fabs(scaled) < 9.95, scaled, scale->suffix);
}

const char *format_duration(int64_t ns) {
    if (ns < 0 && ns > INT64_MIN)
        return text_format("-%s", format_duration(-ns));
    int64_t seconds = ns / NS_PER_SECOND, minutes = seconds / 60, hours = minutes / 60;
    if (hours >= 48)
        return text_format("%" PRId64 "d %02" PRId64 "h", hours / 24, hours % 24);
    if (hours)
        return text_format("%" PRId64 "h %02" PRId64 "m", hours, minutes % 60);
    if (minutes >= 2)
        return text_format("%" PRId64 "m %02" PRId64 "s", minutes, seconds % 60);
    return ns ? format_scaled(ns, time_scales) : "0";
}

const char *format_size(int64_t bytes) {
    return format_scaled(bytes, size_scales);
}

const char *format_value(int64_t value, enum unit unit) {
    if (unit == UNIT_NANOSECONDS)
        return format_duration(value);
    return unit == UNIT_BYTES ? format_size(value) : format_count(value);
}

const char *format_change(int64_t change, enum unit unit) {
    return text_format("%s%s", change > 0 ? "+" : "", format_value(change, unit));
}

const char *format_share(int64_t part, int64_t whole) {
    return whole ? text_format("%.1f%%", 100.0 * (double)part / (double)whole) : "-";
}

const char *format_ratio(int64_t part, int64_t unit) {
    double times = (double)part / (double)unit;
    return times < 10 ? text_format("%.1f×", times)
                      : text_format("%s×", format_count(whole_number(times)));
}

const char *format_plural(int64_t count, const char *noun) {
    const char *ending = noun[strlen(noun) - 1] == 's' ? "es" : "s";
    return text_format("%s %s%s", format_count(count), noun, count == 1 ? "" : ending);
}

bool parse_value(const char *text, enum unit unit, int64_t *value) {
    char *suffix;
    double number = strtod(text, &suffix);
    if (suffix == text || !isfinite(number) || number < 0)
        return false;
    suffix += strspn(suffix, " ");
    const struct scale *scale = unit == UNIT_NANOSECONDS ? time_scales
                                : unit == UNIT_BYTES     ? size_scales
                                                         : count_scales;
    while (scale->suffix && strcasecmp(suffix, scale->suffix) != 0)
        scale++;
    *value = whole_number(scale->suffix ? number * scale->factor : number);
    return scale->suffix || !*suffix;
}
