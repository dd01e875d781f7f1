// A transaction's lifetime.
#include "common/tx/tx.h"

static void input_clear(gpointer pointer)
{
    struct tx_input *input = pointer;
    g_bytes_unref(input->data);
    g_bytes_unref(input->predicate);
    g_bytes_unref(input->predicate_data);
}

struct tx *tx_create(enum tx_kind kind)
{
    struct tx *tx = g_new0(struct tx, 1);
    tx->kind = kind;
    tx->storage_slots = g_array_new(FALSE, TRUE, sizeof(struct tx_storage_slot));
    tx->inputs = g_array_new(FALSE, TRUE, sizeof(struct tx_input));
    g_array_set_clear_func(tx->inputs, input_clear);
    tx->outputs = g_array_new(FALSE, TRUE, sizeof(struct tx_output));
    tx->witnesses = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    return tx;
}

void tx_destroy(struct tx *tx)
{
    if (!tx)
        return;
    g_bytes_unref(tx->script);
    g_bytes_unref(tx->script_data);
    g_array_unref(tx->storage_slots);
    g_array_unref(tx->inputs);
    g_array_unref(tx->outputs);
    g_ptr_array_unref(tx->witnesses);
    g_free(tx);
}

static void retain(GBytes *bytes)
{
    if (bytes)
        g_bytes_ref(bytes);
}

static gpointer share(gconstpointer bytes, gpointer data G_GNUC_UNUSED)
{
    return g_bytes_ref((GBytes *)bytes);
}

struct tx *tx_copy(const struct tx *tx)
{
    struct tx *copy = g_memdup2(tx, sizeof(*tx));
    retain(tx->script);
    retain(tx->script_data);
    copy->storage_slots = g_array_copy(tx->storage_slots);
    copy->inputs = g_array_copy(tx->inputs);
    g_array_set_clear_func(copy->inputs, input_clear);
    for (size_t i = 0; i < tx->inputs->len; i++) {
        retain(tx_input(tx, i)->data);
        retain(tx_input(tx, i)->predicate);
        retain(tx_input(tx, i)->predicate_data);
    }
    copy->outputs = g_array_copy(tx->outputs);
    copy->witnesses = g_ptr_array_copy(tx->witnesses, share, NULL);
    return copy;
}

bool tx_has_predicate(const struct tx *tx)
{
    for (guint i = 0; i < tx->inputs->len; i++) {
        if (tx_bytes_size(tx_input(tx, i)->predicate) > 0)
            return true;
    }
    return false;
}
