// Allocation and growable arrays. Every size from outside is checked against a stated limit before it gets here, so
// running out of memory is not a user's error: it ends the process.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define TW_COUNT(array) (sizeof(array) / sizeof((array)[0]))

constexpr size_t TW_HUGE_PAGE_SIZE = 2 << 20;

// Zeroed. Release with free().
[[gnu::returns_nonnull]] void *tw_allocate(size_t count, size_t size);
#define TW_NEW(type, count) ((type *)tw_allocate((count), sizeof(type)))

// Not zeroed. `size` is a multiple of `alignment`. An alignment of TW_HUGE_PAGE_SIZE also requests huge pages.
[[gnu::returns_nonnull]] void *tw_allocate_aligned(size_t alignment, size_t size);
void tw_free_aligned(void *block);

// Keeps the contents and zeroes the added items.
[[gnu::returns_nonnull]] void *tw_resize(void *items, size_t old_count, size_t count, size_t size);
[[gnu::returns_nonnull]] void *tw_duplicate(const void *items, size_t count, size_t size);

// Any address is safe. Always inlined, because GCC drops a call to a function that only prefetches.
[[gnu::always_inline]] static inline void tw_prefetch(const void *start, size_t size)
{
    constexpr int CACHE_LINE = 64;
    for (uintptr_t at = (uintptr_t)start / CACHE_LINE * CACHE_LINE; at < (uintptr_t)start + size; at += CACHE_LINE)
        __builtin_prefetch((const void *)at); // NOLINT(performance-no-int-to-ptr)
}

// A zeroed array is empty. Release with free(array.items). The macros evaluate `array` more than once.
#define TW_ARRAY(type)            \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

[[gnu::returns_nonnull]] void *tw_grow(void *items, uint32_t *capacity, size_t min_capacity, size_t size);

// The added capacity is not zeroed.
#define TW_RESERVE(array, min_capacity)         \
    ((size_t)(min_capacity) <= (array).capacity \
         ? (void)0                              \
         : (void)((array).items = tw_grow((array).items, &(array).capacity, (min_capacity), sizeof *(array).items)))
#define TW_PUSH(array, ...) \
    (TW_RESERVE(array, (array).count + 1), (void)((array).items[(array).count] = (__VA_ARGS__)), (void)(array).count++)
#define TW_EACH(item, array) \
    for (typeof (&*(array).items)(item) = (array).items; (item) && (item) < (array).items + (array).count; (item)++)

typedef TW_ARRAY(uint32_t) tw_id_array;
typedef TW_ARRAY(uint8_t) tw_bytes;

void tw_bytes_append(tw_bytes *bytes, const void *data, size_t size);
// Leaves a terminating zero after `count`.
[[gnu::format(printf, 2, 3)]] void tw_bytes_append_format(tw_bytes *bytes, const char *format, ...);
