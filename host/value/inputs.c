#include "host/value/inputs.h"

#include "host/value/evaluator.h"

enum { PART_BUDGET = 4096 };

void expression_inputs_clear(struct expression_inputs *inputs)
{
    g_clear_pointer(&inputs->spans, g_array_unref);
    g_clear_pointer(&inputs->slots, g_array_unref);
    g_clear_pointer(&inputs->unwatchable, g_free);
}

static void add_once(GArray *array, const void *item)
{
    size_t size = g_array_get_element_size(array);
    for (size_t i = 0; i < array->len; i++) {
        if (memcmp(array->data + i * size, item, size) == 0)
            return;
    }
    g_array_append_vals(array, item, 1);
}

void context_note_memory(struct value_context *context, uint64_t address, uint64_t size)
{
    GArray *spans = context->inputs ? context->inputs->spans : NULL;
    if (!spans)
        return;
    // The elements of a list are read in order, with at most some padding between them.
    struct memory_span *last =
        spans->len > 0 ? &g_array_index(spans, struct memory_span, spans->len - 1) : NULL;
    if (last && last->address <= address && address < last->address + last->size + WORD_SIZE)
        last->size = MAX(last->size, address + size - last->address);
    else
        add_once(spans, &(struct memory_span){address, size});
}

void context_note_slot(struct value_context *context, const uint8_t *contract, const uint8_t *key)
{
    struct expression_inputs *inputs = context->inputs;
    if (inputs && inputs->slots->len == 0)
        inputs->contract = b256_load(contract);
    if (inputs && memcmp(&inputs->contract, contract, sizeof inputs->contract) == 0)
        add_once(inputs->slots, key);
    else if (inputs && !inputs->unwatchable)
        inputs->unwatchable = g_strdup("a second contract's storage");
}

static bool is_same_place(const struct location *a, const struct location *b)
{
    return a && b && a->kind == b->kind && a->base_register == b->base_register &&
           a->offset == b->offset && a->operand == b->operand;
}

// A parameter cannot be assigned, so only a local can change with no write to the memory that
// holds it now.
static bool may_move(const struct variable_table *table, const struct variable *variable,
                     const struct location *here)
{
    if (here && here->kind == LOCATION_PIECES)
        return true;
    if (variable->kind != VARIABLE_LOCAL || !here)
        return false;
    for (uint32_t i = 0; i < variable->location_count; i++) {
        const struct location *other = variable_location(table, variable, i);
        bool is_lost = other->kind == LOCATION_NONE ||
                       (other->kind == LOCATION_PIECES && location_is_in_memory(here));
        if (!is_lost && !is_same_place(here, other) &&
            (!location_is_in_memory(here) || other->start > here->start))
            return true;
    }
    return here->kind == LOCATION_REGISTER;
}

struct input_survey {
    const struct value_context *context;
    uint32_t other_address;
    bool uses_frame, has_moved, may_move;
    char *unwatchable;
};

static void survey_nodes(struct input_survey *survey, const struct expression_node *node)
{
    const struct variable_table *table = survey->context->frame.site.table;
    for (; node; node = node->next) {
        const struct location *location = NULL;
        const struct variable *variable =
            node->kind == NODE_NAME ? context_find(survey->context, node->name, &location) : NULL;
        if (variable && variable->scope != MODEL_NONE) {
            survey->uses_frame = true;
            survey->has_moved |=
                location && location_is_in_memory(location) &&
                !is_same_place(location,
                               variable_location_at(table, variable, survey->other_address));
        }
        survey->may_move |= variable && may_move(table, variable, location);
        if (!survey->unwatchable && node->kind == NODE_REGISTER)
            survey->unwatchable = g_strdup_printf("the register $%s", node->name);
        if (!survey->unwatchable && node->kind == NODE_CALL && strstr(node->name, "balance"))
            survey->unwatchable = g_strdup("a balance");
        survey_nodes(survey, node->left);
        survey_nodes(survey, node->right);
        survey_nodes(survey, node->items);
    }
}

struct value *expression_evaluate_inputs(const struct expression *expression,
                                         struct value_context *context,
                                         struct expression_inputs *inputs_ret, GError **error)
{
    struct input_survey survey = {.context = context};
    survey_nodes(&survey, expression->root);
    *inputs_ret = (struct expression_inputs){
        .spans = g_array_new(false, false, sizeof(struct memory_span)),
        .slots = g_array_new(false, false, sizeof(struct b256)),
        .uses_frame = survey.uses_frame,
        .may_move = survey.may_move,
        .unwatchable = survey.unwatchable,
    };
    context->inputs = inputs_ret;
    struct value *value = expression_evaluate(expression, context, error);
    context->inputs = NULL;
    return value;
}

// Whether the type holds a pointer to more of its value, as a Vec does. Nested types can have
// exponentially many parts, so the search gives up after `budget` of them and assumes so.
static bool reaches_elsewhere(const struct shape *shape, unsigned *budget)
{
    if ((*budget)-- == 0)
        return true;
    if (shape->kind == TYPE_ARRAY)
        return reaches_elsewhere(shape->element, budget);
    if (shape->kind == TYPE_REFERENCE ||
        (shape_has_elements(shape) && shape->kind != TYPE_STRING_ARRAY))
        return true;
    for (uint32_t i = 0; i < shape->member_count; i++) {
        if (reaches_elsewhere(shape->members[i].shape, budget))
            return true;
    }
    return false;
}

void value_format_inputs(struct value *value, const struct value_style *style,
                         struct expression_inputs *inputs, GString *out)
{
    inputs->has_content = reaches_elsewhere(value->shape, &(unsigned){PART_BUDGET});
    value->context->inputs = inputs->has_content ? inputs : NULL;
    value_format(value, style, out);
    value->context->inputs = NULL;
}

bool expression_holds_at(const struct expression *expression, const struct value_site *site,
                         uint32_t address)
{
    g_autoptr(value_context) context = value_context_for_site(site);
    struct input_survey survey = {.context = context, .other_address = address};
    survey_nodes(&survey, expression->root);
    g_free(survey.unwatchable);
    return !survey.has_moved;
}
