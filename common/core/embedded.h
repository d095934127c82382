// Files compiled into a program by tw_embed() in CMake.
#pragma once

#include <stddef.h>
#include <string.h>

typedef struct {
    const char *name; // nullptr ends a table
    const char *data; // followed by a zero byte
    size_t size;
} tw_embedded_file;

static inline const tw_embedded_file *tw_embedded_find(const tw_embedded_file *table, const char *name)
{
    for (; table->name; table++)
        if (strcmp(table->name, name) == 0)
            return table;
    return nullptr;
}
