/* Parses the input as the value of PROFPLUG. */
#include "base/glob.h"
#include "base/options.h"

#include <stdlib.h>
#include <string.h>

static void insist(bool holds) {
    if (!holds)
        abort();
}

static void count_complaint(void *count, const char *message) {
    insist(*message && !strchr(message, '\n'));
    ++*(size_t *)count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    struct pp_options options;
    size_t complaints = 0;
    bool is_good = pp_parse_options(text, &options, count_complaint, &complaints);
    insist(is_good == (complaints == 0));
    insist(strnlen(options.out, sizeof options.out) < sizeof options.out);
    insist(options.sample_hz >= 1 && options.sample_hz <= 10000);
    insist(options.trace_size >= 32 << 10 && options.trace_size <= 16ULL << 30);
    for (size_t i = 0; i < PP_CHOICES; i++) {
        insist(strnlen(options.globs[i], sizeof options.globs[i]) < sizeof options.globs[i]);
        pp_matching_globs(options.globs[i], text);
    }
    free(text);
    return 0;
}
