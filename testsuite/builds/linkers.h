#ifndef TESTSUITE_BUILDS_LINKERS_H
#define TESTSUITE_BUILDS_LINKERS_H

/* For -fuse-ld=. All but the first can fold identical code. */
static const char *const linkers[] = {"bfd", "gold", "lld", "mold"};

#endif
