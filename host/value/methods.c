// The methods that expressions know. None runs the program's own code.
#include <string.h>

#include "common/text.h"
#include "host/value/evaluator.h"
#include "host/value/storage.h"

struct method_call {
    struct evaluator *evaluator;
    const struct expression_node *node;
    struct value *receiver;
    const char *variant;
    const struct shape *shape;
    bool is_unwrapped; // a method of Option follows
};

static bool is_indexed(const struct shape *shape)
{
    return shape_is_sequence(shape) || shape->role == ROLE_STORAGE_MAP;
}

static bool is_identity(const struct shape *shape)
{
    return shape->role == ROLE_IDENTITY;
}

static bool is_u128(const struct shape *shape)
{
    return shape->role == ROLE_U128;
}

static bool is_storage_vec(const struct shape *shape)
{
    return shape->role == ROLE_STORAGE_VEC;
}

static bool is_stored_slice(const struct shape *shape)
{
    return shape->role == ROLE_STORAGE_BYTES || shape->role == ROLE_STORAGE_STRING;
}

static bool is_anything(const struct shape *shape G_GNUC_UNUSED)
{
    return true;
}

static struct value *call_length(const struct method_call *call)
{
    struct value_context *context = call->evaluator->context;
    struct elements elements;
    g_autoptr(GError) failure = NULL;
    if (!value_elements(call->receiver, &elements, &failure))
        return value_unknown(context, call->shape, failure->message);
    return value_from_word(context, call->shape,
                           call->shape == &shape_bool ? elements.count == 0 : elements.count);
}

static const struct shape *option_shape(struct arena *arena, const struct shape *payload)
{
    struct shape_member *variants = ARENA_NEW(arena, struct shape_member, 2);
    variants[0] = (struct shape_member){"None", &shape_unit, .offset = WORD_SIZE};
    variants[1] = (struct shape_member){"Some", payload, .offset = WORD_SIZE};
    struct shape *option = ARENA_NEW(arena, struct shape, 1);
    *option = (struct shape){
        .kind = TYPE_ENUM,
        .role = ROLE_OPTION,
        .name = arena_printf(arena, "Option<%s>", payload->name),
        .size = WORD_SIZE + payload->size,
        .members = variants,
        .member_count = 2,
    };
    return option;
}

// `None` if `payload` is NULL. Unwrapping gives the very payload, so an element that `get` has
// found can still be changed or watched.
static struct value *option_of(struct value_context *context, const struct shape *shape,
                               struct value *payload)
{
    const struct shape *option = option_shape(context->arena, shape);
    return value_from_variant(option, &option->members[payload != NULL],
                              payload ?: value_blank(context, &shape_unit));
}

// The element at `index` or, if that is NULL, at one of the ends.
static struct value *look_up(const struct method_call *call, const struct expression_node *index,
                             bool is_last)
{
    struct value_context *context = call->evaluator->context;
    struct value *list = call->receiver;
    const struct shape *shape = list->shape->element;
    bool gives_option =
        call->is_unwrapped && shape_is_sequence(list->shape) && !shape_is_optional(shape);
    if (index && !gives_option)
        return evaluate_index(call->evaluator, list, index);
    struct value *position = index ? evaluate_as(call->evaluator, index, &shape_u64)
                                   : value_from_word(context, &shape_u64, 0);
    if (!position)
        return NULL;
    struct elements elements;
    uint64_t at;
    g_autoptr(GError) failure = NULL;
    if (!value_elements(list, &elements, &failure) || !value_read_word(position, 0, &at, &failure))
        return value_unknown(context, gives_option ? option_shape(context->arena, shape) : shape,
                             failure->message);
    at = is_last ? elements.count - 1 : at;
    struct value *found = at < elements.count ? value_element(list, &elements, at) : NULL;
    if (gives_option)
        return option_of(context, shape, found);
    return found ?: evaluator_fail(call->evaluator, call->node, "`%s` is empty", list->path);
}

static struct value *call_get(const struct method_call *call)
{
    return look_up(call, call->node->items, false);
}

static struct value *call_last(const struct method_call *call)
{
    return look_up(call, NULL, true);
}

static struct value *call_itself(const struct method_call *call)
{
    return call->receiver;
}

static struct value *call_read_slice(const struct method_call *call)
{
    struct value *stored = call->receiver;
    struct elements bytes;
    g_autoptr(GError) failure = NULL;
    if (!call->is_unwrapped)
        return stored;
    if (!value_elements(stored, &bytes, &failure))
        return value_unknown(stored->context, option_shape(stored->context->arena, stored->shape),
                             failure->message);
    return option_of(stored->context, stored->shape, bytes.count > 0 ? stored : NULL);
}

static struct value *call_as_variant(const struct method_call *call)
{
    struct value *receiver = call->receiver;
    const struct shape_member *variant, *wanted = shape_find_member(receiver->shape, call->variant);
    g_autoptr(GError) failure = NULL;
    if (!value_variant(receiver, &variant, &failure))
        return value_unknown(receiver->context,
                             option_shape(receiver->context->arena, wanted->shape),
                             failure->message);
    return option_of(receiver->context, wanted->shape,
                     variant == wanted ? value_member(receiver, variant) : NULL);
}

static struct value *call_identity_bits(const struct method_call *call)
{
    const struct shape_member *variant;
    g_autoptr(GError) failure = NULL;
    if (!value_variant(call->receiver, &variant, &failure))
        return value_unknown(call->evaluator->context, &shape_b256, failure->message);
    return convert_value(call->evaluator, call->node, value_member(call->receiver, variant),
                         &shape_b256);
}

static struct value *call_is_variant(const struct method_call *call)
{
    struct value_context *context = call->evaluator->context;
    const struct shape_member *variant;
    g_autoptr(GError) failure = NULL;
    if (!value_variant(call->receiver, &variant, &failure))
        return value_unknown(context, &shape_bool, failure->message);
    return value_from_word(context, &shape_bool, strcmp(variant->name, call->variant) == 0);
}

static struct value *call_unwrap(const struct method_call *call)
{
    struct value *receiver = call->receiver;
    const struct shape_member *variant, *wanted = shape_unwrapped(receiver->shape);
    g_autoptr(GError) failure = NULL;
    if (!value_variant(receiver, &variant, &failure))
        return value_unknown(call->evaluator->context, wanted->shape, failure->message);
    if (variant == wanted)
        return value_member(receiver, variant);
    if (call->node->items)
        return evaluate_as(call->evaluator, call->node->items, wanted->shape);
    return evaluator_fail(call->evaluator, call->node, "`%s` is %s", receiver->path, variant->name);
}

static struct value *call_convert(const struct method_call *call)
{
    return convert_value(call->evaluator, call->node, call->receiver, call->shape);
}

static struct value *call_field(const struct method_call *call)
{
    return value_member(call->receiver, shape_find_member(call->receiver->shape, call->variant));
}

// In Sway this one gives a Result.
static struct value *call_u128_as_u64(const struct method_call *call)
{
    uint64_t upper;
    struct value_context *context = call->evaluator->context;
    g_autoptr(GError) failure = NULL;
    if (!call->is_unwrapped)
        return call_convert(call);
    if (!value_read_word(call->receiver, 0, &upper, &failure))
        return value_unknown(context, option_shape(context->arena, &shape_u64), failure->message);
    return option_of(context, &shape_u64, upper == 0 ? call_convert(call) : NULL);
}

static struct value *call_read(const struct method_call *call)
{
    struct value *receiver = call->receiver;
    if (receiver->place.kind != PLACE_STORAGE && value_is_known(receiver))
        return evaluator_fail(call->evaluator, call->node, "`%s` is not in storage",
                              receiver->path);
    return receiver;
}

static struct value *call_try_read(const struct method_call *call)
{
    struct value *stored = call_read(call);
    if (!stored)
        return NULL;
    struct value_context *context = stored->context;
    g_autoptr(GError) failure = NULL;
    struct value *loaded = value_load(stored, &failure);
    if (failure && failure->code != VALUE_UNSET)
        return value_unknown(context, option_shape(context->arena, stored->shape),
                             failure->message);
    return option_of(context, stored->shape, loaded);
}

static const struct known_method {
    const char *name;
    bool (*applies)(const struct shape *shape);
    struct value *(*run)(const struct method_call *call);
    uint32_t argument_count;
    const char *variant; // or the field
    const struct shape *shape;
} methods[] = {
    {"len", shape_has_elements, call_length, .shape = &shape_u64},
    {"is_empty", shape_has_elements, call_length, .shape = &shape_bool},
    {"get", is_indexed, call_get, .argument_count = 1},
    {"first", shape_is_sequence, call_get, .argument_count = 0},
    {"last", shape_is_sequence, call_last, .argument_count = 0},
    {"load_vec", is_storage_vec, call_itself, .argument_count = 0},
    {"read_slice", is_stored_slice, call_read_slice, .argument_count = 0},
    {"as_str", shape_is_text, call_itself, .argument_count = 0},
    {"is_address", is_identity, call_is_variant, .variant = "Address"},
    {"is_contract_id", is_identity, call_is_variant, .variant = "ContractId"},
    {"as_address", is_identity, call_as_variant, .variant = "Address"},
    {"as_contract_id", is_identity, call_as_variant, .variant = "ContractId"},
    {"bits", is_identity, call_identity_bits, .argument_count = 0},
    {"is_some", shape_is_optional, call_is_variant, .variant = "Some"},
    {"is_none", shape_is_optional, call_is_variant, .variant = "None"},
    {"is_ok", shape_is_optional, call_is_variant, .variant = "Ok"},
    {"is_err", shape_is_optional, call_is_variant, .variant = "Err"},
    {"unwrap", shape_is_optional, call_unwrap, .argument_count = 0},
    {"unwrap_or", shape_is_optional, call_unwrap, .argument_count = 1},
    {"upper", is_u128, call_field, .variant = "upper"},
    {"lower", is_u128, call_field, .variant = "lower"},
    {"as_u64", is_u128, call_u128_as_u64, .shape = &shape_u64},
    {"as_u64", shape_is_number, call_convert, .shape = &shape_u64},
    {"as_u256", shape_is_number, call_convert, .shape = &shape_u256},
    {"as_b256", shape_is_number, call_convert, .shape = &shape_b256},
    {"bits", shape_is_number, call_convert, .shape = &shape_b256},
    {"read", is_anything, call_read, .argument_count = 0},
    {"try_read", is_anything, call_try_read, .argument_count = 0},
};

static bool has_method(const struct shape *shape, const struct known_method *method)
{
    return method->applies(shape) &&
           (!method->variant || shape_find_member(shape, method->variant));
}

void collect_method_names(const struct shape *shape, GPtrArray *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (methods[i].applies != is_anything && has_method(shape, &methods[i]))
            g_ptr_array_add(names, (void *)methods[i].name);
    }
}

static struct value *run_method(struct evaluator *evaluator, const struct expression_node *node,
                                bool is_unwrapped);

static struct value *evaluate_method_receiver(struct evaluator *evaluator,
                                              const struct expression_node *node)
{
    static const char *const of_option[] = {"unwrap", "unwrap_or", "is_some", "is_none", NULL};
    if (node->left->kind != NODE_METHOD || !g_strv_contains(of_option, node->name))
        return evaluate_receiver(evaluator, node->left);
    return value_past_references(
        evaluator_label(evaluator, node->left, run_method(evaluator, node->left, true)));
}

static struct value *run_method(struct evaluator *evaluator, const struct expression_node *node,
                                bool is_unwrapped)
{
    struct value *receiver = evaluate_method_receiver(evaluator, node);
    if (!receiver || (receiver->shape->kind == TYPE_OPAQUE && !value_is_known(receiver)))
        return receiver;
    if (receiver->shape->role == ROLE_STORAGE_KEY)
        receiver = storage_follow_key(receiver);

    const char *nearest = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        const struct known_method *method = &methods[i];
        if (!has_method(receiver->shape, method))
            continue;
        text_keep_nearest(node->name, method->name, &nearest);
        if (strcmp(node->name, method->name) != 0)
            continue;
        if (node->item_count != method->argument_count)
            return evaluator_fail(evaluator, node, "`%s` takes %s", method->name,
                                  method->argument_count ? "one argument" : "no arguments");
        return method->run(&(struct method_call){evaluator, node, receiver, method->variant,
                                                 method->shape, is_unwrapped});
    }
    return evaluator_fail_suggesting(evaluator, node, nearest,
                                     "%s has no method `%s` that works without running the program",
                                     receiver->shape->name, node->name);
}

struct value *evaluate_method(struct evaluator *evaluator, const struct expression_node *node)
{
    return run_method(evaluator, node, false);
}
