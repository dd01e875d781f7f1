#include <string.h>

#include "host/model/tree.h"
#include "host/model/validate.h"
#include "host/object/dwarf_job.h"
#include "host/object/index.h"
#include "host/object/object.h"
#include "host/object/verify_variables.h"

// `dwarf` has its scopes in preorder, so its scope N is the index's order[N].
struct model_comparison {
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

static uint32_t scope_in_index(const struct model_comparison *both, uint32_t dwarf_scope)
{
    return dwarf_scope == MODEL_NONE ? MODEL_NONE : both->order[dwarf_scope];
}

static bool compare_scopes(const struct model_comparison *both, uint32_t number, GError **error)
{
    const struct model_scope *index = &both->index->scopes[both->order[number]];
    const struct model_scope *dwarf = &both->dwarf->scopes[number];
    const struct model_function *a = &both->index->functions[index->function];
    const struct model_function *b = &both->dwarf->functions[dwarf->function];
    if (!compare_texts("name", a->name, b->name, error) ||
        !compare_positions(&a->declaration, &b->declaration, error) ||
        !compare_numbers("parent", index->parent, scope_in_index(both, dwarf->parent), error))
        return false;
    if (index->parent == MODEL_NONE) // only version 1 has that name in its DWARF
        return !dwarf->linkage_name ||
               compare_texts("linkage name", index->linkage_name, dwarf->linkage_name, error);
    return compare_positions(&index->call, &dwarf->call, error) &&
           compare_numbers("discriminator", index->discriminator, dwarf->discriminator, error);
}

// The DWARF may have more statements than the index.
static bool compare_rows(const struct model_comparison *both, uint32_t number, GError **error)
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
    struct model_comparison both = {index, dwarf, tree->order};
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

static bool frames_agree(const struct model *model, struct dwarf_job *job, GError **error)
{
    g_autoptr(model) dwarf = model_create();
    dwarf->bytecode = model->bytecode;
    dwarf->bytecode_size = model->bytecode_size;
    return dwarf_job_take_model(job, dwarf, error) &&
           compare_numbers("number of instructions", model->row_count, dwarf->row_count, error) &&
           compare(model, dwarf, error);
}

// `job` is NULL if the model takes its variables from the DWARF in any case.
static bool variables_agree(const struct model *model, struct dwarf_job *job, GError **error)
{
    GError *cause = NULL;
    const struct variable_table *stored = model_variables(model, &cause);
    g_autoptr(variable_table) dwarf =
        stored && job ? dwarf_job_take_variables(job, model, &cause) : NULL;
    if (dwarf)
        verify_variables(model, stored, dwarf, &cause);
    if (cause)
        g_propagate_prefixed_error(error, cause, "variables: ");
    return !cause;
}

// The readers run while we check the rest.
static bool verify_with_index(const struct model *model, const struct index_view *index,
                              GError **error)
{
    g_autoptr(dwarf_job) variables = NULL;
    if (object_has_variable_table(model) &&
        !(variables = dwarf_job_start(model, DWARF_JOB_VARIABLES, error)))
        return false;
    g_autoptr(dwarf_job) frames = dwarf_job_start(model, DWARF_JOB_MODEL, error);
    model_variables(model, NULL); // loads them meanwhile, for variables_agree
    uint8_t digest[INDEX_HASH_SIZE];
    index_digest(index_bytes_of(model->object), index, digest);
    if (!frames || !model_validate(model, error) || !frames_agree(model, frames, error) ||
        !variables_agree(model, variables, error))
        return false;
    // This comes last, because the other checks can say what is wrong.
    return memcmp(digest, index->header->digest, sizeof digest) == 0 ||
           error_fail(error, "it has changed since it was written: its checksum does not match");
}

bool object_verify(const struct model *model, GError **error)
{
    struct index_view index;
    bool sound = fueldbg_index_find(index_bytes_of(model->object), &index) == FUELDBG_LOOKUP_OK
                     ? verify_with_index(model, &index, error)
                     : model_validate(model, error) && variables_agree(model, NULL, error);
    return sound || error_prefix(error, "%s: ", model->path);
}
