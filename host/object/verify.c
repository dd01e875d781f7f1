#include <string.h>

#include "host/model/tree.h"
#include "host/model/validate.h"
#include "host/object/index.h"
#include "host/object/object.h"
#include "host/object/read_model.h"

// `dwarf` has its scopes in preorder, so its scope N is the index's order[N].
struct comparison {
    const struct model *index, *dwarf;
    const uint32_t *order;
};

static bool compare_numbers(const char *what, uint32_t index, uint32_t dwarf, GError **error)
{
    return index == dwarf || error_fail(error, "its %s is %d in the index and %d in the DWARF",
                                        what, (int)index, (int)dwarf);
}

static bool compare_texts(const char *what, const char *index, const char *dwarf, GError **error)
{
    return g_strcmp0(index, dwarf) == 0 ||
           error_fail(error, "its %s is '%s' in the index and '%s' in the DWARF", what,
                      index ? index : "", dwarf ? dwarf : "");
}

static bool compare_positions(const struct model_position *index,
                              const struct model_position *dwarf, GError **error)
{
    if (!compare_numbers("line", index->line, dwarf->line, error))
        return false;
    return index->line == 0 || (compare_numbers("file", index->file, dwarf->file, error) &&
                                compare_numbers("column", index->column, dwarf->column, error));
}

static uint32_t scope_in_index(const struct comparison *both, uint32_t dwarf_scope)
{
    return dwarf_scope == MODEL_NONE ? MODEL_NONE : both->order[dwarf_scope];
}

static bool compare_scopes(const struct comparison *both, uint32_t number, GError **error)
{
    const struct model_scope *index = &both->index->scopes[both->order[number]];
    const struct model_scope *dwarf = &both->dwarf->scopes[number];
    const struct model_function *a = &both->index->functions[index->function];
    const struct model_function *b = &both->dwarf->functions[dwarf->function];
    if (!compare_texts("name", a->name, b->name, error) ||
        !compare_positions(&a->declaration, &b->declaration, error) ||
        !compare_numbers("parent", index->parent, scope_in_index(both, dwarf->parent), error))
        return false;
    if (index->parent == MODEL_NONE)
        return compare_texts("linkage name", index->linkage_name, dwarf->linkage_name, error);
    return compare_positions(&index->call, &dwarf->call, error) &&
           compare_numbers("discriminator", index->discriminator, dwarf->discriminator, error);
}

// The DWARF may have more statements than the index.
static bool compare_rows(const struct comparison *both, uint32_t number, GError **error)
{
    const struct model_row *index = &both->index->rows[number], *dwarf = &both->dwarf->rows[number];
    if (!compare_numbers("scope", index->scope, scope_in_index(both, dwarf->scope), error) ||
        !compare_positions(&index->position, &dwarf->position, error))
        return false;
    return index->position.line == 0 ||
           (compare_numbers("discriminator", index->discriminator, dwarf->discriminator, error) &&
            compare_numbers("statement flag", index->flags & ROW_STATEMENT,
                            dwarf->flags & index->flags & ROW_STATEMENT, error) &&
            compare_numbers("epilogue flag", index->kind == ROW_EPILOGUE,
                            dwarf->kind == ROW_EPILOGUE, error));
}

static bool compare(const struct model *index, const struct model *dwarf, GError **error)
{
    const struct model_tree *tree = model_tree(index);
    struct comparison both = {index, dwarf, tree->order};
    if (!compare_numbers("number of files", index->file_count, dwarf->file_count, error) ||
        !compare_numbers("number of scopes", tree->order_count, dwarf->scope_count, error))
        return false;
    for (uint32_t i = 0; i < index->file_count; i++) {
        g_autofree char *path = g_build_filename(index->files[i].path, NULL);
        if (!compare_texts("path", path, dwarf->files[i].path, error))
            return error_prefix(error, "file %u: ", i);
    }
    for (uint32_t i = 0; i < dwarf->scope_count; i++) {
        if (!compare_scopes(&both, i, error))
            return error_prefix(error, "scope %u (%s): ", tree->order[i],
                                model_function_of(index, tree->order[i])->name);
    }
    for (uint32_t i = 0; i < index->row_count; i++) {
        if (!compare_rows(&both, i, error))
            return error_prefix(error, "instruction 0x%x: ", i * MODEL_INSTRUCTION_SIZE);
    }
    return true;
}

static bool agrees_with_dwarf(const struct model *model, GError **error)
{
    struct dwarf_model_request request = {model->bytecode, model->bytecode_size, model->row_count,
                                          false};
    g_autoptr(model) dwarf = model_create();
    return dwarf_read_model(model->object, &request, dwarf, error) && compare(model, dwarf, error);
}

static bool has_sound_variables(const struct model *model, GError **error)
{
    GError *cause = NULL;
    model_variables(model, &cause);
    if (cause)
        g_propagate_prefixed_error(error, cause, "variables: ");
    return !cause;
}

static bool is_as_written(struct index_bytes file, const struct index_view *index, GError **error)
{
    uint8_t digest[INDEX_HASH_SIZE];
    index_digest(file, index, digest);
    return memcmp(digest, index->header->digest, sizeof digest) == 0 ||
           error_fail(error, "it has changed since it was written: its checksum does not match");
}

// The checksum comes last, because the other checks can say what is wrong.
bool object_verify(const struct model *model, GError **error)
{
    struct index_bytes file = index_bytes_of(model->object);
    struct index_view index;
    bool has_index = fueldbg_index_find(file, &index) == FUELDBG_LOOKUP_OK;
    bool sound = model_validate(model, error) && (!has_index || agrees_with_dwarf(model, error)) &&
                 has_sound_variables(model, error) &&
                 (!has_index || is_as_written(file, &index, error));
    return sound || error_prefix(error, "%s: ", model->path);
}
