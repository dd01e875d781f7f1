// Adds the variables of a function to the table, each over the instructions where it is in scope.
#include "common/search.h"
#include "host/forc/variables/locator.h"

enum {
    RESULT_REACH = 12, // instructions after a call, within which its value is put somewhere
    UNKNOWN_POSITION = UINT32_MAX - 1,
    GROUP_SIZE = 32,
};

// The positions that a group of neighbouring runs lies between. A long function has many variables
// of small scope, each of which passes over most groups.
struct run_group {
    uint32_t lowest, highest;
};

static struct run_group *group_runs(struct arena *arena, const GArray *runs)
{
    struct run_group *groups = ARENA_NEW(arena, struct run_group, runs->len / GROUP_SIZE + 1);
    for (guint i = 0; i < runs->len; i++) {
        struct run_group *group = &groups[i / GROUP_SIZE];
        uint32_t position = g_array_index(runs, struct instruction_span, i).position;
        group->lowest = i % GROUP_SIZE ? MIN(group->lowest, position) : position;
        group->highest = MAX(group->highest, position);
    }
    return groups;
}

static bool meets_scope(const struct syntax_variable *local, struct run_group positions)
{
    return positions.highest >= local->scope_start &&
           positions.lowest < MIN(local->scope_end, (uint32_t)UNKNOWN_POSITION);
}

static struct symbol *symbol_held(const struct binding *binding, uint32_t position)
{
    if (position == UNKNOWN_POSITION && binding->variable->is_mutable)
        return NULL;
    uint32_t after = FIRST_ABOVE(binding->versions, binding->version_count, start, position);
    return after > 0 ? binding->versions[after - 1].symbol : NULL;
}

static void add_variable(const struct locator *locator, const struct instance *instance,
                         const struct binding *binding, const GArray *runs,
                         const struct run_group *groups)
{
    struct recovery *recovery = locator->recovery;
    const struct syntax_variable *declared = binding->variable;
    bool is_parameter = declared->index < instance->syntax->parameter_count;
    uint32_t type = layout_type(recovery->layouts, binding->type);
    struct variable variable = {
        .kind = is_parameter ? VARIABLE_PARAMETER : VARIABLE_LOCAL,
        .name = layout_name(recovery->layouts, declared->name),
        .type = type == MODEL_NONE ? layout_unknown_type(recovery->layouts) : type,
        .scope = instance->copy->scope,
        .file = instance->copy->source->index,
        .line = source_line(instance->copy->source, declared->name_start),
        .first_location = recovery->table->locations->len,
    };
    struct instruction_span stretch = {0};
    struct symbol *held = NULL;
    for (guint i = 0; i < runs->len; i++) {
        struct instruction_span run = g_array_index(runs, struct instruction_span, i);
        if (!is_parameter &&
            !meets_scope(declared, (struct run_group){run.position, run.position})) {
            if (!meets_scope(declared, groups[i / GROUP_SIZE]))
                i += GROUP_SIZE - 1 - i % GROUP_SIZE;
            continue;
        }
        struct symbol *symbol = symbol_held(binding, run.position);
        if (stretch.end == run.start && symbol == held) {
            stretch.end = run.end;
            continue;
        }
        locator_add_locations(locator, binding, held, stretch, &variable);
        stretch = run;
        held = symbol;
    }
    locator_add_locations(locator, binding, held, stretch, &variable);
    g_array_append_val(recovery->table->variables, variable);
}

static void add_result(const struct locator *locator, const struct instance *instance,
                       const struct meaning *call, struct instruction_span after)
{
    struct recovery *recovery = locator->recovery;
    const struct binding *receiver = call->receiver;
    uint32_t type = layout_type(recovery->layouts, receiver ? receiver->type : call->type);
    const struct model_position *position =
        model_position_in(recovery->model, &recovery->rows[after.start - 1], instance->copy->scope);
    if (type == MODEL_NONE || variable_table_type(recovery->table, type)->size == 0 || !position)
        return;
    struct variable variable = {
        .kind = VARIABLE_RESULT,
        .name = layout_name(recovery->layouts, arena_printf(recovery->scratch, VARIABLE_RESULT_NAME,
                                                            position->column)),
        .type = type,
        .scope = instance->copy->scope,
        .file = position->file,
        .line = position->line,
        .first_location = recovery->table->locations->len,
    };
    struct binding home = {&(struct syntax_variable){0}, .slot = receiver ? receiver->slot : NULL,
                           .pointer = IR_NONE};
    locator_add_locations(locator, &home, call->symbol, after, &variable);
    g_array_append_val(recovery->table->variables, variable);
}

// A call's instructions are at the callee's name, or for a contract call maybe at the receiver.
static const struct syntax *call_at(const struct instance *instance, uint32_t position)
{
    for (const struct syntax *node = instance->syntax->body; node;) {
        struct term *receiver = node->kind == SYNTAX_METHOD && node->start == position
                                    ? meaning_of(instance, node->child)->type
                                    : NULL;
        if (receiver && term_is_abi(receiver))
            return node;
        node = node->child;
        while (node && (node->end <= position || node->start > position))
            node = node->next;
    }
    const struct syntax *named = item_node_at(instance->item, position);
    return named && (named->kind == SYNTAX_CALL || named->kind == SYNTAX_METHOD) ? named : NULL;
}

static void add_results(const struct locator *locator, const struct instance *instance,
                        const GArray *runs)
{
    g_autoptr(GHashTable) ends = g_hash_table_new(NULL, NULL); // of the last run at each position
    for (guint i = 0; i < runs->len; i++) {
        const struct instruction_span *run = &g_array_index(runs, struct instruction_span, i);
        g_hash_table_insert(ends, GUINT_TO_POINTER(run->position), GUINT_TO_POINTER(run->end));
    }
    for (guint i = 0; i < runs->len; i++) {
        const struct instruction_span *run = &g_array_index(runs, struct instruction_span, i);
        void *end;
        if (!g_hash_table_steal_extended(ends, GUINT_TO_POINTER(run->position), NULL, &end))
            continue;
        const struct syntax *node = call_at(instance, run->position);
        const struct meaning *call = node ? meaning_of(instance, node) : NULL;
        struct instruction_span after = {
            .start = run->start + 1,
            .end = MIN(GPOINTER_TO_UINT(end) + RESULT_REACH, locator->code->end)};
        if (call && call->callee && call->type)
            add_result(locator, instance, call, after);
    }
}

static bool is_own(const struct instance *instance)
{
    return instance->copy->source->file.origin == ORIGIN_USER;
}

static void add_to_runs(GArray **runs, uint32_t index, uint32_t position)
{
    if (!*runs)
        *runs = g_array_new(false, false, sizeof(struct instruction_span));
    struct instruction_span *last =
        (*runs)->len ? &g_array_index(*runs, struct instruction_span, (*runs)->len - 1) : NULL;
    if (last && last->end == index && last->position == position)
        last->end++;
    else
        g_array_append_vals(*runs, &(struct instruction_span){index, index + 1, position}, 1);
}

static uint32_t position_of(const struct instance *instance, const struct model_row *row)
{
    uint32_t offset;
    if (row->kind == ROW_PROLOGUE)
        return 0;
    return row->position.file == instance->copy->source->index &&
                   source_offset(instance->copy->source, row->position.line, row->position.column,
                                 &offset)
               ? offset
               : UNKNOWN_POSITION;
}

// The runs are those of the model's rows, so that scopes agree with the line that is shown.
static void find_runs(const struct locator *locator)
{
    const struct recovery *recovery = locator->recovery;
    for (uint32_t index = locator->code->first; index < locator->code->end; index++) {
        const struct model_row *row = &recovery->rows[index];
        struct instance *instance =
            row->scope == MODEL_NONE ? NULL : recovery->by_scope[row->scope];
        uint32_t position = instance ? position_of(instance, row) : 0;
        for (; instance; position = instance->copy->name_start, instance = instance->parent) {
            if (instance->syntax->variables->len > 0 || is_own(instance))
                add_to_runs(&instance->runs, index, position);
        }
    }
}

void locate_variables(struct recovery *recovery, uint32_t function)
{
    struct locator locator = locator_create(recovery, function);
    find_runs(&locator);
    for (struct instance *instance = &recovery->instances[recovery->join->roots[function]];
         instance; instance = instance->next) {
        g_autoptr(GArray) runs = g_steal_pointer(&instance->runs);
        if (!runs)
            continue;
        const struct run_group *groups = group_runs(recovery->scratch, runs);
        for (uint32_t i = 0; i < instance->syntax->variables->len; i++)
            add_variable(&locator, instance, &instance->bindings[i], runs, groups);
        if (is_own(instance))
            add_results(&locator, instance, runs);
    }
}
