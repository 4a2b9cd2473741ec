#include "analysis/findings.h"

#include "base/pool.h"
#include "base/text.h"

#include <string.h>

_Static_assert(FINDING_KIND_COUNT <= 32, "a set of kinds is 32 bits");

const struct kind_facts *kind_facts(enum finding_kind kind) {
    static const struct kind_facts facts[] = {
#define FINDING_KIND(name, text, severity, subject, words, detector, counters, meaning)            \
    {text, SEVERITY_##severity, OF_##subject, words, detector, counters, meaning},
#include "analysis/finding_kinds.def"
    };
    return &facts[kind];
}

const char *finding_kind_name(enum finding_kind kind) {
    return kind_facts(kind)->name;
}

uint32_t kinds_of_severity(enum severity severity) {
    uint32_t kinds = 0;
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        enum severity own = kind_facts(kind)->severity;
        if (own == severity || (own == SEVERITY_EITHER && severity <= SEVERITY_WARNING))
            kinds |= 1U << kind;
    }
    return kinds;
}

uint32_t kind_named(const char *name, uint32_t kinds) {
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (strcasecmp(name, finding_kind_name(kind)) == 0)
            return kinds & 1U << kind;
    return 0;
}

const char *kinds_text(uint32_t kinds) {
    struct list names = {0};
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (kinds & 1U << kind)
            list_add(&names, finding_kind_name(kind));
    return text_join(&names, ", ");
}

const char *finding_text(const struct finding *finding) {
    if (finding->count <= 1 || finding->title_has_count)
        return finding->title;
    return text_format("%s, %s times", finding->title, format_count(finding->count));
}

const char *step_label(const struct finding_step *step) {
    return step->label + strspn(step->label, " ");
}

struct finding *new_finding(enum finding_kind kind, const struct process *process, int64_t count) {
    struct finding *finding = NEW(struct finding);
    *finding = (struct finding){.kind = kind,
                                .is_warning = kind_facts(kind)->severity == SEVERITY_WARNING,
                                .count = count,
                                .process = process};
    return finding;
}

struct finding_step *add_step(struct finding *finding, const char *label, struct place place) {
    struct finding_step *step = NEW(struct finding_step);
    *step = (struct finding_step){.label = label, .place = place};
    list_add(&finding->steps, step);
    if (!finding->culprit)
        finding->culprit = &step->place;
    return step;
}

struct finding_step *add_lock_step(struct finding *finding, const char *label,
                                   const char *lock_name, const struct path *path) {
    struct finding_step *step = add_step(finding, label, place_of_lock_use(path));
    step->lock_name = lock_name;
    return step;
}

const char *cycle_text(struct list names) {
    enum { MOST_NAMES = 5 };
    if (!names.count)
        return "";
    if (names.count > MOST_NAMES) {
        names.items[MOST_NAMES - 1] = text_format("%zu more", names.count - MOST_NAMES + 1);
        names.count = MOST_NAMES;
    }
    list_add(&names, names.items[0]);
    return text_join(&names, " → ");
}

struct list find_kinds(const struct model *model, uint32_t kinds) {
    struct list found = {0}, wanted = {0};
    struct map detectors = {0};
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        finding_detector *detect = kind_facts(kind)->detect;
        if ((kinds & 1U << kind) && set_add(&detectors, (uintptr_t)detect))
            detect(model, &found);
    }
    LIST_EACH (const struct finding, finding, &found)
        if (kinds & 1U << finding->kind)
            list_add(&wanted, finding);
    return wanted;
}

struct list find_hangs(const struct model *model) {
    struct list hangs = {0};
    detect_hangs(model, &hangs);
    return hangs;
}

/* Whether a lock order is only a warning depends on the deadlocks, so both are always sought. */
static struct list find_problems_or_warnings(const struct model *model, bool wants_warnings) {
    struct list both = find_kinds(model, kinds_of_severity(SEVERITY_PROBLEM) |
                                             kinds_of_severity(SEVERITY_WARNING));
    struct list wanted = {0};
    LIST_EACH (const struct finding, finding, &both)
        if (finding->is_warning == wants_warnings)
            list_add(&wanted, finding);
    return wanted;
}

struct list find_problems(const struct model *model) {
    return find_problems_or_warnings(model, false);
}

struct list find_warnings(const struct model *model) {
    return find_problems_or_warnings(model, true);
}

struct list find_all(const struct model *model) {
    uint32_t leaks = kinds_of_severity(SEVERITY_LEAK) | 1U << FINDING_RISING_HEAP;
    struct list findings = without_duplicates(find_problems(model));
    list_add_all(&findings, find_kinds(model, leaks));
    list_add_all(&findings, find_warnings(model));
    list_add_all(&findings, find_kinds(model, kinds_of_severity(SEVERITY_HINT) & ~leaks));
    return findings;
}

struct list without_duplicates(struct list findings) {
    struct list kept = {0};
    LIST_EACH (const struct finding, finding, &findings) {
        bool is_duplicate = false;
        for (size_t i = 0; finding->duplicate_of && i < kept.count; i++)
            is_duplicate |= kept.items[i] == finding->duplicate_of;
        if (!is_duplicate)
            list_add(&kept, finding);
    }
    return kept;
}
