#include "host/value/inputs.h"

#include "common/tx/b256.h"
#include "host/value/evaluator.h"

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
    if (context->inputs)
        add_once(context->inputs->spans, &(struct memory_span){address, size});
}

void context_note_slot(struct value_context *context, const uint8_t *key)
{
    if (context->inputs)
        add_once(context->inputs->slots, key);
}

// A parameter cannot be assigned, so only a local can change where no watchpoint sees it.
static bool changes_unseen(const struct variable_table *table, const struct variable *variable,
                           const struct location *here)
{
    if (variable->kind != VARIABLE_LOCAL || !here)
        return false;
    for (uint32_t i = 0; i < variable->location_count; i++) {
        const struct location *other = variable_location(table, variable, i);
        if (here->kind == LOCATION_CONSTANT && other->kind != LOCATION_NONE &&
            (other->kind != here->kind || other->operand != here->operand))
            return true;
    }
    return here->kind == LOCATION_REGISTER;
}

static bool is_same_place(const struct location *a, const struct location *b)
{
    return a && b && a->kind == b->kind && a->base_register == b->base_register &&
           a->offset == b->offset && a->operand == b->operand;
}

struct survey {
    const struct value_context *context;
    uint32_t other_address;
    bool uses_frame, has_moved;
    char *unwatchable;
};

static void survey_nodes(struct survey *survey, const struct node *node)
{
    const struct variable_table *table = survey->context->frame.site.table;
    for (; node; node = node->next) {
        const struct location *location = NULL;
        const struct variable *variable =
            node->kind == NODE_NAME ? context_find(survey->context, node->name, &location) : NULL;
        if (variable && variable->scope != MODEL_NONE) {
            survey->uses_frame = true;
            survey->has_moved |=
                location &&
                (location->kind == LOCATION_MEMORY || location->kind == LOCATION_INDIRECT) &&
                !is_same_place(location,
                               variable_location_at(table, variable, survey->other_address));
        }
        if (!survey->unwatchable && variable && changes_unseen(table, variable, location))
            survey->unwatchable = g_strdup_printf("`%s`, which is not in memory", node->name);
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
    struct survey survey = {.context = context};
    survey_nodes(&survey, expression->root);
    *inputs_ret = (struct expression_inputs){
        .spans = g_array_new(false, false, sizeof(struct memory_span)),
        .slots = g_array_new(false, false, sizeof(struct b256)),
        .uses_frame = survey.uses_frame,
        .unwatchable = survey.unwatchable,
    };
    context->inputs = inputs_ret;
    struct value *value = expression_evaluate(expression, context, error);
    context->inputs = NULL;
    return value;
}

bool expression_holds_at(const struct expression *expression, const struct value_site *site,
                         uint32_t address)
{
    g_autoptr(value_context) context = value_context_for_site(site);
    struct survey survey = {.context = context, .other_address = address};
    survey_nodes(&survey, expression->root);
    g_free(survey.unwatchable);
    return !survey.has_moved;
}
