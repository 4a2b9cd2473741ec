#include "program.h"

KEEP static void from_header(void) {
    NO_TAIL_CALL();
}
