#include "core/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

void tw_hash_add(tw_hash *hash, const void *bytes, size_t size)
{
    *hash = XXH3_64bits_withSeed(bytes, size, *hash);
}
