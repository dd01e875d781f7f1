#include "host/object/identify.h"

#include "common/tx/tx.h"
#include "host/model/code.h"
#include "host/object/store.h"

const struct model *identify_model(GPtrArray *models, const char *store, GBytes *code,
                                   struct arena *arena, GError **error)
{
    uint8_t hash[MODEL_HASH_SIZE];
    code_hash(tx_bytes_data(code), tx_bytes_size(code), hash);
    for (guint i = 0; i < models->len; i++) {
        const struct model *model = models->pdata[i];
        if (memcmp(model->code_hash, hash, sizeof hash) == 0)
            return model;
    }
    struct model *stored = store ? store_find(store, hash, error) : NULL;
    if (stored)
        g_ptr_array_add(models, arena_adopt(arena, stored, (GDestroyNotify)model_destroy));
    return stored;
}

const struct abi *identify_abi(const struct given_abi *given, size_t given_count,
                               const struct b256 *id, const struct model *model,
                               struct arena *arena, GError **error)
{
    for (size_t i = 0; i < given_count; i++) {
        if (b256_equal(&given[i].id, id))
            return given[i].abi;
    }
    if (!model || !model->abi)
        return NULL;
    struct abi *own = abi_parse(model->abi, strlen(model->abi), error);
    if (own)
        return arena_adopt(arena, own, (GDestroyNotify)abi_destroy);
    g_prefix_error(error, "cannot decode the logs of %s: ", model->name);
    return NULL;
}
