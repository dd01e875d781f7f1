#include "host/recorder/parameter_store.h"

#include "common/lock.h"

struct parameter_store {
    GMutex lock;
    GHashTable *known;
};

struct node_parameters *node_parameters_copy(const struct node_parameters *parameters)
{
    g_bytes_ref(parameters->text);
    return g_memdup2(parameters, sizeof *parameters);
}

void node_parameters_destroy(void *parameters)
{
    g_bytes_unref(((struct node_parameters *)parameters)->text);
    g_free(parameters);
}

struct parameter_store *parameter_store_create(void)
{
    struct parameter_store *store = g_new(struct parameter_store, 1);
    g_mutex_init(&store->lock);
    store->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, node_parameters_destroy);
    return store;
}

void parameter_store_destroy(struct parameter_store *store)
{
    g_hash_table_unref(store->known);
    g_mutex_clear(&store->lock);
    g_free(store);
}

struct node_parameters *parameter_store_find(struct parameter_store *store, const char *key)
{
    LOCK(&store->lock);
    const struct node_parameters *known = g_hash_table_lookup(store->known, key);
    return known ? node_parameters_copy(known) : NULL;
}

void parameter_store_add(struct parameter_store *store, const char *key,
                         const struct node_parameters *parameters)
{
    LOCK(&store->lock);
    g_hash_table_insert(store->known, g_strdup(key), node_parameters_copy(parameters));
}
