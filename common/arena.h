// Memory for many small objects that die together.
#pragma once

#include <stddef.h>

#include "common/error.h"

struct arena;

struct arena *arena_create(void);
void arena_destroy(struct arena *arena);
AUTOPTR(arena, arena_destroy)

// Zeroed, aligned for any 8-byte type, and never NULL.
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

// A copy with a NUL after it, so that it serves for text too.
void *arena_copy(struct arena *arena, const void *data, size_t size)
    __attribute__((returns_nonnull));
char *arena_strdup(struct arena *arena, const char *text) __attribute__((returns_nonnull));
char *arena_printf(struct arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

// A copy that must not be changed, such as the key of a table.
GString *arena_string(struct arena *arena, const GString *string) __attribute__((returns_nonnull));

// Has `release(resource)` called when the arena is destroyed, latest first. Returns `resource`.
void *arena_adopt(struct arena *arena, void *resource, GDestroyNotify release);

// Empty containers that die with the arena.
GArray *arena_array(struct arena *arena, size_t element_size);
GPtrArray *arena_pointer_array(struct arena *arena);
GHashTable *arena_table(struct arena *arena, GHashFunc hash, GEqualFunc equal);

// Takes over the array's elements, and frees the GArray itself.
void *arena_adopt_array(struct arena *arena, GArray *array);
