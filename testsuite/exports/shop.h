/* A recording of programs/exports/shop.c, in which a function, a file, a lock, a descriptor's
   target, a counter and the program itself have a hostile name. */
#ifndef TESTSUITE_EXPORTS_SHOP_H
#define TESTSUITE_EXPORTS_SHOP_H

#include "support/support.h"

#define HOSTILE_BYTES "a\"b';c)\\d</script><!--<script><i id=x>\n\033[2J\xff\xc3\xa9{}=,\xc2\x9b"
#define HOSTILE_TEXT                                                                               \
    "a\"b';c)\\d</script><!--<script><i id=x>\\x0a\\x1b[2J\\xff\xc3\xa9{}=,\\xc2\\x9b"

/* Writes shop.prof, with every counter on, and returns its report. */
yajl_val record_shop(void);
/* The built-in counters that it records: all but MEM_LOST. */
#define SHOP_COUNTERS (BUILT_IN_COUNTERS - 1)
yajl_val record_shop_with(const char *words);

/* The line of shop.c that has this text. */
long shop_line(const char *text);

#endif
