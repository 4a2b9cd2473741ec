#include "case.h"

ParameterizedTestParameters(cases, unoptimised) {
    return all_cases();
}

ParameterizedTest(struct case_name *name, cases, unoptimised) {
    check_case(name->text, "-O0", "control,on fd,lock,mem,time trace");
}
