#include "case.h"

ParameterizedTestParameters(cases, unoptimised) {
    return all_cases();
}

ParameterizedTest(struct case_name *name, cases, unoptimised) {
    skip_unless_in_half(name->text, 0);
    check_case(name->text, "-O0", "control,on fd,lock,mem,time trace");
}
