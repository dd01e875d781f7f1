#include "host/forc/variables/recover.h"

#include "common/search.h"
#include "host/forc/join/merged.h"
#include "host/forc/listing/call_order.h"
#include "host/forc/variables/recovery.h"

void instance_prepare(struct recovery *recovery, struct instance *instance)
{
    struct arena *arena = recovery->scratch;
    const struct syntax_function *syntax = instance->syntax;
    instance->meanings = ARENA_NEW(arena, struct meaning, syntax->node_count);
    instance->bindings = ARENA_NEW(arena, struct binding, syntax->variables->len);
    for (uint32_t i = 0; i < syntax->variables->len; i++)
        instance->bindings[i] = (struct binding){syntax_variable(syntax, i), .pointer = IR_NONE};
}

static void create_instances(struct recovery *recovery)
{
    const struct join *join = recovery->join;
    g_autofree struct instance **last = g_new0(struct instance *, join->copy_count + 1); // by root
    g_autofree uint32_t *roots = g_new(uint32_t, join->copy_count + 1);
    for (uint32_t i = 0; i < join->copy_count; i++) {
        const struct join_copy *copy = &join->copies[i];
        struct instance *instance = &recovery->instances[i];
        instance->copy = copy;
        instance->parent = copy->parent == IR_NONE ? NULL : &recovery->instances[copy->parent];
        roots[i] = instance->parent ? roots[copy->parent] : i;
        if (instance->parent)
            last[roots[i]]->next = instance;
        last[roots[i]] = instance;
        if (copy->scope != MODEL_NONE)
            recovery->by_scope[copy->scope] = instance;
        instance->item = copy->function->item;
        instance->syntax = instance->item->signature;
    }
}

// The compiler merges instances of a generic function that have the same code, so a compiled one
// has only the generic arguments on which all its callers agree.
static void meet_caller(struct recovery *recovery, struct instance *callee,
                        const struct meaning *call)
{
    bool is_first = !callee->scope.item;
    if (is_first)
        callee->scope = type_scope_enter(recovery->declarations, callee->item, NULL);
    const struct environment *given =
        call && call->callee == callee->item && call->type ? call->callee_generics : NULL;
    if (!given) {
        callee->scope = type_scope_enter(recovery->declarations, callee->item, NULL);
        return;
    }
    for (struct environment *own = (struct environment *)callee->scope.environment; own && given;
         own = (struct environment *)own->outer, given = given->outer) {
        struct term *common =
            term_generalize(recovery->arena, is_first ? given->term : own->term, given->term);
        if (is_first)
            term_unify(own->term, common);
        else
            own->term = common;
    }
}

static void recover_function(struct recovery *recovery, uint32_t function)
{
    g_autoptr(arena) scratch = arena_create();
    recovery->scratch = scratch;
    struct instance *root = &recovery->instances[recovery->join->roots[function]];
    for (struct instance *instance = root; instance; instance = instance->next)
        instance_prepare(recovery, instance);
    evidence_gather(recovery, function);
    for (struct instance *instance = root; instance; instance = instance->next)
        infer_types(recovery, instance);
    homes_infer(recovery, function);
    recovery->meetings = NULL;
    recovery->last_meeting = &recovery->meetings;
    for (struct instance *instance = root; instance; instance = instance->next)
        bind_values(recovery, instance);
    meetings_tie(recovery, function);
    if (recovery->join->code[function])
        locate_variables(recovery, function);
    const struct ir_function *caller = &recovery->module->functions[function];
    for (uint32_t i = caller->first; i < caller->end; i++) {
        if (recovery->module->instructions[i].op == IR_CALL)
            meet_caller(recovery, &recovery->instances[join_callee(recovery->join, i)],
                        evidence_of_call(recovery, i));
    }
}

// The join has them in the order of the functions.
static void find_loops(struct recovery *recovery, uint32_t function)
{
    const struct join *join = recovery->join;
    const struct ir_function *ir = &join->module->functions[function];
    uint32_t end =
        FIRST_ABOVE(join->loops, join->loop_count, header, ir->first_block + ir->block_count - 1);
    uint32_t first = FIRST_ABOVE(join->loops, end, header, ir->first_block);
    recovery->loops = end > 0 ? join->loops + first : NULL;
    recovery->loop_count = end - first;
}

static void recover_callers_first(struct recovery *recovery, struct join *join)
{
    g_autoptr(GArray) order = ir_callers_first(join->module);
    for (guint turn = 0; turn < order->len; turn++) {
        uint32_t function = g_array_index(order, uint32_t, turn);
        const struct asm_function *code = join->code[function];
        recovery->rows = recovery->model->rows;
        find_loops(recovery, function);
        recover_function(recovery, function);
        for (struct join_twin *twin = join->twins[function]; twin && code; twin = twin->next) {
            recovery->rows = recovery->model->rows + (twin->first_row - code->first);
            recovery->loops = twin->loops;
            recovery->loop_count = twin->loop_count;
            merged_swap_twin(join, twin);
            recover_function(recovery, function);
            merged_swap_twin(join, twin);
        }
    }
}

void forc_variables_recover(struct join *join, struct declarations *declarations,
                            struct model *model)
{
    g_autoptr(GHashTable) wide_constants = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) piece_lists =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    struct recovery recovery = {
        .join = join,
        .module = join->module,
        .model = model,
        .arena = join->arena,
        .declarations = declarations,
        .table = arena_adopt(model->arena, variable_table_create(),
                             (GDestroyNotify)variable_table_destroy),
        .memory = memory_analyze(join),
        .registers = registers_create(join),
        .instances = ARENA_NEW(join->arena, struct instance, join->copy_count),
        .by_scope = ARENA_NEW(join->arena, struct instance *, model->scope_count),
        .wide_constants = wide_constants,
        .piece_lists = piece_lists,
    };
    recovery.layouts =
        layouts_create(recovery.declarations, recovery.table, join->conventions->types);
    recovery.globals = globals_read(&recovery);
    create_instances(&recovery);
    recover_callers_first(&recovery, join);
    sources_fill_model(join->sources, model); // the hashing is read from the library's text
    model->hashing = globals_key_hashing(recovery.globals);
    globals_add_variables(recovery.globals);
    passed_add_variables(&recovery);
    variable_table_sort(recovery.table);
    model->variables = recovery.table;
}
