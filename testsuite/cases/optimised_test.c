#include "case.h"

ParameterizedTestParameters(cases, optimised) {
    return all_cases();
}

ParameterizedTest(struct case_name *name, cases, optimised) {
    check_case(name->text, "-O2", "fd,lock fd,lock,calls all,trace on light paused");
}
