#include "records.h"

#include "support/support.h"

#include <unistd.h>

void build_library(const char *source, const char *flags) {
    build("library.so", formatted("plugin/%s", source), formatted("-fPIC -shared %s", flags));
}

char *print_records(const char *what) {
    if (access("print_records", X_OK) != 0)
        run_ok("$CC -O1 -D_GNU_SOURCE -I$SOURCE/include -I$SOURCE/runtime -I$PROGRAMS -o "
               "print_records "
               "$PROGRAMS/plugin/print_records.c $SOURCE/runtime/code/records.c "
               "$SOURCE/runtime/code/lines.c -ldl");
    return run_ok("./print_records %s ./library.so", what);
}
