// Any text has declarations, whose functions have trees and whose types have layouts or none.
#include "host/forc/variables/recovery.h"
#include "tests/fuzz/fuzz.h"

static void walk_function(struct recovery *recovery, struct item *item)
{
    // As a copy inlined two deep, of which the IR says nothing.
    struct instance caller = {.parent = &(struct instance){0}};
    struct instance instance = {.parent = &caller, .item = item, .syntax = item->signature};
    instance_prepare(recovery, &instance);
    infer_types(recovery, &instance);
    bind_values(recovery, &instance);
    for (uint32_t i = 0; i < instance.syntax->variables->len; i++) {
        if (instance.bindings[i].type)
            layout_type(recovery->layouts, instance.bindings[i].type);
    }
}

static void walk_items(struct recovery *recovery, struct item *first)
{
    ITEM_FOR_EACH (item, first) {
        if (item->signature && item->signature->body)
            walk_function(recovery, item);
        else if (item->kind == ITEM_STRUCT || item->kind == ITEM_ENUM)
            layout_type(recovery->layouts, term_named(recovery->arena, item));
        else
            constant_literal(recovery->declarations, item);
        walk_items(recovery, item->children);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(arena) arena = arena_create();
    g_autoptr(variable_table) table = variable_table_create();
    const struct ir_module no_code = {.kind = "contract",
                                      .declarations = arena_pointer_array(arena)};
    struct join join = {
        .arena = arena, .module = &no_code, .sources = sources_create(arena, arena, NULL)};
    sources_add_generated(join.sources, arena_copy(arena, data, size), size);
    struct recovery recovery = {.join = &join,
                                .module = &no_code,
                                .arena = arena,
                                .scratch = arena,
                                .declarations = declarations_load(&join),
                                .table = table};
    recovery.last_meeting = &recovery.meetings;
    recovery.layouts = layouts_create(recovery.declarations, table, TYPES_EMPTY_UNITS);
    recovery.globals = globals_read(&recovery);
    walk_items(&recovery, ((struct module *)recovery.declarations->modules->pdata[0])->items);
    g_assert(variable_table_validate(table, NULL));
    return 0;
}
