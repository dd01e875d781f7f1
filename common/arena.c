#include "common/arena.h"

#include <string.h>

// A block is one allocation to ASan, which sees an overrun only if it is told of the gaps.
#ifdef FUELDBG_SANITIZED
#include <sanitizer/asan_interface.h>
enum { GAP_SIZE = 32 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP_SIZE = 0 };
#endif

enum { FIRST_BLOCK_SIZE = 4096, LAST_BLOCK_SIZE = 1 << 20, ALIGNMENT = 8 };

struct adopted {
    void *resource;
    GDestroyNotify release;
};

struct arena {
    char *next;
    size_t left;
    size_t block_size;
    GArray *adopted;
};

struct arena *arena_create(void)
{
    struct arena *arena = g_new0(struct arena, 1);
    arena->block_size = FIRST_BLOCK_SIZE;
    arena->adopted = g_array_new(false, false, sizeof(struct adopted));
    return arena;
}

void arena_destroy(struct arena *arena)
{
    if (!arena)
        return;
    for (guint i = arena->adopted->len; i-- > 0;) {
        struct adopted adopted = g_array_index(arena->adopted, struct adopted, i);
        adopted.release(adopted.resource);
    }
    g_array_unref(arena->adopted);
    g_free(arena);
}

void *arena_adopt(struct arena *arena, void *resource, GDestroyNotify release)
{
    struct adopted adopted = {resource, release};
    if (resource)
        g_array_append_val(arena->adopted, adopted);
    return resource;
}

GArray *arena_array(struct arena *arena, size_t element_size)
{
    return arena_adopt(arena, g_array_new(false, false, (guint)element_size),
                       (GDestroyNotify)g_array_unref);
}

GPtrArray *arena_pointer_array(struct arena *arena)
{
    return arena_adopt(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GHashTable *arena_table(struct arena *arena, GHashFunc hash, GEqualFunc equal)
{
    return arena_adopt(arena, g_hash_table_new(hash, equal), (GDestroyNotify)g_hash_table_unref);
}

void *arena_adopt_array(struct arena *arena, GArray *array)
{
    return arena_adopt(arena, g_array_free(array, false), g_free);
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (!g_size_checked_mul(&bytes, count, size) || bytes > LAST_BLOCK_SIZE / 8)
        return arena_adopt(arena, g_malloc0_n(count, size), g_free);
    bytes = (MAX(bytes, 1) + GAP_SIZE + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > arena->left) {
        arena->left = MAX(arena->block_size, bytes);
        arena->next = arena_adopt(arena, g_malloc0(arena->left), g_free);
        ASAN_POISON_MEMORY_REGION(arena->next, arena->left);
        arena->block_size = MIN(2 * arena->block_size, LAST_BLOCK_SIZE);
    }
    void *memory = arena->next;
    ASAN_UNPOISON_MEMORY_REGION(memory, count * size);
    arena->next += bytes;
    arena->left -= bytes;
    return memory;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size + 1, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_strdup(arena, text);
}

GString *arena_string(struct arena *arena, const GString *string)
{
    GString *copy = ARENA_NEW(arena, GString, 1);
    *copy = (GString){arena_copy(arena, string->str, string->len), string->len, 0};
    return copy;
}
