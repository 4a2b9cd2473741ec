#include "command/command.h"

#include "analysis/caveats.h"
#include "analysis/counters.h"
#include "analysis/suppressions.h"
#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "command/inputs.h"
#include "command/output.h"
#include "command/values.h"
#include "view/check_results.h"
#include "view/report.h"

#include <string.h>
#include <unistd.h>

enum { OPTION_ALLOW_STARTUP = 0x100, OPTION_STRICT, OPTION_FAIL_ON, OPTION_WRITE, OPTION_SARIF };

struct limit {
    const char *name, *most_text; /* as typed */
    const struct counter *counter;
    bool is_peak;
    int64_t most;
};

struct check {
    struct list limits; /* struct limit */
    struct list suppressions;
    uint32_t failing_kinds; /* the warnings of --fail-on, a bit for each enum finding_kind */
    bool allows_startup, is_strict;
    const char *suppressions_to_write, *sarif_file; /* or NULL */

    const struct model *model;
    struct list results;   /* struct check_result */
    struct list proposals; /* struct proposal: the suppressions that would clear the findings */
    int64_t errors, warnings, suppressed;
    bool has_startup_leaks;
};

static struct limit *split_limit(const char *text) {
    const char *equals = strrchr(text, '=');
    if (!equals)
        fail("--limit takes COUNTER=VALUE, as in LOCK_WAIT=50ms, not '%s'", text);
    struct limit limit = {text_copy(text, (size_t)(equals - text)), .most_text = equals + 1};
    return POOL_COPY(limit);
}

static uint32_t kinds_of_warning_named(const char *names) {
    uint32_t known = kinds_of_severity(SEVERITY_WARNING), kinds = 0;
    for (const char *at = names; *(at += strspn(at, ", "));) {
        const char *name = text_copy(at, strcspn(at, ", "));
        /* The name of a problem is accepted too, though a problem always fails. */
        uint32_t kind = strcasecmp(name, "all") == 0
                            ? known
                            : kind_named(name, ~kinds_of_severity(SEVERITY_HINT));
        if (!kind)
            fail("--fail-on: there is no kind of warning '%s'; choose from %s or all", name,
                 kinds_text(known));
        kinds |= kind;
        at += strlen(name);
    }
    if (!kinds)
        fail("--fail-on needs a kind of warning; choose from %s or all", kinds_text(known));
    return kinds;
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct check *check = state->input;
    switch (key) {
    case 'l':
        list_add(&check->limits, split_limit(argument));
        return 0;
    case 's':
        suppressions_read(&check->suppressions, argument);
        return 0;
    case OPTION_ALLOW_STARTUP:
        check->allows_startup = true;
        return 0;
    case OPTION_FAIL_ON:
        check->failing_kinds |= kinds_of_warning_named(argument);
        return 0;
    case OPTION_WRITE:
        check->suppressions_to_write = argument;
        return 0;
    case OPTION_SARIF:
        check->sarif_file = argument;
        return 0;
    case OPTION_STRICT:
        check->is_strict = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void add_result(struct check *check, struct check_result result) {
    list_add(&check->results, POOL_COPY(result));
    check->errors += result.is_error;
    check->warnings += !result.is_error && result.rule;
}

static void add_finding(struct check *check, const struct finding *finding) {
    const struct kind_facts *kind = kind_facts(finding->kind);
    bool fails = !finding->is_warning || (check->failing_kinds & 1U << finding->kind);
    add_result(check, (struct check_result){kind->name, kind->meaning, fails, finding_text(finding),
                                            finding->advice, finding->culprit, finding->steps});
}

static void propose(struct check *check, const struct finding *finding, const struct place *place) {
    struct proposal proposal = {suppression_for(finding->kind, place), finding->title};
    list_add(&check->proposals, POOL_COPY(proposal));
}

static void check_findings(struct check *check, struct list findings) {
    struct list standing = {0};
    LIST_EACH (const struct finding, finding, &findings) {
        if (suppress_finding(&check->suppressions, finding)) {
            check->suppressed++;
        } else {
            list_add(&standing, finding);
            propose(check, finding, finding->culprit);
        }
    }
    standing = without_duplicates(standing);
    LIST_EACH (const struct finding, finding, &standing)
        add_finding(check, finding);
}

/* A process that has not reached its exit may yet close what it has open. */
static bool is_leak(const struct check *check, const struct descriptor_group *group,
                    const struct descriptor *descriptor) {
    if (descriptor->number <= STDERR_FILENO)
        return false;
    if (descriptor->process->state != PROCESS_EXITED)
        return group->verdict >= VERDICT_NEVER_CLOSED;
    return group->verdict != VERDICT_STARTUP || !check->allows_startup;
}

static void check_leaks(struct check *check) {
    struct list groups = all_leak_groups(check->model);
    LIST_EACH (const struct descriptor_group, group, &groups) {
        struct list leaked = {0};
        bool has_suppressed = false;
        LIST_EACH (const struct descriptor, descriptor, &group->descriptors) {
            if (!is_leak(check, group, descriptor))
                continue;
            if (suppress_leak(&check->suppressions, descriptor))
                has_suppressed = true;
            else
                list_add(&leaked, descriptor);
        }
        check->suppressed += has_suppressed;
        if (!leaked.count)
            continue;
        check->has_startup_leaks |= group->verdict == VERDICT_STARTUP;
        const struct finding *finding = leak_finding(group, &leaked);
        add_finding(check, finding);
        struct list stacks = descriptor_stacks(&leaked);
        LIST_EACH (const struct place, stack, &stacks)
            propose(check, finding, stack);
    }
}

static void resolve_limit(struct limit *limit, const struct model *model) {
    const char *name = limit->name, *dot = strrchr(name, '.');
    limit->is_peak = dot && strcasecmp(dot, ".peak") == 0;
    const struct counter *counter = limit->counter =
        counter_named(model, limit->is_peak ? text_copy(name, (size_t)(dot - name)) : name);
    if (!counter->is_recorded && !counter->blind_reason)
        fail("%s", explain_unrecorded(counter));
    if (limit->is_peak && counter->kind != COUNTER_LEVEL)
        fail("%s has no peak; those that end in _LIVE do", counter->name);
    limit->most = option_value(text_format("--limit %s", name), limit->most_text, counter->unit);
}

static void check_limit(struct check *check, const struct limit *limit) {
    const struct counter *counter = limit->counter;
    int64_t value = limit->is_peak ? counter->total.peak : counter->total.value;
    if (value <= limit->most)
        return;
    struct list places = (limit->is_peak ? peak_places : counter_places)(check->model, counter);
    bool is_of_peaks = limit->is_peak || counter->id == COUNTER_MEM_PEAK;
    const struct place *largest = places.count ? places.items[0] : NULL;
    struct check_result result = {
        "limit", "A counter is past its limit", true,
        text_format("%s is %s%s%s, past its limit of %s", limit->name,
                    format_value(value, counter->unit), estimate_note(counter->is_estimate),
                    summed_peaks_note(is_of_peaks && check->model->processes.count > 1),
                    limit->most_text),
        .place = largest};
    if (largest) {
        struct finding_step step = {text_format("%s %s",
                                                format_value(largest->value, counter->unit),
                                                limit->is_peak ? "at its own peak" : "of it"),
                                    .place = *largest};
        list_add(&result.steps, POOL_COPY(step));
    }
    add_result(check, result);
}

static void check_completeness(struct check *check) {
    struct list caveats = find_caveats(check->model);
    LIST_EACH (const struct caveat, caveat, &caveats)
        if (caveat->hides_problems || strcmp(caveat->kind, "unseen") == 0)
            add_result(check, (struct check_result){.is_error = check->is_strict, caveat->text});
}

static void save_sarif(const struct check *check) {
    FILE *out = output_open(check->sarif_file);
    write_sarif(out, &check->results);
    output_close(out, check->sarif_file);
}

static void print_results(const struct check *check, const char *checked) {
    LIST_EACH (const struct check_result, result, &check->results)
        print_check_result(result);
    LIST_EACH (const struct suppression, suppression, &check->suppressions)
        if (!suppression->was_used)
            print_check_message(
                &(struct place){.file = suppression->file, .line = suppression->line}, "note",
                "this suppression was not needed");
    if (check->has_startup_leaks)
        puts("profplug: note: --allow-startup passes over descriptors that were opened at start-up "
             "and kept");
    printf("profplug: %s%s%s in %s; checked %s\n",
           check->errors ? format_plural(check->errors, "error") : "no errors",
           check->warnings ? text_format(" and %s", format_plural(check->warnings, "warning")) : "",
           check->suppressed ? text_format(" (%s suppressed)", format_count(check->suppressed))
                             : "",
           format_plural((int64_t)check->model->processes.count, "process"),
           *checked ? checked : "misuse");
}

static void save_suppressions(const struct check *check) {
    fflush(stdout);
    size_t added = suppressions_append(check->suppressions_to_write, &check->proposals);
    notice("added %s to %s", format_plural((int64_t)added, "suppression"),
           check->suppressions_to_write);
}

static const char *what_was_checked(const struct check *check) {
    struct list parts = {0};
    if (model_counter(check->model, COUNTER_FD_LIVE)->is_recorded)
        list_add(&parts, "descriptors");
    if (model_counter(check->model, COUNTER_LOCK_COUNT)->is_recorded)
        list_add(&parts, "locks");
    else if (model_counter(check->model, COUNTER_LOCK_WAIT)->is_recorded)
        list_add(&parts, "deadlocks");
    else if (!process_has_recording(check->model->processes.items[0]))
        list_add(&parts, ((const struct process *)check->model->processes.items[0])->is_from_core
                             ? "only hangs"
                             : "only hangs, since it is not recording");
    if (model_counter(check->model, COUNTER_MEM_LOST)->is_recorded)
        list_add(&parts, "lost memory");
    if ((check->failing_kinds & 1U << FINDING_UNJOINED_THREAD) &&
        model_counter(check->model, COUNTER_THREAD_LIVE)->is_recorded)
        list_add(&parts, "threads");
    LIST_EACH (const struct resource, resource, &check->model->resources.entries)
        list_add(&parts, resource->name);
    int64_t limits = 0, blind_limits = 0;
    LIST_EACH (const struct limit, limit, &check->limits)
        ++*(limit->counter->blind_reason ? &blind_limits : &limits);
    if (limits)
        list_add(&parts, format_plural(limits, "limit"));
    /* The user gave the right words, so a blind spot is not reported as a usage error. */
    bool was_blind = blind_limits || model_counter(check->model, COUNTER_FD_LIVE)->blind_reason ||
                     model_counter(check->model, COUNTER_LOCK_WAIT)->blind_reason;
    return was_blind && !parts.count ? "nothing" : text_join(&parts, ", ");
}

int command_check(int argc, char **argv) {
    const struct argp_option known[] = {
        {"limit", 'l', "COUNTER=VALUE", 0,
         "Fail if the counter's total is greater; COUNTER.peak is its peak. May be repeated", 0},
        {"suppressions", 's', "FILE", 0,
         "Pass over the findings that its KIND:PATTERN lines match. May be repeated", 0},
        {"write-suppressions", OPTION_WRITE, "FILE", 0,
         "Add to FILE the lines that suppress what was found, so that only new findings fail", 0},
        {"sarif", OPTION_SARIF, "FILE", 0,
         "Also write the findings as SARIF, for code review pages", 0},
        {"fail-on", OPTION_FAIL_ON, "KIND[,KIND...]", 0,
         text_format("Also fail on these kinds of warning: %s, or all",
                     kinds_text(kinds_of_severity(SEVERITY_WARNING))),
         0},
        {"allow-startup", OPTION_ALLOW_STARTUP, NULL, 0,
         "Pass over descriptors that have been open since start-up", 0},
        {"strict", OPTION_STRICT, NULL, 0, "Also fail if the recordings are incomplete", 0},
        {0}};
    const struct argp argp = {
        known, parse_option, "REC...",
        .doc =
            "Exit with 1 if recordings show misuse, a deadlock, leaked descriptors or a counter "
            "past its limit; with 0 if they do not; and with 2 if they cannot be checked. A core "
            "file, or a process that is not recording, is checked for hangs.\v"
            "Examples:\n"
            "  profplug check recordings/\n"
            "  profplug check --write-suppressions known.supp app.prof\n"
            "  profplug check --suppressions known.supp app.prof\n"
            "  profplug check --limit LOCK_WAIT=50ms --limit FD_LIVE.peak=100 app.prof"};
    struct check check = {0};
    struct inputs inputs = inputs_parse(&argp, &check, 0, argc, argv);
    inputs.search |= FIND_ANY_PROCESS;
    check.model = inputs_load_model(&inputs);
    LIST_EACH (struct limit, limit, &check.limits)
        resolve_limit(limit, check.model);

    check_findings(&check, find_problems(check.model));
    check_leaks(&check);
    check_findings(&check, find_warnings(check.model));
    LIST_EACH (const struct limit, limit, &check.limits)
        check_limit(&check, limit);
    const char *checked = what_was_checked(&check);
    if (!*checked && !check.results.count && !check.suppressed)
        fail("nothing to check: record with `fd`, `lock` or `mem:lost` in PROFPLUG, or give a "
             "--limit");
    check_completeness(&check);
    print_results(&check, checked);
    if (check.sarif_file)
        save_sarif(&check);
    if (check.suppressions_to_write)
        save_suppressions(&check);
    if (check.errors)
        return STATUS_CHECK_FAILED;
    return check.model->unread.count ? STATUS_CANNOT : STATUS_FINE;
}
