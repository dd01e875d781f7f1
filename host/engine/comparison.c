// Finds the two integers that a failed `assert(a == b)` or `require(a < b, ...)` compared. Nothing
// logs them, but they were in registers when the comparison ran.
#include "host/engine/failure.h"
#include "host/engine/scope.h"

// Such as `u64::lt`, or with `or_derived` one that a trait builds from those, such as `OrdEq::le`.
static bool compares_integers(const struct model *model, uint32_t scope, bool or_derived)
{
    const char *pattern = or_derived
                              ? "^((u(8|16|32|64)|PartialEq|Eq|Ord|OrdEq)::)?(eq|neq|lt|gt|le|ge)$"
                              : "^u(8|16|32|64)::(eq|lt|gt)$";
    const struct model_function *function = model_function_of(model, scope);
    return scope_is_library(model, MODEL_NONE, function->declaration) &&
           g_regex_match_simple(pattern, function->name, G_REGEX_RAW, 0);
}

// Whether `part` is the whole first argument of the call.
static bool is_first_argument(const char *text, struct model_position call,
                              struct model_position part)
{
    if (part.file != call.file || part.start <= call.start || part.end >= call.end)
        return false;
    uint32_t before = part.start - 1, after = part.end;
    while (before > call.start && g_ascii_isspace(text[before]))
        before--;
    while (after < call.end - 1 && g_ascii_isspace(text[after]))
        after++;
    return memchr(text + call.start, '(', call.end - call.start) == text + before &&
           (text[after] == ')' || text[after] == ',');
}

// Whether the row lies in the comparison operator that is the first argument of the frame's call.
static bool is_in_operator(const struct frame *frame, const struct model_row *row)
{
    const struct model *model = frame->code->model;
    uint32_t scope = row->scope;
    if (scope == MODEL_NONE || scope == frame->scope ||
        !model_scope_holds(model, frame->scope, scope))
        return false;
    while (scope_parent(model, scope) != frame->scope)
        scope = scope_parent(model, scope);
    if (!is_first_argument(frame->file->text, frame->position, model->scopes[scope].call))
        return false;
    for (scope = row->scope; scope != frame->scope; scope = scope_parent(model, scope)) {
        if (!compares_integers(model, scope, scope != row->scope))
            return false;
    }
    return true;
}

void explain_compared_values(struct inquiry *inquiry, const struct frame *frame)
{
    if (!frame->file || !frame->file->text || frame->scope == MODEL_NONE)
        return;
    const struct model_scope *scope = &frame->code->model->scopes[frame->scope];
    for (uint32_t offset = scope->low; offset < scope->high; offset += INSTRUCTION_SIZE) {
        struct instruction compare;
        uint64_t registers[REG_COUNT];
        if (!code_instruction(frame->code, offset, &compare) ||
            (compare.opcode != OP_EQ && compare.opcode != OP_LT && compare.opcode != OP_GT) ||
            !is_in_operator(frame, code_row(frame->code, offset)))
            continue;
        if (past_registers(inquiry->session, frame,
                           &(struct link_range){offset, offset + INSTRUCTION_SIZE}, 1, registers))
            inquiry_add_detail(inquiry, "it compared %" PRIu64 " with %" PRIu64,
                               registers[compare.b], registers[compare.c]);
        return;
    }
}
