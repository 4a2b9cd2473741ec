#include "case.h"

ParameterizedTestParameters(cases, small_with_lto) {
    return all_cases();
}

ParameterizedTest(struct case_name *name, cases, small_with_lto) {
    skip_unless_in_half(name->text, 1);
    check_case(name->text, "-Os -flto", "fd,lock fd,lock,time,trace throttle");
}
