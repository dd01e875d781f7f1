#include "host/engine/scope.h"

bool row_starts_statement_in(const struct model *model, const struct model_row *row, uint32_t scope)
{
    if (!(row->flags & ROW_STATEMENT))
        return false;
    if (row->scope == MODEL_NONE || scope == MODEL_NONE)
        return row->scope == scope;
    return scope >= row->statement_scope && model_scope_holds(model, scope, row->scope);
}

bool scope_is_library(const struct model *model, uint32_t scope, struct model_position position)
{
    return position.file == MODEL_NONE && scope != MODEL_NONE
               ? model_scope_is_library(model, scope)
               : model_file_is_library(model, position.file);
}

const struct model_position *row_user_position(const struct model *model,
                                               const struct model_row *row, bool starts_statement)
{
    FOR_EACH_SCOPE (scope, model, row) {
        const struct model_position *position = model_position_in(model, row, scope);
        if (!model_file_is_library(model, position->file) &&
            (!starts_statement || row_starts_statement_in(model, row, scope)))
            return position;
    }
    return NULL;
}
