#pragma once

#include <stddef.h>

// Not zeroed; nullptr if there is no memory. `size` is a multiple of `alignment`. An alignment of 2 MiB or more
// also requests huge pages.
[[nodiscard]] void *tw_aligned_memory_allocate(size_t alignment, size_t size);
void tw_aligned_memory_free(void *block);
