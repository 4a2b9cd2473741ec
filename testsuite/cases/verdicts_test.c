/* Small programs that each earn one verdict, or only seem to. Optimising adds no hazard to them, so
   each is built and run only once. */
#include "case.h"

ParameterizedTestParameters(cases, verdicts) {
    return cases_in("verdicts/");
}

ParameterizedTest(struct case_name *name, cases, verdicts) {
    check_verdict(name->text);
}
