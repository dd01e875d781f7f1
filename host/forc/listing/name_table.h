// From a name in the listing's text, which ends at the first byte that no name has, to an index.
// Each line of the IR asks for several, and GHashTable would measure a name again at every step.
#pragma once

#include <stdint.h>

#include "common/arena.h"

struct name_table *name_table_create(struct arena *arena);

// The text is borrowed until the table is cleared.
void name_table_set(struct name_table *table, const char *name, uint32_t index);

// UINT32_MAX if it has none.
uint32_t name_table_find(const struct name_table *table, const char *name);

void name_table_clear(struct name_table *table);
