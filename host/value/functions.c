// The functions that expressions know: those of the standard library that hash, or only read the
// VM's state.
#include <string.h>

#include "common/opcode.h"
#include "common/tx/b256.h"
#include "common/tx/keccak.h"
#include "common/vm_memory.h"
#include "host/value/evaluator.h"
#include "host/value/id_names.h"

struct value *value_of_this_contract(struct value_context *context, const struct shape *shape)
{
    return context->frame.in_contract ? value_from_bytes(context, shape, context->frame.contract)
                                      : value_unknown(context, shape, "not in a contract");
}

static struct value *this_contract(struct evaluator *evaluator,
                                   const struct expression_node *arguments G_GNUC_UNUSED)
{
    return value_of_this_contract(evaluator->context, &shape_contract_id);
}

static struct value *base_asset(struct evaluator *evaluator,
                                const struct expression_node *arguments G_GNUC_UNUSED)
{
    struct value_context *context = evaluator->context;
    const struct named_id *named = id_names_find(context->frame.site.names, BASE_ASSET_NAME);
    return named && !context->has_target
               ? value_from_bytes(context, &shape_asset_id, &named->id)
               : value_in_memory(evaluator->context, &shape_asset_id, BASE_ASSET_ADDRESS);
}

// A test's own frame can see its contract's storage, but has no caller and no coins.
static bool is_in_call(const struct value_frame *frame)
{
    return frame->known_registers >> REG_FP & 1 && frame->registers[REG_FP] != 0;
}

static struct value *forwarded_amount(struct evaluator *evaluator,
                                      const struct expression_node *arguments G_GNUC_UNUSED)
{
    struct value_context *context = evaluator->context;
    if (!is_in_call(&context->frame))
        return value_unknown(context, &shape_u64, "not in a contract");
    return context->frame.known_registers >> REG_BAL & 1
               ? value_from_word(context, &shape_u64, context->frame.registers[REG_BAL])
               : value_unknown(context, &shape_u64, "not saved");
}

static struct value *forwarded_asset(struct evaluator *evaluator,
                                     const struct expression_node *arguments G_GNUC_UNUSED)
{
    const struct value_frame *frame = &evaluator->context->frame;
    return is_in_call(frame)
               ? value_in_memory(evaluator->context, &shape_asset_id,
                                 frame->registers[REG_FP] + CALL_FRAME_ASSET)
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
                             const struct expression_node *asset_node)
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

static struct value *this_balance(struct evaluator *evaluator,
                                  const struct expression_node *arguments)
{
    return balance(evaluator, this_contract(evaluator, NULL), arguments);
}

static struct value *balance_of(struct evaluator *evaluator,
                                const struct expression_node *arguments)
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

static struct value *new_asset(struct evaluator *evaluator, const struct expression_node *arguments)
{
    struct value *contract = evaluate_as(evaluator, arguments, &shape_contract_id);
    struct value *sub_id = contract ? evaluate_as(evaluator, arguments->next, &shape_b256) : NULL;
    return sub_id ? minted_asset(contract, sub_id) : NULL;
}

static struct value *default_asset(struct evaluator *evaluator,
                                   const struct expression_node *arguments G_GNUC_UNUSED)
{
    return minted_asset(this_contract(evaluator, NULL),
                        value_from_word(evaluator->context, &shape_b256, 0));
}

#define ENUM_SHAPE(role, name, size, variants)                                                     \
    {                                                                                              \
        TYPE_ENUM, role, name, size, .members = (variants), .member_count = G_N_ELEMENTS(variants) \
    }

enum { IDENTITY_SIZE = WORD_SIZE + WIDE_SIZE };

static const struct shape_member identities[] = {
    {"Address", &shape_address, .offset = WORD_SIZE},
    {"ContractId", &shape_contract_id, .offset = WORD_SIZE}};
static const struct shape identity =
    ENUM_SHAPE(ROLE_IDENTITY, "Identity", IDENTITY_SIZE, identities);
static const struct shape_member auth_errors[] = {
    {"InputsNotAllOwnedBySameAddress", &shape_unit, .offset = WORD_SIZE},
    {"CallerIsInternal", &shape_unit, .offset = WORD_SIZE}};
static const struct shape auth_error = ENUM_SHAPE(ROLE_NONE, "AuthError", WORD_SIZE, auth_errors);
static const struct shape_member sender_results[] = {{"Ok", &identity, .offset = WORD_SIZE},
                                                     {"Err", &auth_error, .offset = IDENTITY_SIZE}};
static const struct shape sender_result = ENUM_SHAPE(ROLE_RESULT, "Result<Identity, AuthError>",
                                                     WORD_SIZE + IDENTITY_SIZE, sender_results);

static struct value *sender(struct evaluator *evaluator,
                            const struct expression_node *arguments G_GNUC_UNUSED)
{
    struct value_context *context = evaluator->context;
    const struct value_frame *frame = &context->frame;
    if (!is_in_call(frame) || !frame->target.surroundings)
        return value_unknown(context, &sender_result, "not in a contract");
    enum sender_kind kind;
    struct b256 id;
    g_autoptr(GError) failure = NULL;
    if (!frame->target.surroundings->read_sender(frame->target.data, &kind, id.bytes, &failure))
        return value_unknown(context, &sender_result, failure->message);
    if (kind == SENDER_AMBIGUOUS)
        return value_from_variant(&sender_result, &sender_results[1],
                                  value_blank(context, &auth_error));
    const struct shape_member *variant = &identities[kind == SENDER_CONTRACT];
    return value_from_variant(
        &sender_result, &sender_results[0],
        value_from_variant(&identity, variant, value_from_bytes(context, variant->shape, &id)));
}

static struct value *of_block(struct value_context *context, bool wants_time)
{
    const struct value_frame *frame = &context->frame;
    const struct shape *shape = wants_time ? &shape_u64 : &shape_u32;
    uint64_t height, time;
    g_autoptr(GError) failure = NULL;
    if (!frame->target.surroundings)
        return value_unknown(context, shape, "not running");
    if (!frame->target.surroundings->read_block(frame->target.data, &height, &time, &failure))
        return value_unknown(context, shape, failure->message);
    return value_from_word(context, shape, wants_time ? time : height);
}

static struct value *block_height(struct evaluator *evaluator,
                                  const struct expression_node *arguments G_GNUC_UNUSED)
{
    return of_block(evaluator->context, false);
}

static struct value *block_time(struct evaluator *evaluator,
                                const struct expression_node *arguments G_GNUC_UNUSED)
{
    return of_block(evaluator->context, true);
}

// With no object, nothing tells which library the program has. They differ only on lists and texts.
static bool depends_on_library(struct value *value, const GByteArray *counted)
{
    g_autoptr(GByteArray) plain = g_byte_array_new();
    return !value_encode_for_hash(value, KEYS_PLAIN, plain, &(bool){false}, NULL) ||
           plain->len != counted->len;
}

static struct value *hash(struct evaluator *evaluator, const struct expression_node *argument,
                          bool is_keccak)
{
    struct value_context *context = evaluator->context;
    const struct value_site *site = &context->frame.site;
    struct value *value = evaluate_receiver(evaluator, argument);
    if (!value)
        return NULL;
    g_autoptr(GByteArray) bytes = g_byte_array_sized_new(WIDE_SIZE);
    g_autoptr(GError) failure = NULL;
    bool has_own_hash = false;
    if (!value_encode_for_hash(value, site->hashing.style, bytes, &has_own_hash, &failure))
        return value_unknown(context, &shape_b256, failure->message);
    if (has_own_hash)
        return evaluator_fail(evaluator, argument,
                              "hashing this %s needs the program's own Hash, which cannot be run; "
                              "hash a tuple of the fields that it hashes",
                              value->shape->name);
    if (!site->table && depends_on_library(value, bytes))
        return evaluator_fail(evaluator, argument,
                              "the hash of a text or a list depends on the standard library, "
                              "which is not known here");
    struct b256 digest =
        is_keccak ? keccak256(bytes->data, bytes->len) : b256_sha256(bytes->data, bytes->len);
    return value_from_bytes(context, &shape_b256, &digest);
}

static struct value *hash_sha256(struct evaluator *evaluator,
                                 const struct expression_node *arguments)
{
    return hash(evaluator, arguments, false);
}

static struct value *hash_keccak256(struct evaluator *evaluator,
                                    const struct expression_node *arguments)
{
    return hash(evaluator, arguments, true);
}

static const struct known_function {
    const char *name;
    struct value *(*run)(struct evaluator *evaluator, const struct expression_node *arguments);
    uint32_t fewest, most;
    const char *takes;
} functions[] = {
    {"ContractId::this", this_contract, 0, 0, "no arguments"},
    {"AssetId::base", base_asset, 0, 0, "no arguments"},
    {"AssetId::default", default_asset, 0, 0, "no arguments"},
    {"AssetId::new", new_asset, 2, 2, "a contract id and a sub id"},
    {"msg_amount", forwarded_amount, 0, 0, "no arguments"},
    {"msg_asset_id", forwarded_asset, 0, 0, "no arguments"},
    {"msg_sender", sender, 0, 0, "no arguments"},
    {"height", block_height, 0, 0, "no arguments"},
    {"timestamp", block_time, 0, 0, "no arguments"},
    {"sha256", hash_sha256, 1, 1, "one value"},
    {"keccak256", hash_keccak256, 1, 1, "one value"},
    {"this_balance", this_balance, 0, 1, "an asset id"},
    {"balance_of", balance_of, 1, 2, "a contract id and an asset id"},
};

static const struct known_function *find_function(const struct expression_node *node)
{
    if (node->kind != NODE_CALL)
        return NULL;
    // `std::hash::sha256` is `sha256`.
    const char *name = node->name;
    if (g_str_has_prefix(name, "std::"))
        name = strrchr(name, ':') + 1;
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (strcmp(name, functions[i].name) == 0)
            return &functions[i];
    }
    return NULL;
}

bool is_function_call(const struct expression_node *node)
{
    return find_function(node);
}

struct value *evaluate_function_call(struct evaluator *evaluator,
                                     const struct expression_node *node)
{
    const struct known_function *function = find_function(node);
    if (node->item_count < function->fewest || node->item_count > function->most)
        return evaluator_fail(evaluator, node, "`%s` takes %s", node->name, function->takes);
    return function->run(evaluator, node->items);
}
