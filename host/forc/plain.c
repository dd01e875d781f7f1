#include "host/forc/plain.h"

#include "host/model/code.h"

// forc maps no conditional jump. A contract's tests share their map with the contract, which adds
// entries anywhere but takes none away: so if it maps pushes of registers at all, it maps most.
static bool fits_bytecode(const struct source_map *map, const struct model *model)
{
    uint32_t mapped_jumps = 0, pushes = 0, mapped_pushes = 0;
    for (uint32_t i = 0; i < model->row_count; i++) {
        uint8_t opcode = model->bytecode[(size_t)i * INSTRUCTION_SIZE];
        bool is_mapped = map->spans[i].source, is_push = opcode == OP_PSHL || opcode == OP_PSHH;
        mapped_jumps += is_mapped && (opcode == OP_JNZF || opcode == OP_JNZB);
        mapped_pushes += is_mapped && is_push;
        pushes += is_push;
    }
    // Each row of forc's DWARF runs on to the next, so that maps jumps too.
    if (mapped_jumps == 0 || !map->has_ends)
        return true;
    bool may_be_contract = model->kind == PROGRAM_CONTRACT || model->kind == PROGRAM_UNKNOWN;
    return may_be_contract && (mapped_pushes == 0 || mapped_pushes * 4 >= pushes * 3);
}

// The byte where the statement around a span starts; that of the span if it is in none.
static uint32_t statement_start(const struct map_span *span, const struct sway_function *function)
{
    const struct sway_statement *statement = sway_statement_at(function, span->start);
    return statement ? statement->start : span->start;
}

bool plain_fill_model(const struct source_map *map, struct model *model, GError **error)
{
    if (map->strays > 0)
        return error_fail(error, "%u of its entries lie past the last of the %u instructions",
                          map->strays, model->row_count);
    if (!fits_bytecode(map, model))
        return error_fail(error, "its entries fall on the wrong kinds of instruction");

    model->rows = ARENA_NEW(model->arena, struct model_row, model->row_count);
    struct map_span running = {0}; // the start of the statement
    for (uint32_t i = 0; i < model->row_count; i++) {
        const struct map_span *span = &map->spans[i];
        struct model_row *row = &model->rows[i];
        *row = (struct model_row){.scope = MODEL_NONE,
                                  .position.file = MODEL_NONE,
                                  .statement_scope = MODEL_NONE,
                                  .kind = ROW_NO_MAP};
        if (model_is_call(model, (uint64_t)i * INSTRUCTION_SIZE))
            row->flags = ROW_CALL;
        if (!span->source)
            continue;
        row->position = source_position(span->source, span->start, span->start, span->end);
        row->kind = ROW_CODE;
        // The map also points at declarations, which are no place to stop.
        const struct sway_function *function =
            sway_function_at(&span->source->outline, span->start);
        if (!function)
            continue;
        if (span->start < function->body_start)
            row->kind = ROW_PROLOGUE;
        struct map_span statement = {span->source, statement_start(span, function), 0};
        if (row->kind == ROW_CODE && !map_span_equal(&statement, &running))
            row->flags |= ROW_STATEMENT;
        running = statement;
    }
    return true;
}
