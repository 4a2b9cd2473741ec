#include "case.h"

ParameterizedTestParameters(cases, unoptimised) {
    return all_cases();
}

ParameterizedTest(struct case_name *name, cases, unoptimised) {
    check_case(name->text, "-O0", "fd,lock fd,lock,mem,time");
}
