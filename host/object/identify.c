#include "host/object/identify.h"

#include "common/tx/tx.h"
#include "host/model/code.h"
#include "host/model/memo.h"
#include "host/model/variables.h"

struct parsed_abi {
    const struct abi *abi;
    const char *fault; // if there is none
};

static const void *parse_abi(const struct model *model, uint32_t number G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    struct abi *abi = abi_parse(model->abi, strlen(model->abi), &error);
    struct parsed_abi parsed = {
        .abi = abi ? arena_adopt(model->arena, abi, (GDestroyNotify)abi_destroy) : NULL,
        .fault = abi ? NULL : arena_strdup(model->arena, error->message),
    };
    return arena_copy(model->arena, &parsed, sizeof parsed);
}

const struct abi *identify_own_abi(const struct model *model, GError **error)
{
    if (!model || !model->abi)
        return NULL;
    const struct parsed_abi *parsed = model_memo(model, parse_abi, 0);
    return parsed->abi ?: error_null(error, "%s", parsed->fault);
}

// Its size in memory, which its encoded form does not exceed. One that is not known may be any
// size.
static uint64_t configurable_size(const struct model *model, const char *name)
{
    const struct variable_table *table = model_variables(model, NULL);
    size_t count = 0;
    const struct variable *globals = variable_table_in_scope(table, MODEL_NONE, &count);
    for (size_t i = 0; i < count; i++) {
        if (globals[i].kind == VARIABLE_CONFIGURABLE &&
            g_strcmp0(variable_table_name(table, globals[i].name), name) == 0)
            return variable_table_type(table, globals[i].type)->size;
    }
    return model->bytecode_size;
}

uint32_t identify_test_jump(const struct model *model)
{
    bool is_patched = model->test_count > 0 && model->conventions->test_entry == TEST_ENTRY_PATCH;
    return is_patched ? model->conventions->prelude_size : 0;
}

static bool is_patched_for_test(const struct model *model, GBytes *code)
{
    const uint8_t *bytes = tx_bytes_data(code);
    size_t at = identify_test_jump(model), after = at + INSTRUCTION_SIZE,
           size = tx_bytes_size(code);
    return at && size == model->bytecode_size && size >= after && bytes[at] == OP_JI &&
           memcmp(bytes, model->bytecode, at) == 0 &&
           memcmp(bytes + after, model->bytecode + after, size - after) == 0;
}

bool identify_constants(const struct model *model, GBytes *code)
{
    size_t size = MIN(model->bytecode_size, tx_bytes_size(code));
    // The longer prelude came with a place of their own for the configurables. Without the ABI
    // there is no telling where they are.
    if (model->conventions->prelude_size >= CODE_PRELUDE_SIZE || !model->abi ||
        memcmp(model->bytecode, tx_bytes_data(code), size) == 0 || is_patched_for_test(model, code))
        return true;
    size_t count = 0;
    const struct abi *abi = identify_own_abi(model, NULL);
    const struct abi_configurable *configurables = abi_configurables(abi, &count);
    g_autofree uint8_t *copy = g_memdup2(tx_bytes_data(code), size);
    for (size_t i = 0; i < count; i++) {
        uint64_t at = configurables[i].offset;
        uint64_t length = configurable_size(model, configurables[i].name);
        if (at < size)
            memcpy(copy + at, model->bytecode + at, MIN(length, size - at));
    }
    return !abi || memcmp(model->bytecode, copy, size) == 0;
}

const struct model *identify_among(const GPtrArray *models, GBytes *code)
{
    uint8_t hash[MODEL_HASH_SIZE];
    code_hash(tx_bytes_data(code), tx_bytes_size(code), hash);
    const struct model *near = NULL;
    for (guint i = 0; i < models->len; i++) {
        const struct model *model = models->pdata[i];
        if (memcmp(model->code_hash, hash, sizeof hash) != 0 && !is_patched_for_test(model, code))
            continue;
        if (identify_constants(model, code))
            return model;
        near = near ?: model;
    }
    return near;
}

// A blob may hold any kind of program.
static enum program_kind program_kind_of(enum fueldbg_code_kind kind)
{
    if (kind == FUELDBG_CODE_CONTRACT || kind == FUELDBG_CODE_LOADED_CONTRACT)
        return PROGRAM_CONTRACT;
    if (kind == FUELDBG_CODE_PREDICATE)
        return PROGRAM_PREDICATE;
    return kind == FUELDBG_CODE_SCRIPT ? PROGRAM_SCRIPT : PROGRAM_UNKNOWN;
}

const struct model *identify_model(GPtrArray *models, struct object_source *source, GBytes *code,
                                   enum fueldbg_code_kind kind, char **note_ret)
{
    const struct model *known = identify_among(models, code);
    const struct model *model =
        source ? source->find(source, code, program_kind_of(kind), known, note_ret) : known;
    if (model && model != known)
        g_ptr_array_add(models, (void *)model);
    return model;
}

const struct abi *identify_abi(const struct given_abi *given, size_t given_count,
                               const struct b256 *id, const struct model *model, GError **error)
{
    for (size_t i = 0; i < given_count; i++) {
        if (b256_equal(&given[i].id, id) && !(given[i].yields && model && model->abi))
            return given[i].abi;
    }
    const struct abi *own = identify_own_abi(model, error);
    if (!own && model && model->abi)
        g_prefix_error(error, "cannot decode the logs of %s: ", model->name);
    return own;
}
