#include "host/forc/listing/name_table.h"

#include "host/forc/listing/scan.h"

enum { FIRST_CAPACITY = 64 };

struct name_entry {
    const char *name;
    uint32_t length, hash;
    uint32_t index;
    uint32_t era; // it is empty unless this is the table's, so that clearing costs nothing
};

struct name_table {
    struct arena *arena;
    struct name_entry *entries;
    uint32_t capacity, count; // a power of two, and at most half of it
    uint32_t era;
};

struct name_table *name_table_create(struct arena *arena)
{
    struct name_table *table = ARENA_NEW(arena, struct name_table, 1);
    *table = (struct name_table){arena, ARENA_NEW(arena, struct name_entry, FIRST_CAPACITY),
                                 FIRST_CAPACITY, .era = 1};
    return table;
}

static struct name_entry entry_for(const char *name)
{
    size_t length = scan_name_length(name);
    return (struct name_entry){name, (uint32_t)length, .hash = scan_hash(name, length)};
}

// Where the name is, or where it would go.
static struct name_entry *place_of(const struct name_table *table, const struct name_entry *wanted)
{
    for (uint32_t at = wanted->hash ^ wanted->hash >> 16;; at++) {
        struct name_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (entry->era != table->era ||
            (entry->hash == wanted->hash && entry->length == wanted->length &&
             memcmp(entry->name, wanted->name, wanted->length) == 0))
            return entry;
    }
}

static void grow(struct name_table *table)
{
    const struct name_entry *old = table->entries, *end = old + table->capacity;
    table->capacity *= 2;
    table->entries = ARENA_NEW(table->arena, struct name_entry, table->capacity);
    for (; old < end; old++)
        if (old->era == table->era)
            *place_of(table, old) = *old;
}

void name_table_set(struct name_table *table, const char *name, uint32_t index)
{
    if (table->count == table->capacity / 2)
        grow(table);
    struct name_entry entry = entry_for(name), *place = place_of(table, &entry);
    table->count += place->era != table->era;
    entry.index = index;
    entry.era = table->era;
    *place = entry;
}

uint32_t name_table_find(const struct name_table *table, const char *name)
{
    struct name_entry wanted = entry_for(name);
    const struct name_entry *entry = place_of(table, &wanted);
    return entry->era == table->era ? entry->index : UINT32_MAX;
}

void name_table_clear(struct name_table *table)
{
    table->era++;
    table->count = 0;
}
