#include "core/array.h"

#include <stdarg.h>
#include <stdckdint.h>
#include <string.h>

#include "core/assert.h"
#include "platform/aligned_memory.h"

static void *check_allocation(void *block)
{
    if (!block) {
        fputs("tidewire: out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return block;
}

void *tw_allocate(size_t count, size_t size)
{
    return check_allocation(calloc(count ? count : 1, size));
}

void *tw_allocate_aligned(size_t alignment, size_t size)
{
    return check_allocation(tw_aligned_memory_allocate(alignment, size));
}

void tw_free_aligned(void *block)
{
    tw_aligned_memory_free(block);
}

void *tw_resize(void *items, size_t old_count, size_t count, size_t size)
{
    // calloc rather than realloc and memset, so that unused pages cost nothing.
    void *resized = tw_allocate(count, size);
    if (items)
        memcpy(resized, items, (old_count < count ? old_count : count) * size);
    free(items);
    return resized;
}

void *tw_duplicate(const void *items, size_t count, size_t size)
{
    TW_ASSERT(items || count == 0);
    void *copy = tw_allocate(count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

void *tw_grow(void *items, uint32_t *capacity, size_t min_capacity, size_t size)
{
    size_t grown = (size_t)*capacity + *capacity / 2 + 8, count = min_capacity > grown ? min_capacity : grown, bytes;
    items = check_allocation(count <= UINT32_MAX && !ckd_mul(&bytes, count, size) ? realloc(items, bytes) : nullptr);
    *capacity = (uint32_t)count;
    return items;
}

void tw_bytes_append(tw_bytes *bytes, const void *data, size_t size)
{
    if (!size)
        return;
    TW_RESERVE(*bytes, bytes->count + size);
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += (uint32_t)size;
}

void tw_bytes_append_format(tw_bytes *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(nullptr, 0, format, arguments);
    va_end(arguments);
    TW_RESERVE(*bytes, bytes->count + length + 1);
    va_start(arguments, format);
    bytes->count += (uint32_t)vsnprintf((char *)bytes->items + bytes->count, length + 1, format, arguments);
    va_end(arguments);
}
