// Names, fields, indexes and assignments, and the entry points of evaluation.
#include <inttypes.h>
#include <string.h>

#include "common/opcode.h"
#include "common/text.h"
#include "host/value/evaluator.h"
#include "host/value/id_names.h"
#include "host/value/storage.h"

struct value *evaluator_fail_suggesting(struct evaluator *evaluator,
                                        const struct expression_node *node, const char *nearest,
                                        const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return nearest ? evaluator_fail(evaluator, node, "%s; did you mean `%s`?", message, nearest)
                   : evaluator_fail(evaluator, node, "%s", message);
}

struct value *evaluate_name(struct evaluator *evaluator, const struct expression_node *node)
{
    struct value_context *context = evaluator->context;
    const struct location *location;
    const struct variable *variable = context_find(context, node->name, &location);
    if (variable)
        return context_value_of(context, variable, location);
    if (strcmp(node->name, CONTRACT_ID_NAME) == 0)
        return value_of_this_contract(context, &shape_b256);
    static const struct shape *const id_shapes[] = {
        [ID_ANY] = &shape_b256, [ID_CONTRACT] = &shape_contract_id, [ID_ASSET] = &shape_asset_id};
    const struct named_id *named = id_names_find(context->frame.site.names, node->name);
    if (named)
        return value_from_bytes(context, id_shapes[named->kind], &named->id);
    if (evaluator->is_input)
        return evaluator_fail(evaluator, node, "`%s` is not a value or a known label", node->name);
    if (strcmp(node->name, "storage") == 0)
        return evaluator_fail(evaluator, node, "name a field of storage, as in `storage.NAME`");
    if (!context->frame.site.table)
        return evaluator_fail(evaluator, node,
                              "no variable `%s`: this code has no debug information on variables",
                              node->name);

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    context_collect_names(context, names);
    const char *nearest = NULL;
    for (guint i = 0; i < names->len; i++)
        text_keep_nearest(node->name, names->pdata[i], &nearest);
    if (storage_declares(context->frame.site.table, node->name))
        nearest = arena_printf(context->arena, "storage.%s", node->name);
    return evaluator_fail_suggesting(evaluator, node, nearest, "no variable `%s` here", node->name);
}

const char *nearest_register_name(const char *word)
{
    const char *nearest = NULL;
    for (unsigned i = 0; i < REG_COUNT; i++)
        text_keep_nearest(word, register_name(i), &nearest);
    return nearest;
}

static struct value *evaluate_register(struct evaluator *evaluator,
                                       const struct expression_node *node)
{
    struct value_context *context = evaluator->context;
    int number = register_from_name(node->name);
    if (number < 0) {
        const char *nearest = nearest_register_name(node->name);
        if (nearest)
            nearest = arena_printf(context->arena, "$%s", nearest);
        return evaluator_fail_suggesting(evaluator, node, nearest, "no register `$%s`", node->name);
    }
    if (!(context->frame.known_registers >> number & 1))
        return value_unknown(context, &shape_u64, "not saved");
    return value_create(context, &shape_u64,
                        (struct place){.kind = PLACE_REGISTER, .address = (uint64_t)number});
}

struct value *evaluate_receiver(struct evaluator *evaluator, const struct expression_node *node)
{
    return value_past_references(evaluate(evaluator, node, NULL));
}

const struct shape_member *evaluator_need_member(struct evaluator *evaluator,
                                                 const struct expression_node *node,
                                                 const struct shape *shape, const char *name)
{
    const struct shape_member *member = shape_find_member(shape, name);
    const char *nearest = NULL;
    for (uint32_t i = 0; !member && i < shape->member_count; i++)
        text_keep_nearest(name, shape->members[i].name, &nearest);
    if (!member)
        evaluator_fail_suggesting(evaluator, node, nearest, "%s has no %s `%s`", shape->name,
                                  shape->kind == TYPE_ENUM ? "variant" : "field", name);
    return member;
}

static struct value *evaluate_payload(struct evaluator *evaluator,
                                      const struct expression_node *node, struct value *base,
                                      const struct shape_member *wanted)
{
    const struct shape_member *variant;
    g_autoptr(GError) failure = NULL;
    if (!value_variant(base, &variant, &failure))
        return value_unknown(evaluator->context, wanted->shape, failure->message);
    if (variant != wanted)
        return evaluator_fail(evaluator, node, "`%s` holds %s, not %s", base->path, variant->name,
                              wanted->name);
    return value_member(base, variant);
}

static struct value *evaluate_field(struct evaluator *evaluator, const struct expression_node *node)
{
    if (names_storage(evaluator, node->left))
        return evaluate_storage_field(evaluator, node);
    struct value *base = evaluate_receiver(evaluator, node->left);
    if (!base)
        return NULL;
    const struct shape *shape = base->shape;
    if (shape->kind == TYPE_OPAQUE && !value_is_known(base))
        return base;
    const struct shape_member *member = evaluator_need_member(evaluator, node, shape, node->name);
    if (!member)
        return NULL;
    return shape->kind == TYPE_ENUM ? evaluate_payload(evaluator, node, base, member)
                                    : value_member(base, member);
}

struct value *evaluate_index(struct evaluator *evaluator, struct value *base,
                             const struct expression_node *index)
{
    const struct shape *shape = base->shape;
    if (shape->role == ROLE_STORAGE_KEY)
        return evaluate_index(evaluator, storage_follow_key(base), index);
    if (shape->role == ROLE_STORAGE_MAP) {
        struct value *key = evaluate_as(evaluator, index, shape->key);
        return key ? storage_map_entry(base, key) : NULL;
    }
    if (shape->kind == TYPE_OPAQUE && !value_is_known(base))
        return base;
    if (!shape_has_elements(shape))
        return evaluator_fail(evaluator, index, "%s cannot be indexed", shape->name);
    struct value *position = evaluate_as(evaluator, index, &shape_u64);
    if (!position)
        return NULL;

    struct elements elements;
    uint64_t at;
    g_autoptr(GError) failure = NULL;
    if (!value_elements(base, &elements, &failure) || !value_read_word(position, 0, &at, &failure))
        return value_unknown(evaluator->context, shape_element(shape), failure->message);
    if (at >= elements.count)
        return evaluator_fail(evaluator, index,
                              "index %" PRIu64 " is out of bounds: the length is %" PRIu64, at,
                              elements.count);
    return value_element(base, &elements, at);
}

static struct value *evaluate_address(struct evaluator *evaluator,
                                      const struct expression_node *node)
{
    struct value_context *context = evaluator->context;
    struct value *value = evaluate(evaluator, node->left, NULL);
    if (!value)
        return NULL;
    if (!value_is_known(value))
        return value_unknown(context, &shape_raw_pointer, value->place.reason);
    uint64_t address;
    if (!value_address(value, &address))
        return evaluator_fail(evaluator, node, "`%s` is not in memory", value->path);
    return value_from_word(context, &shape_raw_pointer, address);
}

static struct value *evaluate_dereference(struct evaluator *evaluator,
                                          const struct expression_node *node)
{
    static const struct shape word_reference = {
        .kind = TYPE_REFERENCE, .name = "&u64", .size = WORD_SIZE, .element = &shape_u64};
    struct value *value = evaluate(evaluator, node->left, NULL);
    if (!value || value->shape->kind == TYPE_REFERENCE)
        return value ? value_referent(value) : NULL;
    if (!shape_is_number(value->shape) || value->shape->size != WORD_SIZE)
        return evaluator_fail(evaluator, node, "`*` needs a reference or an address, not %s",
                              value->shape->name);
    return value_referent(value_part(value, &word_reference, 0));
}

static bool store(struct value *place, struct value *source, GError **error)
{
    g_autofree uint8_t *bytes = g_malloc0(place->shape->size + 1);
    g_autoptr(GError) failure = NULL;
    if (!value_is_assignable(place))
        return value_write(place, bytes, error);
    if (!value_read(source, 0, place->shape->size, bytes, &failure))
        return error_fail(error, "the new value is <%s>", failure->message);
    return value_write(place, bytes, error);
}

static struct value *evaluate_assignment(struct evaluator *evaluator,
                                         const struct expression_node *node)
{
    struct value *place = evaluate(evaluator, node->left, NULL);
    if (!place)
        return NULL;
    struct value *source = node->operator_kind == OPERATOR_NONE
                               ? evaluate(evaluator, node->right, place->shape)
                               : evaluate_binary(evaluator, node);
    source = source ? convert_value(evaluator, node->right, source, place->shape) : NULL;
    if (!source)
        return NULL;
    return !evaluator->context->has_target || store(place, source, evaluator->error) ? place : NULL;
}

static struct value *evaluate_node(struct evaluator *evaluator, const struct expression_node *node,
                                   const struct shape *expected)
{
    switch (node->kind) {
    case NODE_NAME:
        return node_needs_type(evaluator, node) ? evaluate_literal(evaluator, node, expected)
                                                : evaluate_name(evaluator, node);
    case NODE_REGISTER:
        return evaluate_register(evaluator, node);
    case NODE_FIELD:
        return evaluate_field(evaluator, node);
    case NODE_INDEX: {
        struct value *base = evaluate_receiver(evaluator, node->left);
        return base ? evaluate_index(evaluator, base, node->right) : NULL;
    }
    case NODE_METHOD:
        return evaluate_method(evaluator, node);
    case NODE_NOT:
        return evaluate_not(evaluator, node);
    case NODE_DEREFERENCE:
        return evaluate_dereference(evaluator, node);
    case NODE_ADDRESS:
        return evaluate_address(evaluator, node);
    case NODE_BINARY:
        return evaluate_binary(evaluator, node);
    case NODE_ASSIGN:
        return evaluate_assignment(evaluator, node);
    default:
        return is_function_call(node) ? evaluate_function_call(evaluator, node)
                                      : evaluate_literal(evaluator, node, expected);
    }
}

struct value *evaluator_label(struct evaluator *evaluator, const struct expression_node *node,
                              struct value *value)
{
    if (value)
        value->name = value->path =
            arena_copy(evaluator->context->arena, evaluator->expression->text + node->start,
                       node->end - node->start);
    return value;
}

struct value *evaluate(struct evaluator *evaluator, const struct expression_node *node,
                       const struct shape *expected)
{
    struct value *value = evaluate_node(evaluator, node, expected);
    return node->kind == NODE_ASSIGN ? value : evaluator_label(evaluator, node, value);
}

struct value *expression_evaluate(const struct expression *expression,
                                  struct value_context *context, GError **error)
{
    struct value *value =
        evaluate(&(struct evaluator){expression, context, .error = error}, expression->root, NULL);
    // The paths of its children are made by appending to its own.
    enum node_kind kind = expression->root->kind;
    if (value && kind == NODE_DEREFERENCE)
        value->path = arena_printf(context->arena, "(%s)", value->path);
    return value;
}

struct expression *expression_parse_query(const char *text, GError **error)
{
    g_autoptr(expression) expression = expression_parse(text, error);
    if (expression && expression_assigns(expression))
        return expression_fail(
            expression, expression->root->focus, error,
            "this cannot assign: only `set` and `print` can; did you mean `==`?");
    return g_steal_pointer(&expression);
}

struct value *value_evaluate(struct value_context *context, const char *text, GError **error)
{
    g_autoptr(expression) expression = expression_parse_query(text, error);
    return expression ? expression_evaluate(expression, context, error) : NULL;
}

bool value_assign(struct value *value, const char *text, GError **error)
{
    g_autoptr(expression) expression = expression_parse_query(text, error);
    if (!expression)
        return false;
    struct evaluator evaluator = {expression, value->context, .error = error};
    struct value *source = evaluate_as(&evaluator, expression->root, value->shape);
    return source && store(value, source, error);
}

bool expression_check(const struct expression *expression, const struct value_site *site,
                      GError **error)
{
    g_autoptr(value_context) context = value_context_for_site(site);
    return expression_evaluate(expression, context, error) != NULL;
}
