// Finds the two integers that a failed `assert(a == b)` or `require(a < b, ...)` compared. Nothing
// logs them, but they were in registers when the comparison ran.
#include "host/engine/failure.h"
#include "host/engine/scope.h"
#include "host/model/code.h"

// Such as `u64::lt`, or with `or_derived` one that a trait builds from those, such as `OrdEq::le`.
static bool compares_integers(const struct model *model, uint32_t scope, bool or_derived)
{
    const char *pattern = or_derived
                              ? "^((u(8|16|32|64)|PartialEq|Eq|Ord|OrdEq)::)?(eq|neq|lt|gt|le|ge)$"
                              : "^u(8|16|32|64)::(eq|lt|gt)$";
    const struct model_function *function = model_function_of(model, scope);
    return model_file_is_library(model, function->declaration.file) &&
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

// Whether the instruction compares integers, as part of an operator that starts at `scope`.
static bool is_comparison(const struct model *model, uint32_t offset, uint32_t scope,
                          struct instruction *ret)
{
    const struct model_row *row = model_row_at(model, offset);
    if (!model_instruction_at(model, offset, ret) ||
        (ret->opcode != OP_EQ && ret->opcode != OP_LT && ret->opcode != OP_GT) ||
        !model_scope_holds(model, scope, row->scope))
        return false;
    for (uint32_t inner = row->scope; inner != scope_parent(model, scope);
         inner = scope_parent(model, inner)) {
        // The innermost frame may have been lost, and `>=` then seems to compare by itself.
        if (!compares_integers(model, inner, inner != row->scope || ret->opcode != OP_EQ))
            return false;
    }
    return true;
}

// Whether the instruction calls a compiled copy of such an operator.
static bool calls_comparison(const struct model *model, uint32_t offset)
{
    uint32_t target;
    const struct model_row *entry =
        model_call_target(model, offset, &target) ? model_row_at(model, target) : NULL;
    uint32_t function = entry ? model_root_of(model, entry->scope) : MODEL_NONE;
    struct instruction compare;
    for (; function != MODEL_NONE && target < model->scopes[function].high;
         target += INSTRUCTION_SIZE) {
        if (is_comparison(model, target, function, &compare))
            return true;
    }
    return false;
}

// The registers that hold the operands at an instruction of the frame's first argument, if it is
// where they are compared.
static bool find_operands(const struct frame *frame, uint32_t offset, struct instruction *ret)
{
    const struct model *model = frame->code->model;
    const struct model_row *row = model_row_at(model, offset);
    const struct model_position *position = model_position_in(model, row, frame->scope);
    if (!position || !is_first_argument(frame->file->text, frame->position, *position))
        return false;
    if (row->scope == frame->scope) {
        *ret = (struct instruction){.b = FORC_ARGUMENT_0, .c = FORC_ARGUMENT_0 - 1};
        return calls_comparison(model, offset);
    }
    uint32_t inlined = row->scope;
    while (scope_parent(model, inlined) != frame->scope)
        inlined = scope_parent(model, inlined);
    return is_comparison(model, offset, inlined, ret);
}

void explain_compared_values(struct inquiry *inquiry, const struct frame *frame)
{
    if (!frame->file || !frame->file->text || frame->scope == MODEL_NONE)
        return;
    const struct model_scope *scope = &frame->code->model->scopes[frame->scope];
    struct link_range place = {scope->low, scope->low + INSTRUCTION_SIZE};
    struct instruction operands;
    while (place.start < scope->high && !find_operands(frame, place.start, &operands))
        place = (struct link_range){place.end, place.end + INSTRUCTION_SIZE};
    uint64_t registers[REG_COUNT];
    if (place.start < scope->high && past_registers(inquiry->session, frame, &place, 1, registers))
        inquiry_add_detail(inquiry, "it compared %" PRIu64 " with %" PRIu64, registers[operands.b],
                           registers[operands.c]);
}
