#include "host/launch/set_storage.h"

#include "common/literal.h"
#include "host/value/expression.h"

bool storage_is_declared(const struct met_code *code, const char *assignment)
{
    const struct variable_table *table = code->model ? model_variables(code->model, NULL) : NULL;
    size_t count = 0;
    const struct variable *globals = variable_table_in_scope(table, MODEL_NONE, &count);
    for (size_t i = 0; table && i < count; i++) {
        if (globals[i].kind != VARIABLE_STORAGE)
            continue;
        g_autofree char *path = library_field_path(variable_table_name(table, globals[i].name));
        if (g_str_has_prefix(assignment, path) && !literal_is_word_byte(assignment[strlen(path)]))
            return true;
    }
    return false;
}

static bool read_slot(void *stage, const uint8_t *contract, const uint8_t *key, GBytes **content,
                      GError **error)
{
    struct state_key slot = {STATE_SLOT, .id = b256_load(contract), .key = b256_load(key)};
    return stage_read(stage, &slot, content, error);
}

static bool write_slot(void *stage, const uint8_t *contract, const uint8_t *key, GBytes *content,
                       G_GNUC_UNUSED GError **error)
{
    struct b256 id = b256_load(contract), slot = b256_load(key);
    chain_state_set_slot(((struct stage *)stage)->state, &id, &slot, content);
    return true;
}

static bool refuse_memory(G_GNUC_UNUSED void *stage, G_GNUC_UNUSED uint64_t address,
                          G_GNUC_UNUSED size_t size, G_GNUC_UNUSED uint8_t *bytes, GError **error)
{
    return error_fail(error, "the program has no memory before it runs");
}

static bool refuse_balance(G_GNUC_UNUSED void *stage, G_GNUC_UNUSED const uint8_t *contract,
                           G_GNUC_UNUSED const uint8_t *asset, G_GNUC_UNUSED uint64_t *amount,
                           GError **error)
{
    return error_fail(error, "a balance cannot be read before the program runs");
}

bool storage_assign(struct stage *stage, const struct met_code *code, const char *assignment,
                    GError **error)
{
    g_autoptr(expression) parsed = expression_parse(assignment, error);
    if (!parsed)
        return false;
    if (!expression_assigns(parsed))
        return error_fail(error, "it gives no value: write FIELD=VALUE");
    struct value_frame frame = {
        .site = {model_variables(code->model, NULL), .scope = MODEL_NONE, .file = MODEL_NONE,
                 .hashing = code->model->hashing, .names = stage->planner->names},
        .in_contract = true,
        .target = {stage, .read_memory = refuse_memory, .read_slot = read_slot,
                   .write_slot = write_slot, .read_balance = refuse_balance},
    };
    memcpy(frame.contract, &code->contract, sizeof frame.contract);
    g_autoptr(value_context) context = value_context_create(&frame);
    return expression_evaluate(parsed, context, error) != NULL;
}
