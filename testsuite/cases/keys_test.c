#include "expected.h"

Test(keys, one_that_would_check_nothing_is_refused) {
    static const char *const keys[] = {"fd_lvie", "fd", "Calls", "calls counters", ""};
    cr_expect_null(unknown_key_in(parse_json("{\"calls\": {\"any\": 1}, \"words\": []}")));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        expect_text(unknown_key_in(parse_json(formatted("{\"calls\": {}, \"%s\": 1}", keys[i]))),
                    keys[i]);
}
