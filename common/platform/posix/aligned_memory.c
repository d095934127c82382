#include "platform/aligned_memory.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>

void *tw_aligned_memory_allocate(size_t alignment, size_t size)
{
    assert(size % alignment == 0);
    void *block = aligned_alloc(alignment, size);
    if (block && alignment >= 2 << 20)
        madvise(block, size, MADV_HUGEPAGE);
    return block;
}

void tw_aligned_memory_free(void *block)
{
    free(block);
}
