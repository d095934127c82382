// A running hash of simulation state. Add fields or arrays of numbers, never a struct that has padding.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint64_t tw_hash;

void tw_hash_add(tw_hash *hash, const void *bytes, size_t size);
#define TW_HASH_VALUE(hash, value) tw_hash_add((hash), &(value), sizeof(value))
