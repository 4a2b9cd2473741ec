#include "case.h"

ParameterizedTestParameters(cases, unbuilt) {
    return all_cases();
}

ParameterizedTest(struct case_name *name, cases, unbuilt) {
    check_unbuilt_case(name->text, "fd,lock on,mem");
}
