#include "graph_writer.h"

#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

enum { PROGRAM_FUNCTIONS = 30, MODULE_FUNCTIONS = 5 };

struct graph {
    FILE *file;
    const char *name;
    int size;
};

#define ONE_OF(choices) ((choices)[random() % COUNT_OF(choices)])

static const char *const attributes[] = {
    "",
    "__attribute__((optimize(\"omit-frame-pointer\")))",
    "__attribute__((optimize(\"no-omit-frame-pointer\")))",
};

/* Few sizes, so that different paths often end at one stack pointer. */
static const char *const frames[] = {
    "",
    "",
    "",
    "FIXED_FRAME(48, 16);",
    "FIXED_FRAME(5000, 16);",
    "FIXED_FRAME(64, 128);",
    "ALLOCA();",
    "VARIABLE_ARRAY();",
    "FIXED_FRAME(64, 64); ALLOCA();",
};

static const char *const events[] = {
    "OPEN();",
    "OPEN();",
    "LOCK(g_lock());",
    "LOCK(pthread_mutex_lock(&graph_lock));",
    "ALLOCATE(g_allocate());",
    "ALLOCATE(malloc(40));",
    "ALLOCA(); OPEN();",
};

/* Mostly a later function, so that most paths have no recursion. */
static const char *choose_callee(const struct graph *graph, int caller) {
    int later = graph->size - caller - 1;
    long choice = random() % 12;
    if (choice < 2 || !later)
        return "functions[random_below(function_count)]";
    long callee = caller + 1 + random() % later;
    if (choice < 4)
        callee = choice == 2 ? caller : random() % (caller + 1);
    return formatted("g_%s_%ld", graph->name, callee);
}

/* Each way of calling gets its turn, so that no seed leaves one out. */
static const char *choose_call(const struct graph *graph, int caller) {
    static const char *const routes[] = {"g_signal(SIGUSR1, ", "g_signal(SIGUSR2, ", "g_sort(",
                                         "g_search(", "g_in_thread("};
    static size_t turn;
    const char *callee = choose_callee(graph, caller);
    if (random() % 3)
        return formatted("%s(depth - 1)", callee);
    size_t route = turn++ % (COUNT_OF(routes) + 2);
    if (route < COUNT_OF(routes))
        return formatted("%s%s, depth - 1)", routes[route], callee);
    return formatted("g_in_module(\"./%s.so\", depth - 1)", route % 2 ? "built" : "plain");
}

static void write_function(const struct graph *graph, int index) {
    fprintf(graph->file, "\nKEEP %s static int g_%s_%d(int depth) {\n", ONE_OF(attributes),
            graph->name, index);
    fprintf(graph->file, "    push_name(__func__);\n    %s\n", ONE_OF(frames));
    for (long steps = 2 + random() % 3; steps > 0; steps--) {
        if (random() % 3)
            fprintf(graph->file, "    %s\n", ONE_OF(events));
        else
            fprintf(graph->file, "    SOMETIMES(%s);\n", choose_call(graph, index));
    }
    fprintf(graph->file, "    END_WITH(%s);\n}\n", choose_call(graph, index));
}

static void write_graph(const char *name, int size, bool is_module) {
    struct graph graph = {fopen(formatted("%s.c", name), "we"), name, size};
    cr_assert(graph.file);
    fputs("#include \"paths/graph.h\"\n\n", graph.file);
    const char *all = "";
    for (int i = 0; i < size; i++) {
        fprintf(graph.file, "static function g_%s_%d;\n", name, i);
        all = formatted("%sg_%s_%d, ", all, name, i);
    }
    if (is_module)
        fprintf(graph.file, "function *const module_entry[] = {%s};\n", all);
    else
        fprintf(graph.file, "function *const functions[] = {%s};\nconst int function_count = %d;\n",
                all, size);
    for (int i = 0; i < size; i++)
        write_function(&graph, i);
    cr_assert(fclose(graph.file) == 0);
}

void write_graphs(unsigned seed) {
    srandom(seed);
    write_graph("graph", PROGRAM_FUNCTIONS, false);
    write_graph("built", MODULE_FUNCTIONS, true);
    write_graph("plain", MODULE_FUNCTIONS, true);
}
