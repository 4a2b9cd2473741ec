#include "command/command.h"

#include "base/message.h"
#include "command/inputs.h"
#include "view/stacks.h"

int command_stacks(int argc, char **argv) {
    static const struct argp argp = {
        .args_doc = "PID|REC|CORE...",
        .doc =
            "Show where each thread is, or was when the process died, with the locks that it holds "
            "and waits for, and name any deadlock. The process is not stopped, and need not be "
            "recording. CORE is a core file, the kernel's or gcore's.\v"
            "Examples:\n"
            "  profplug stacks 4242\n"
            "  profplug stacks core.4242\n"
            "  profplug stacks profplug.app.4242.prof"};
    struct inputs inputs = inputs_parse(&argp, NULL, TAKES_DISPLAY | TAKES_STDLIB, argc, argv);
    inputs.selection.unwinds_threads = true;
    inputs.search |= FIND_ANY_PROCESS;
    struct report report = inputs_load_report(&inputs);
    (inputs.json ? show_stacks_json : show_stacks)(&report);
    return STATUS_FINE;
}
