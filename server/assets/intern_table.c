#include "assets/intern_table.h"

#include <string.h>

#include "core/hash.h"

static uint32_t hash_key(const void *key, size_t size)
{
    tw_hash hash = 0;
    tw_hash_add(&hash, key, size);
    return (uint32_t)hash;
}

static bool has_key(const tw_intern_table *table, uint32_t index, const void *key, size_t size)
{
    uint32_t start = index ? table->ends.items[index - 1] : 0;
    return table->ends.items[index] - start == size && (!size || memcmp(table->keys.items + start, key, size) == 0);
}

// The key's slot, or the empty one where it belongs, by linear probing.
static tw_intern_slot *find_slot(const tw_intern_table *table, uint32_t hash, const void *key, size_t size)
{
    for (uint32_t probe = hash;; probe++) {
        tw_intern_slot *slot = &table->slots[probe & (table->slot_count - 1)];
        if (!slot->index_plus_one || (slot->hash == hash && has_key(table, slot->index_plus_one - 1, key, size)))
            return slot;
    }
}

static void grow_table(tw_intern_table *table)
{
    uint32_t count = table->slot_count ? 2 * table->slot_count : 64;
    tw_intern_slot *slots = TW_NEW(tw_intern_slot, count);
    for (uint32_t i = 0; i < table->slot_count; i++) {
        tw_intern_slot old = table->slots[i];
        if (!old.index_plus_one)
            continue;
        uint32_t probe = old.hash;
        while (slots[probe & (count - 1)].index_plus_one)
            probe++;
        slots[probe & (count - 1)] = old;
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
}

uint32_t tw_intern(tw_intern_table *table, const void *key, size_t size)
{
    if (2 * table->ends.count >= table->slot_count)
        grow_table(table);
    uint32_t hash = hash_key(key, size);
    tw_intern_slot *slot = find_slot(table, hash, key, size);
    if (!slot->index_plus_one) {
        tw_bytes_append(&table->keys, key, size);
        TW_PUSH(table->ends, table->keys.count);
        *slot = (tw_intern_slot){table->ends.count, hash};
    }
    return slot->index_plus_one - 1;
}

bool tw_intern_table_insert(tw_intern_table *table, const void *key, size_t size)
{
    uint32_t count = table->ends.count;
    return tw_intern(table, key, size) == count;
}

bool tw_intern_table_find(const tw_intern_table *table, const void *key, size_t size, uint32_t *index)
{
    uint32_t index_plus_one = table->slot_count ? find_slot(table, hash_key(key, size), key, size)->index_plus_one : 0;
    *index = index_plus_one - 1;
    return index_plus_one != 0;
}

void tw_intern_table_clear(tw_intern_table *table)
{
    free(table->keys.items);
    free(table->ends.items);
    free(table->slots);
    *table = (tw_intern_table){};
}
