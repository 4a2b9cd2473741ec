#include "view/top.h"

#include "analysis/findings.h"
#include "analysis/naming.h"
#include "base/text.h"
#include "view/screen.h"
#include "view/terminal.h"
#include "view/top_sections.h"

#include <sys/param.h>

enum { FIGURE_COLUMNS = 11, FIGURES_WIDTH = FIGURES * FIGURE_COLUMNS + 2, MOST_ROWS = 200 };

static void print_line(size_t columns, enum style style, const char *text) {
    text = text_for_terminal(text);
    terminal_begin_line();
    screen_line(style, 0, text_cut_to(text, columns - 1));
}

static void print_cells(size_t columns, enum style style, const char *const figures[FIGURES],
                        const char *last) {
    const char *line = "";
    for (size_t i = 0; i < FIGURES; i++)
        line = text_format("%s%*s%s", line, MAX(1, FIGURE_COLUMNS - (int)text_width(figures[i])),
                           "", figures[i]);
    print_line(columns, style, text_format("%s  %s", line, last));
}

static void print_section(size_t columns, const struct section *section) {
    size_t room = MAX(columns, 2 * (size_t)FIGURES_WIDTH) - FIGURES_WIDTH - 1;
    print_line(columns, STYLE_PLAIN, "");
    print_line(columns, STYLE_HEADING, section->heading);
    if (section->shown)
        print_cells(columns, STYLE_FAINT, section->titles, section->titles[FIGURES]);
    for (size_t i = 0; i < section->shown; i++) {
        const struct row *row = section->rows.items[i];
        const char *figures[FIGURES];
        section->describe(section, row, figures);
        const char *text =
            row->name ? short_name(row->name, room / 2) : place_text_with_callers(row->place, room);
        if (row->name && row->place)
            text = text_format("%s  by %s", text, place_text(row->place));
        print_cells(columns, STYLE_PLAIN, figures, text);
    }
}

/* Gives each section one row at a time, so that a long section leaves room for the others. */
static void share_rows(const struct list *sections, int64_t room) {
    for (size_t turn = 0; turn < MOST_ROWS; turn++)
        LIST_EACH (struct section, section, sections) {
            int64_t needed = turn ? 1 : 2; /* the titles come with the first */
            if (turn < section->rows.count && section->shown == turn && room >= needed) {
                section->shown++;
                room -= needed;
            }
        }
}

static void print_title(size_t columns, const struct model *model) {
    const struct process *process = model->processes.items[0];
    int64_t threads = 0;
    LIST_EACH (const struct process, each, &model->processes)
        LIST_EACH (const struct thread, thread, &each->threads)
            threads += !thread->is_finished;
    int64_t others = (int64_t)model->processes.count - 1;
    int64_t problems = (int64_t)without_duplicates(find_problems(model)).count;
    print_line(
        columns, problems ? STYLE_BAD : STYLE_HEADING,
        text_format("%s (%d)%s: %s for %s, %s, %s", process->program, process->pid,
                    others ? text_format(" and %s", format_plural(others, "other process")) : "",
                    process->state == PROCESS_RUNNING ? "running" : "ran",
                    format_duration(process->duration_ns), format_plural(threads, "thread"),
                    format_plural(problems, "problem")));
    if (process_is_paused(process))
        print_line(columns, STYLE_SUSPECT,
                   text_format("Not counting; `profplug ctl %d start` begins.", process->pid));
    else
        print_line(columns, STYLE_FAINT, "NOW is since the last screen, GROWTH since the first.");
}

/* The first hang's title and steps, in at most `most` lines. */
static struct list hang_lines(const struct model *model, size_t most) {
    struct list hangs = find_hangs(model), lines = {0};
    const struct finding *hang = hangs.count ? hangs.items[0] : NULL;
    if (!hang || !most)
        return lines;
    list_add(&lines, text_format("%s [%s]", hang->title, finding_kind_name(hang->kind)));
    LIST_EACH (const struct finding_step, step, &hang->steps)
        if (lines.count < most)
            list_add(&lines, text_format("  %s, in %s", step->label, place_text(&step->place)));
    return lines;
}

void show_top(struct trend *trend, const struct model *model) {
    struct list sections = top_sections(trend, model);
    struct terminal_size size = terminal_size();
    struct list hang = hang_lines(model, size.rows / 3);
    int64_t room = (int64_t)(size.rows - hang.count) - 3;
    sections.count = MIN(sections.count, (size_t)MAX(0, room) / 2);
    share_rows(&sections, room - 2 * (int64_t)sections.count);
    terminal_begin_screen();
    print_title(size.columns, model);
    LIST_EACH (const char, line, &hang)
        print_line(size.columns, line_at ? STYLE_PLAIN : STYLE_BAD, line);
    LIST_EACH (const struct section, section, &sections)
        print_section(size.columns, section);
    terminal_end_screen();
}
