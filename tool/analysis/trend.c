#include "analysis/trend.h"

#include "base/pool.h"

struct figure {
    const char *name;
    int64_t first, last;
    int64_t last_reading;
};

void trend_start_reading(struct trend *trend) {
    if (!trend->readings++)
        trend->names.entries.pool = trend->figures.entries.pool = pool_create();
}

struct change trend_of(struct trend *trend, const char *name, int64_t value) {
    struct figure wanted = {map_intern_text(&trend->names, name),
                            .first = trend->readings == 1 ? value : 0};
    struct figure *figure = MAP_INTERN(&trend->figures, &wanted, first);
    int64_t last = figure->last_reading == trend->readings - 1 ? figure->last : 0;
    figure->last = value;
    figure->last_reading = trend->readings;
    return (struct change){value - figure->first, trend->readings == 1 ? 0 : value - last};
}

void trend_withdraw(struct trend *trend, const char *name, int64_t value) {
    struct figure wanted = {.name = map_intern_text(&trend->names, name)};
    struct figure *figure = MAP_FIND(&trend->figures, &wanted, first);
    if (figure && figure->last_reading == trend->readings)
        figure->last -= value;
}
