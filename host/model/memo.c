#include "host/model/memo.h"

#include "host/model/cache.h"

struct memo_key {
    memo_maker *make;
    uint32_t number;
};

static guint hash_key(const void *key)
{
    return ((const struct memo_key *)key)->number;
}

static gboolean are_equal(const void *left, const void *right)
{
    const struct memo_key *a = left, *b = right;
    return a->make == b->make && a->number == b->number;
}

const void *model_memo(const struct model *model, memo_maker *make, uint32_t number)
{
    struct model_cache *cache = model->cache;
    struct memo_key key = {make, number};
    void *kept;
    LOCK_CACHE(model);
    if (!cache->memos)
        cache->memos = arena_table(model->arena, hash_key, are_equal);
    if (g_hash_table_lookup_extended(cache->memos, &key, NULL, &kept))
        return kept;
    kept = (void *)make(model, number);
    g_hash_table_insert(cache->memos, arena_copy(model->arena, &key, sizeof key), kept);
    return kept;
}
