#include "host/forc/files/texts.h"

#include "common/file.h"
#include "common/lock.h"
#include "host/model/model.h"

struct source_texts {
    GMutex mutex;
    struct arena *arena;
    GHashTable *by_path; // struct sway_tokens
};

static void destroy(void *pointer)
{
    struct source_texts *texts = pointer;
    g_mutex_clear(&texts->mutex);
    arena_destroy(texts->arena);
}

struct source_texts *source_texts_create(struct arena *arena)
{
    struct arena *own = arena_create();
    struct source_texts *texts = ARENA_NEW(own, struct source_texts, 1);
    g_mutex_init(&texts->mutex);
    texts->arena = own;
    texts->by_path = arena_table(own, g_str_hash, g_str_equal);
    return arena_adopt(arena, texts, destroy);
}

const struct sway_tokens *source_texts_read(struct source_texts *texts, const char *path,
                                            GError **error)
{
    LOCK(&texts->mutex);
    struct sway_tokens *tokens = g_hash_table_lookup(texts->by_path, path);
    size_t size = 0;
    char *text = tokens ? NULL : file_read(path, SOURCE_SIZE_LIMIT, &size, error);
    if (!text)
        return tokens;
    tokens = ARENA_NEW(texts->arena, struct sway_tokens, 1);
    *tokens = sway_tokenize(texts->arena, arena_adopt(texts->arena, text, g_free), size);
    g_hash_table_insert(texts->by_path, arena_strdup(texts->arena, path), tokens);
    return tokens;
}
