// The functions that expressions know: those of the standard library that only read the VM's state.
#include <string.h>

#include "common/opcode.h"
#include "common/tx/b256.h"
#include "common/vm_memory.h"
#include "host/value/evaluator.h"
#include "host/value/id_names.h"

static struct value *in_memory(struct evaluator *evaluator, const struct shape *shape,
                               uint64_t address)
{
    return value_create(evaluator->context, shape,
                        (struct place){.kind = PLACE_MEMORY, .address = address});
}

struct value *value_of_this_contract(struct value_context *context, const struct shape *shape)
{
    return context->frame.in_contract ? value_from_bytes(context, shape, context->frame.contract)
                                      : value_unknown(context, shape, "not in a contract");
}

static struct value *this_contract(struct evaluator *evaluator,
                                   const struct node *arguments G_GNUC_UNUSED)
{
    return value_of_this_contract(evaluator->context, &shape_contract_id);
}

static struct value *base_asset(struct evaluator *evaluator,
                                const struct node *arguments G_GNUC_UNUSED)
{
    struct value_context *context = evaluator->context;
    const struct b256 *named = id_names_id(context->frame.site.names, BASE_ASSET_NAME);
    return named && !context->has_target
               ? value_from_bytes(context, &shape_asset_id, named)
               : in_memory(evaluator, &shape_asset_id, BASE_ASSET_ADDRESS);
}

// A test sees its contract's storage, but is in no call and so was sent nothing.
static bool is_in_call(const struct value_frame *frame)
{
    return frame->known_registers >> REG_FP & 1 && frame->registers[REG_FP] != 0;
}

static struct value *forwarded_amount(struct evaluator *evaluator,
                                      const struct node *arguments G_GNUC_UNUSED)
{
    struct value_context *context = evaluator->context;
    if (!is_in_call(&context->frame))
        return value_unknown(context, &shape_u64, "not in a contract");
    return context->frame.known_registers >> REG_BAL & 1
               ? value_from_word(context, &shape_u64, context->frame.registers[REG_BAL])
               : value_unknown(context, &shape_u64, "not saved");
}

static struct value *forwarded_asset(struct evaluator *evaluator,
                                     const struct node *arguments G_GNUC_UNUSED)
{
    const struct value_frame *frame = &evaluator->context->frame;
    return is_in_call(frame)
               ? in_memory(evaluator, &shape_asset_id, frame->registers[REG_FP] + CALL_FRAME_ASSET)
               : value_unknown(evaluator->context, &shape_asset_id, "not in a contract");
}

static bool read_ids(struct value *first, struct value *second, struct b256 ids_ret[2],
                     GError **error)
{
    return value_read(first, 0, WIDE_SIZE, ids_ret[0].bytes, error) &&
           value_read(second, 0, WIDE_SIZE, ids_ret[1].bytes, error);
}

// With no `asset_node`, that of the base asset.
static struct value *balance(struct evaluator *evaluator, struct value *contract,
                             const struct node *asset_node)
{
    struct value_context *context = evaluator->context;
    struct value *asset = asset_node ? evaluate_as(evaluator, asset_node, &shape_asset_id)
                                     : base_asset(evaluator, NULL);
    if (!asset)
        return NULL;
    if (!context->has_target)
        return value_unknown(context, &shape_u64, "not running");
    const struct value_target *target = &context->frame.target;
    struct b256 ids[2];
    uint64_t amount;
    g_autoptr(GError) failure = NULL;
    if (!read_ids(contract, asset, ids, &failure) ||
        !target->read_balance(target->data, ids[0].bytes, ids[1].bytes, &amount, &failure))
        return value_unknown(context, &shape_u64, failure->message);
    return value_from_word(context, &shape_u64, amount);
}

static struct value *this_balance(struct evaluator *evaluator, const struct node *arguments)
{
    return balance(evaluator, this_contract(evaluator, NULL), arguments);
}

static struct value *balance_of(struct evaluator *evaluator, const struct node *arguments)
{
    struct value *contract = evaluate_as(evaluator, arguments, &shape_contract_id);
    return contract ? balance(evaluator, contract, arguments->next) : NULL;
}

static struct value *minted_asset(struct value *contract, struct value *sub_id)
{
    struct b256 ids[2];
    g_autoptr(GError) failure = NULL;
    if (!read_ids(contract, sub_id, ids, &failure))
        return value_unknown(contract->context, &shape_asset_id, failure->message);
    return value_from_bytes(contract->context, &shape_asset_id, b256_sha256(ids, sizeof ids).bytes);
}

static struct value *new_asset(struct evaluator *evaluator, const struct node *arguments)
{
    struct value *contract = evaluate_as(evaluator, arguments, &shape_contract_id);
    struct value *sub_id = contract ? evaluate_as(evaluator, arguments->next, &shape_b256) : NULL;
    return sub_id ? minted_asset(contract, sub_id) : NULL;
}

static struct value *default_asset(struct evaluator *evaluator,
                                   const struct node *arguments G_GNUC_UNUSED)
{
    return minted_asset(this_contract(evaluator, NULL),
                        value_from_word(evaluator->context, &shape_b256, 0));
}

static const struct function {
    const char *name;
    struct value *(*run)(struct evaluator *evaluator, const struct node *arguments);
    uint32_t fewest, most;
    const char *takes;
} functions[] = {
    {"ContractId::this", this_contract, 0, 0, "no arguments"},
    {"AssetId::base", base_asset, 0, 0, "no arguments"},
    {"AssetId::default", default_asset, 0, 0, "no arguments"},
    {"AssetId::new", new_asset, 2, 2, "a contract id and a sub id"},
    {"msg_amount", forwarded_amount, 0, 0, "no arguments"},
    {"msg_asset_id", forwarded_asset, 0, 0, "no arguments"},
    {"this_balance", this_balance, 0, 1, "an asset id"},
    {"balance_of", balance_of, 1, 2, "a contract id and an asset id"},
};

static const struct function *find_function(const struct node *node)
{
    for (size_t i = 0; node->kind == NODE_CALL && i < G_N_ELEMENTS(functions); i++) {
        if (strcmp(node->name, functions[i].name) == 0)
            return &functions[i];
    }
    return NULL;
}

bool is_function_call(const struct node *node)
{
    return find_function(node);
}

struct value *evaluate_function_call(struct evaluator *evaluator, const struct node *node)
{
    const struct function *function = find_function(node);
    if (node->item_count < function->fewest || node->item_count > function->most)
        return evaluator_fail(evaluator, node, "`%s` takes %s", node->name, function->takes);
    return function->run(evaluator, node->items);
}
