#include "host/model/validate.h"

#include <string.h>

#include "host/model/code.h"
#include "host/model/tree.h"
#include "host/model/twins.h"

typedef bool position_check(const struct model *model, const struct model_position *position,
                            GError **error);

static inline bool check_positions(const struct model *model, position_check *check, GError **error)
{
    for (uint32_t i = 0; i < model->function_count; i++) {
        if (!check(model, &model->functions[i].declaration, error))
            return error_prefix(error, "function %s: ", model->functions[i].name);
    }
    for (uint32_t i = 0; i < model->scope_count; i++) {
        if (!check(model, &model->scopes[i].call, error))
            return error_prefix(error, "a call of %s: ", model_function_of(model, i)->name);
    }
    for (uint32_t i = 0; i < model_all_rows(model); i++) {
        const struct model_position *position = &model->rows[i].position;
        bool is_new =
            i == 0 || memcmp(position, &model->rows[i - 1].position, sizeof *position) != 0;
        if (is_new && !check(model, position, error))
            return error_prefix(error, "instruction 0x%x: ", model_row_address(model, i));
    }
    return true;
}

static inline bool is_in_file(const struct model *model, const struct model_position *position,
                              GError **error)
{
    if (position->file == MODEL_NONE)
        return position->line == 0 || error_fail(error, "line %u has no file", position->line);
    if (position->file >= model->file_count)
        return error_fail(error, "there is no file %u", position->file);
    const struct model_file *file = &model->files[position->file];
    if (position->start > position->end || (file->text && position->end > file->size))
        return error_fail(error, "bytes %u to %u are not in %s, which has %u", position->start,
                          position->end, file->path, file->size);
    return true;
}

static bool check_boundary(const struct model_file *file, size_t offset, GError **error)
{
    bool continues = offset < file->size && ((uint8_t)file->text[offset] & 0xc0) == 0x80;
    return !continues ||
           error_fail(error, "byte %zu of %s is inside a character", offset, file->path);
}

static bool fits_text(const struct model *model, const struct model_position *position,
                      GError **error)
{
    if (position->line == 0 || !model->files[position->file].text)
        return true;
    const struct model_file *file = &model->files[position->file];
    size_t length = 0;
    const char *line = model_line_text(model, position->file, position->line, &length);
    if (!line)
        return error_fail(error, "%s has no line %u", file->path, position->line);
    size_t before = position->column ? position->column - 1 : 0;
    if (before > length + (line[length] == '\r'))
        return error_fail(error, "line %u of %s has no column %u", position->line, file->path,
                          position->column);
    return check_boundary(file, (size_t)(line - file->text) + before, error) &&
           check_boundary(file, position->start, error) &&
           check_boundary(file, position->end, error);
}

static bool starts_instruction(const struct model *model, uint32_t address)
{
    return address % MODEL_INSTRUCTION_SIZE == 0 && model_row_at(model, address);
}

static bool check_scope(const struct model *model, uint32_t index, uint16_t *depths, GError **error)
{
    const struct model_scope *scope = &model->scopes[index];
    if (scope->function >= model->function_count)
        return error_fail(error, "there is no function %u", scope->function);
    if (scope->parent != MODEL_NONE && scope->parent >= index)
        return error_fail(error, "its parent, %u, does not come before it", scope->parent);
    depths[index] = scope->parent == MODEL_NONE ? 0 : depths[scope->parent] + 1;
    if (depths[index] > MODEL_DEPTH_LIMIT)
        return error_fail(error, "inlined calls nest deeper than the limit of %d",
                          MODEL_DEPTH_LIMIT);
    if (scope->low > scope->high || (scope->low | scope->high) % MODEL_INSTRUCTION_SIZE != 0 ||
        scope->high / MODEL_INSTRUCTION_SIZE > model->row_count)
        return error_fail(error, "0x%x to 0x%x is not a range of instructions", scope->low,
                          scope->high);
    return true;
}

static bool check_scopes(const struct model *model, GError **error)
{
    g_autofree uint16_t *depths = g_new(uint16_t, model->scope_count);
    for (uint32_t i = 0; i < model->scope_count; i++) {
        if (!check_scope(model, i, depths, error))
            return error_prefix(error, "scope %u: ", i);
    }
    return true;
}

static bool check_row(const struct model *model, const struct model_row *row, GError **error)
{
    if (row->scope != MODEL_NONE && row->scope >= model->scope_count)
        return error_fail(error, "there is no scope %u", row->scope);
    if (row->kind > ROW_NO_MAP || (row->flags & ~(ROW_STATEMENT | ROW_CALL)))
        return error_fail(error, "unknown kind %u or flags 0x%x", row->kind, row->flags);
    if ((row->flags & ROW_STATEMENT) && row->statement_scope != row->scope &&
        !model_scope_holds(model, row->statement_scope, row->scope))
        return error_fail(error, "its statement's scope, %u, does not hold it",
                          row->statement_scope);
    return true;
}

static bool check_rows(const struct model *model, GError **error)
{
    if (MAX(model->row_count, model->twin_row_count) > MODEL_INSTRUCTION_LIMIT)
        return error_fail(error, "%u instructions are more than the limit of %d",
                          MAX(model->row_count, model->twin_row_count), MODEL_INSTRUCTION_LIMIT);
    if (model->bytecode && model->row_count > model->bytecode_size / MODEL_INSTRUCTION_SIZE)
        return error_fail(error, "%u instructions do not fit in %u bytes of bytecode",
                          model->row_count, model->bytecode_size);
    uint32_t ranges = 0, previous = MODEL_NONE;
    for (uint32_t i = 0; i < model_all_rows(model); i++) {
        if (!check_row(model, &model->rows[i], error))
            return error_prefix(error, "instruction 0x%x: ", model_row_address(model, i));
        for (uint32_t next = model->rows[i].scope, scope; previous != next;)
            ranges += !model_step_to_common_scope(model, &previous, &next, &scope);
        if (ranges > MODEL_RANGE_LIMIT)
            return error_fail(error, "the scopes have more address ranges than the limit of %d",
                              MODEL_RANGE_LIMIT);
        previous = model->rows[i].scope;
    }
    return true;
}

// A twin's scopes have just its rows.
static bool check_twins(const struct model *model, GError **error)
{
    for (uint32_t i = 0; model->twin_count && i < model_all_rows(model); i++) {
        const struct model_row *row = &model->rows[i];
        if (model_row_in(model, row->scope, model_row_address(model, i)) != row ||
            (i < model->row_count && row->scope != MODEL_NONE && model->scopes[row->scope].twin))
            return error_fail(error, "instruction 0x%x: its scope belongs to another twin",
                              model_row_address(model, i));
    }
    return true;
}

static bool check_tests(const struct model *model, GError **error)
{
    for (uint32_t i = 0; i < model->test_count; i++) {
        const struct model_test *test = &model->tests[i];
        if (!starts_instruction(model, test->entry))
            return error_fail(error, "test %s: 0x%x is not the start of an instruction", test->name,
                              test->entry);
        if (test->scope != MODEL_NONE && test->scope >= model->scope_count)
            return error_fail(error, "test %s: there is no scope %u", test->name, test->scope);
        if (test->expectation > TEST_REVERTS_WITH_CODE)
            return error_fail(error, "test %s: unknown expectation %u", test->name,
                              test->expectation);
    }
    return true;
}

bool model_check_references(const struct model *model, GError **error)
{
    if (model->kind > PROGRAM_LIBRARY)
        return error_fail(error, "unknown kind of program %u", model->kind);
    for (uint32_t i = 0; i < model->file_count; i++) {
        if (model->files[i].origin > ORIGIN_GENERATED)
            return error_fail(error, "%s has the unknown origin %u", model->files[i].path,
                              model->files[i].origin);
    }
    return check_scopes(model, error) && check_rows(model, error) && check_twins(model, error) &&
           check_tests(model, error) && check_positions(model, is_in_file, error);
}

// A scope's ranges come from the rows in it and below it, so with this they nest.
static bool check_extents(const struct model *model, GError **error)
{
    const struct model_node *nodes = model_tree(model)->nodes;
    for (uint32_t i = 0; i < model->scope_count; i++) {
        const struct model_scope *scope = &model->scopes[i];
        struct model_range extent = model_node_extent(&nodes[i]);
        if (scope->low != extent.low || scope->high != extent.high)
            return error_fail(
                error, "scope %u (%s) claims 0x%x to 0x%x, but its instructions span 0x%x to 0x%x",
                i, model_function_of(model, i)->name, scope->low, scope->high, extent.low,
                extent.high);
    }
    return true;
}

bool model_check_texts(const struct model *model, GError **error)
{
    return check_positions(model, fits_text, error);
}

bool model_validate(const struct model *model, GError **error)
{
    if (model->bytecode && !model_matches_code(model, model->bytecode, model->bytecode_size))
        return error_fail(error, "the code hash is not that of the bytecode");
    return model_check_references(model, error) && check_extents(model, error) &&
           model_check_texts(model, error);
}
