// Preconditions, checked in builds with TIDEWIRE_ASSERTIONS. Never assert on outside input: return an error.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#ifdef TW_ENABLE_ASSERTIONS
#define TW_ASSERT(condition) \
    ((condition) ? (void)0   \
                 : (fprintf(stderr, "%s:%d: assertion failed: %s\n", __FILE__, __LINE__, #condition), abort()))
#else
#define TW_ASSERT(condition) ((void)(false && (condition))) // compiled, so that it cannot go stale
#endif
