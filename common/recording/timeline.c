#include "common/recording/timeline.h"

#include "common/recording/change.h"
#include "common/tx/fields.h"
#include "common/tx/tx.h"

static const struct field header_fields[] = {
    FIELD(block_header, id, B256, "id"),
    FIELD(block_header, time, U64, "time"),
    {0},
};

static void destroy_rules(void *pointer)
{
    struct timeline_rules *rules = pointer;
    g_bytes_unref(rules->text);
    g_free(rules);
}

static void destroy_chain(void *pointer)
{
    struct timeline_chain *chain = pointer;
    chain_state_destroy(chain->state);
    g_hash_table_unref(chain->headers);
    g_free(chain);
}

struct timeline *timeline_create(void)
{
    struct timeline *timeline = g_new(struct timeline, 1);
    *timeline = (struct timeline){
        .codes = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .rules = g_ptr_array_new_with_free_func(destroy_rules),
        .chains = g_ptr_array_new_with_free_func(destroy_chain),
    };
    return timeline;
}

void timeline_destroy(struct timeline *timeline)
{
    if (!timeline)
        return;
    g_ptr_array_unref(timeline->codes);
    g_ptr_array_unref(timeline->rules);
    g_ptr_array_unref(timeline->chains);
    g_free(timeline);
}

GBytes *timeline_code(const struct timeline *timeline, GBytes *number)
{
    uint64_t index =
        tx_bytes_size(number) == sizeof index ? load_be64(tx_bytes_data(number)) : UINT64_MAX;
    return index < timeline->codes->len ? timeline->codes->pdata[index] : NULL;
}

bool timeline_recall_block(const struct timeline_chain *chain, uint32_t height,
                           struct block_context *block)
{
    const struct block_header *header =
        g_hash_table_lookup(chain->headers, GUINT_TO_POINTER(height));
    return header && g_array_append_vals(block->history, header, 1);
}

GBytes *timeline_block_value(const struct block_header *header)
{
    GByteArray *value = g_byte_array_new();
    fields_encode(header, header_fields, value);
    return g_byte_array_free_to_bytes(value);
}

static bool add_rules(struct timeline *timeline, struct cursor *body, GError **error)
{
    const char *name = frame_text(body);
    struct cursor text = frame_bytes(body);
    const struct vm_release *release = vm_release_named(name ?: "", error);
    struct chain_config config;
    if (!release || !chain_config_parse(&config, (const char *)text.data, text.size, error) ||
        !chain_config_set_release(&config, release, error))
        return false;
    struct timeline_rules rules = {g_bytes_new(text.data, text.size), config};
    g_ptr_array_add(timeline->rules, g_memdup2(&rules, sizeof rules));
    return true;
}

static gboolean is_of_contract(void *key, G_GNUC_UNUSED void *same, void *contract)
{
    return b256_equal(&((const struct state_key *)key)->id, contract);
}

static void forget(struct chain_state *state, const struct b256 *contract)
{
    if (b256_equal(contract, &(struct b256){0})) {
        g_hash_table_remove_all(state->contracts);
        g_hash_table_remove_all(state->absent);
    } else {
        g_hash_table_remove(state->contracts, contract);
        g_hash_table_foreach_remove(state->absent, is_of_contract, (void *)contract);
    }
}

static bool change_state(struct chain_state *state, const struct state_change *change,
                         GError **error)
{
    const struct state_key *key = &change->key;
    struct contract_state *contract = g_hash_table_lookup(state->contracts, &key->id);
    if (change->kind == CHANGE_FORGET)
        forget(state, &key->id);
    else if (change->kind == CHANGE_COMPLETE && !contract)
        return error_fail(error, "it completes a contract that has no code");
    else if (change->kind == CHANGE_COMPLETE)
        contract->is_whole = true;
    else if (!change->value && key->kind == STATE_SLOT)
        chain_state_set_slot(state, &key->id, &key->key, NULL);
    else if (!change->value && key->kind == STATE_BALANCE)
        chain_state_set_balance(state, &key->id, &key->key, NULL);
    else
        return chain_state_record(state, key, change->value, error);
    return true;
}

static bool apply_change(const struct timeline *timeline, struct timeline_chain *chain,
                         struct state_change change, GError **error)
{
    if (change_sets_code(&change) && !(change.value = timeline_code(timeline, change.value)))
        return error_fail(error, "it names code that the recording lacks");
    if (change.key.kind != STATE_BLOCK)
        return change_state(chain->state, &change, error);
    struct block_header header = {.height = change.key.height};
    struct cursor value = {tx_bytes_data(change.value), .size = tx_bytes_size(change.value)};
    fields_decode(&header, header_fields, &value);
    if (value.overrun)
        return error_fail(error, "a block is cut short");
    g_hash_table_insert(chain->headers, GUINT_TO_POINTER(change.key.height),
                        g_memdup2(&header, sizeof header));
    return true;
}

static void add_chain(struct timeline *timeline)
{
    struct timeline_chain chain = {chain_state_create(),
                                   g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    chain_state_make_partial(chain.state);
    g_ptr_array_add(timeline->chains, g_memdup2(&chain, sizeof chain));
}

static bool apply_changes(struct timeline *timeline, struct cursor *body, GError **error)
{
    uint64_t number = frame_word(body);
    g_autoptr(GArray) changes = frame_changes(body);
    if (body->overrun || number > timeline->chains->len)
        return error_fail(error, "a list of changes is malformed");
    if (number == timeline->chains->len)
        add_chain(timeline);
    for (guint i = 0; i < changes->len; i++) {
        if (!apply_change(timeline, timeline->chains->pdata[number],
                          g_array_index(changes, struct state_change, i), error))
            return false;
    }
    return true;
}

bool timeline_apply(struct timeline *timeline, struct recording_frame frame, GError **error)
{
    if (frame.kind == FRAME_CODE)
        g_ptr_array_add(timeline->codes, g_bytes_new(frame.body.data, frame.body.size));
    else if (frame.kind == FRAME_RULES)
        return add_rules(timeline, &frame.body, error);
    else if (frame.kind == FRAME_CHANGES)
        return apply_changes(timeline, &frame.body, error);
    return true;
}
