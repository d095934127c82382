// Interning: gives byte strings indices from 0 in the order first seen, so that equal strings share an index.
#pragma once

#include "core/array.h"

typedef struct {
    uint32_t index_plus_one; // so that zeroed memory is an empty slot
    uint32_t hash;
} tw_intern_slot;

// Zeroed, it is empty.
typedef struct {
    tw_bytes keys;
    tw_id_array ends; // of each key in `keys`
    tw_intern_slot *slots;
    uint32_t slot_count;
} tw_intern_table;

// Returns the key's index. A new key gets the previous value of `ends.count`.
uint32_t tw_intern(tw_intern_table *table, const void *key, size_t size);
// Adds the key, and returns whether it is new.
bool tw_intern_table_insert(tw_intern_table *table, const void *key, size_t size);
bool tw_intern_table_find(const tw_intern_table *table, const void *key, size_t size, uint32_t *index);
void tw_intern_table_clear(tw_intern_table *table);
