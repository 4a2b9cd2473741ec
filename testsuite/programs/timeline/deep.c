/* A recursion of 1,000 calls, with a region in each. */
#include "../program.h"

#include <profplug.h>

KEEP static void descend(int depth) {
    PROFPLUG_REGION("level");
    if (depth > 1)
        descend(depth - 1);
    else
        profplug_event("bottom");
}

int main(void) {
    descend(1000);
    return 0;
}
