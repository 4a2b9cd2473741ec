/* With RECORDS, the same function has every recording call. */
#include <profplug.h>

int add(int a, int b);

int add(int a, int b) {
#ifdef RECORDS
    PROFPLUG_REGION("add");
    profplug_event("add", a, b);
    profplug_event_code(1);
    profplug_struct("a", a);
    profplug_text("text", "b");
    profplug_begin("sum");
    profplug_count("sums", a);
    profplug_end("sum");
#endif
    return a + b;
}
