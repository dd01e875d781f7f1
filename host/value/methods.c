// The methods and functions that expressions know. None runs the program's own code.
#include <string.h>

#include "common/opcode.h"
#include "common/text.h"
#include "host/value/evaluator.h"
#include "host/value/storage.h"

struct call {
    struct evaluator *evaluator;
    const struct node *node;
    struct value *receiver;
    const char *variant;
    const struct shape *shape;
};

static bool has_length(const struct shape *shape)
{
    return shape_is_sequence(shape) || shape_is_text(shape);
}

static bool is_indexed(const struct shape *shape)
{
    return shape_is_sequence(shape) || shape->role == ROLE_STORAGE_MAP;
}

static bool is_optional(const struct shape *shape)
{
    return shape->kind == TYPE_ENUM &&
           (shape_is_named(shape, "Option") || shape_is_named(shape, "Result"));
}

static bool is_option(const struct shape *shape)
{
    return is_optional(shape) && shape_find_member(shape, "Some");
}

static bool is_result(const struct shape *shape)
{
    return is_optional(shape) && shape_find_member(shape, "Ok");
}

static bool has_payload(const struct shape *shape)
{
    return is_option(shape) || is_result(shape);
}

static bool is_anything(const struct shape *shape G_GNUC_UNUSED)
{
    return true;
}

static struct value *call_length(const struct call *call)
{
    struct value_context *context = call->evaluator->context;
    struct elements elements;
    g_autoptr(GError) failure = NULL;
    if (!value_elements(call->receiver, &elements, &failure))
        return value_unknown(context, call->shape, failure->message);
    return value_from_word(context, call->shape,
                           call->shape == &shape_bool ? elements.count == 0 : elements.count);
}

static struct value *call_get(const struct call *call)
{
    return evaluate_index(call->evaluator, call->receiver, call->node->items);
}

static struct value *call_is_variant(const struct call *call)
{
    struct value_context *context = call->evaluator->context;
    const struct shape_member *variant;
    g_autoptr(GError) failure = NULL;
    if (!value_variant(call->receiver, &variant, &failure))
        return value_unknown(context, &shape_bool, failure->message);
    return value_from_word(context, &shape_bool, strcmp(variant->name, call->variant) == 0);
}

static struct value *call_unwrap(const struct call *call)
{
    struct value *receiver = call->receiver;
    const struct shape_member *variant,
        *wanted = shape_find_member(receiver->shape, is_option(receiver->shape) ? "Some" : "Ok");
    g_autoptr(GError) failure = NULL;
    if (!value_variant(receiver, &variant, &failure))
        return value_unknown(call->evaluator->context, wanted->shape, failure->message);
    if (variant == wanted)
        return value_member(receiver, variant);
    if (call->node->items)
        return evaluate_as(call->evaluator, call->node->items, wanted->shape);
    return evaluator_fail(call->evaluator, call->node, "`%s` is %s", receiver->path, variant->name);
}

static struct value *call_convert(const struct call *call)
{
    return convert_value(call->evaluator, call->node, call->receiver, call->shape);
}

static struct value *call_read(const struct call *call)
{
    struct value *receiver = call->receiver;
    if (receiver->place.kind != PLACE_STORAGE && value_is_known(receiver))
        return evaluator_fail(call->evaluator, call->node, "`%s` is not in storage",
                              receiver->path);
    return receiver;
}

static struct value *call_try_read(const struct call *call)
{
    struct value_context *context = call->evaluator->context;
    struct value *stored = call_read(call);
    if (!stored)
        return NULL;
    uint32_t size = stored->shape->size;
    struct shape_member *variants = ARENA_NEW(context->arena, struct shape_member, 2);
    variants[0] = (struct shape_member){"None", &shape_unit, WORD_SIZE};
    variants[1] = (struct shape_member){"Some", stored->shape, WORD_SIZE};
    struct shape *option = ARENA_NEW(context->arena, struct shape, 1);
    *option = (struct shape){
        .kind = TYPE_ENUM,
        .name = arena_printf(context->arena, "Option<%s>", stored->shape->name),
        .size = WORD_SIZE + size,
        .members = variants,
        .member_count = 2,
    };
    g_autofree uint8_t *bytes = g_malloc0(option->size);
    g_autoptr(GError) failure = NULL;
    bytes[WORD_SIZE - 1] = value_read(stored, 0, size, bytes + WORD_SIZE, &failure);
    if (failure && failure->code != VALUE_UNSET)
        return value_unknown(context, option, failure->message);
    return value_from_bytes(context, option, bytes);
}

static const struct method {
    const char *name;
    bool (*applies)(const struct shape *shape);
    struct value *(*run)(const struct call *call);
    uint32_t argument_count;
    const char *variant;
    const struct shape *shape;
} methods[] = {
    {"len", has_length, call_length, .shape = &shape_u64},
    {"is_empty", has_length, call_length, .shape = &shape_bool},
    {"get", is_indexed, call_get, .argument_count = 1},
    {"is_some", is_option, call_is_variant, .variant = "Some"},
    {"is_none", is_option, call_is_variant, .variant = "None"},
    {"is_ok", is_result, call_is_variant, .variant = "Ok"},
    {"is_err", is_result, call_is_variant, .variant = "Err"},
    {"unwrap", has_payload, call_unwrap, .argument_count = 0},
    {"unwrap_or", has_payload, call_unwrap, .argument_count = 1},
    {"as_u64", shape_is_number, call_convert, .shape = &shape_u64},
    {"as_u256", shape_is_number, call_convert, .shape = &shape_u256},
    {"as_b256", shape_is_number, call_convert, .shape = &shape_b256},
    {"bits", shape_is_number, call_convert, .shape = &shape_b256},
    {"read", is_anything, call_read, .argument_count = 0},
    {"try_read", is_anything, call_try_read, .argument_count = 0},
};

void collect_method_names(const struct shape *shape, GPtrArray *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (methods[i].applies != is_anything && methods[i].applies(shape))
            g_ptr_array_add(names, (void *)methods[i].name);
    }
}

struct value *evaluate_method(struct evaluator *evaluator, const struct node *node)
{
    struct value *receiver = evaluate_receiver(evaluator, node->left);
    if (!receiver || (receiver->shape->kind == TYPE_OPAQUE && !value_is_known(receiver)))
        return receiver;
    if (receiver->shape->role == ROLE_STORAGE_KEY)
        receiver = storage_follow_key(receiver);

    const char *nearest = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        const struct method *method = &methods[i];
        if (!method->applies(receiver->shape))
            continue;
        text_keep_nearest(node->name, method->name, &nearest);
        if (strcmp(node->name, method->name) != 0)
            continue;
        if (node->item_count != method->argument_count)
            return evaluator_fail(evaluator, node, "`%s` takes %s", method->name,
                                  method->argument_count ? "one argument" : "no arguments");
        return method->run(
            &(struct call){evaluator, node, receiver, method->variant, method->shape});
    }
    return evaluator_fail_suggesting(evaluator, node, nearest,
                                     "%s has no method `%s` that works without running the program",
                                     receiver->shape->name, node->name);
}

// The type in `u64::max()`, `b256::zero()` and the like.
static const struct shape *bound_shape(const char *name)
{
    static const struct shape *const shapes[] = {&shape_u8,  &shape_u16,  &shape_u32,
                                                 &shape_u64, &shape_u256, &shape_b256};
    const char *function = strchr(name, ':');
    if (!function || !g_strv_contains((const char *[]){"::max", "::min", "::zero", NULL}, function))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        if (name + strlen(shapes[i]->name) == function && g_str_has_prefix(name, shapes[i]->name))
            return shapes[i];
    }
    return NULL;
}

bool is_builtin_call(const struct node *node)
{
    static const char *const names[] = {"this_balance", "balance_of",       "msg_asset_id",
                                        "msg_amount",   "ContractId::this", NULL};
    return node->kind == NODE_CALL &&
           (g_strv_contains(names, node->name) || bound_shape(node->name));
}

static struct value *this_contract(struct value_context *context)
{
    return context->frame.in_contract
               ? value_from_bytes(context, &shape_b256, context->frame.contract)
               : value_unknown(context, &shape_b256, "not in a contract");
}

// A test sees its contract's storage, but is in no call and so was sent nothing.
static struct value *forwarded(struct value_context *context, bool is_amount)
{
    const struct value_frame *frame = &context->frame;
    const struct shape *shape = is_amount ? &shape_u64 : &shape_b256;
    if (!(frame->known_registers >> REG_FP & 1) || frame->registers[REG_FP] == 0)
        return value_unknown(context, shape, "not in a contract");
    if (is_amount)
        return frame->known_registers >> REG_BAL & 1
                   ? value_from_word(context, shape, frame->registers[REG_BAL])
                   : value_unknown(context, shape, "not saved");
    uint64_t address = frame->registers[REG_FP] + CALL_FRAME_ASSET;
    return value_create(context, shape, (struct place){.kind = PLACE_MEMORY, .address = address});
}

// this_balance(ASSET) or balance_of(CONTRACT, ASSET). The asset may be left out for the base asset.
static struct value *evaluate_balance(struct evaluator *evaluator, const struct node *node)
{
    enum { BASE_ASSET_ADDRESS = 32 };
    struct value_context *context = evaluator->context;
    bool names_contract = strcmp(node->name, "balance_of") == 0;
    if (node->item_count < names_contract || node->item_count > names_contract + 1u)
        return evaluator_fail(evaluator, node, "`%s` takes %san asset id", node->name,
                              names_contract ? "a contract id and " : "");
    const struct node *asset_node = names_contract ? node->items->next : node->items;
    struct value *contract =
        names_contract ? evaluate_as(evaluator, node->items, &shape_b256) : this_contract(context);
    if (!contract)
        return NULL;
    struct place base_asset = {.kind = PLACE_MEMORY, .address = BASE_ASSET_ADDRESS};
    struct value *asset = asset_node ? evaluate_as(evaluator, asset_node, &shape_b256)
                                     : value_create(context, &shape_b256, base_asset);
    if (!asset)
        return NULL;
    if (!context->has_target)
        return value_unknown(context, &shape_u64, "not running");

    const struct value_target *target = &context->frame.target;
    uint8_t contract_id[VALUE_ID_SIZE], asset_id[VALUE_ID_SIZE];
    uint64_t amount;
    g_autoptr(GError) failure = NULL;
    if (!value_read(contract, 0, VALUE_ID_SIZE, contract_id, &failure) ||
        !value_read(asset, 0, VALUE_ID_SIZE, asset_id, &failure) ||
        !target->read_balance(target->data, contract_id, asset_id, &amount, &failure))
        return value_unknown(context, &shape_u64, failure->message);
    return value_from_word(context, &shape_u64, amount);
}

struct value *evaluate_builtin_call(struct evaluator *evaluator, const struct node *node)
{
    struct value_context *context = evaluator->context;
    if (strstr(node->name, "balance"))
        return evaluate_balance(evaluator, node);
    if (node->items)
        return evaluator_fail(evaluator, node, "`%s` takes no arguments", node->name);
    const struct shape *shape = bound_shape(node->name);
    if (shape) {
        uint8_t bytes[WIDE_SIZE] = {0};
        size_t ones = shape->kind == TYPE_UNSIGNED ? shape->count / 8 : WIDE_SIZE;
        if (g_str_has_suffix(node->name, "max"))
            memset(bytes + shape->size - ones, UINT8_MAX, ones);
        return value_from_bytes(context, shape, bytes);
    }
    return g_str_has_prefix(node->name, "msg_")
               ? forwarded(context, g_str_equal(node->name, "msg_amount"))
               : this_contract(context);
}
