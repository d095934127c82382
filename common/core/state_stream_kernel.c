#include "core/simd.h"
#include "core/state_stream.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// xxHash selects its code from the compiler's flags, and gives the same result with each.
tw_hash TW_KERNEL(tw_hash_state_bytes)(tw_hash hash, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, size, hash);
}
