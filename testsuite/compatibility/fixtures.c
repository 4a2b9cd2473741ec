#include "fixtures.h"

void unpack_fixture(const char *name, const char *destination) {
    run_ok("gunzip <$SOURCE/testsuite/fixtures/%s.gz >%s", name, destination);
}

void skip_unless_x86_64(void) {
    if (run("$CC -dumpmachine | grep -q x86_64").status != 0)
        cr_skip_test("the fixture is x86-64 code");
}

yajl_val events_in(const char *recording) {
    const char *events = run_ok("profplug events --json %s | paste -sd,", recording);
    return parse_json(formatted("{\"events\": [%s]}", events));
}
