// Finds the two integers that a failed `assert(a == b)` or `require(a < b, ...)` compared. Nothing
// logs them, but they were in registers, or behind them, when the comparison ran.
#include "common/literal.h"
#include "host/engine/failure.h"
#include "host/engine/scope.h"
#include "host/model/code.h"

enum { WIDE_OPERAND_IS_INDIRECT = 1 << 5 }; // in the immediate of WQCM

// Such as `u64::lt`, or with `or_derived` one that a trait builds from those, such as `OrdEq::le`.
static bool compares_integers(const struct model *model, uint32_t scope, bool or_derived)
{
    const char *pattern =
        or_derived ? "^((u(8|16|32|64|256)|PartialEq|Eq|Ord|OrdEq)::)?(eq|neq|lt|gt|le|ge)$"
                   : "^u(8|16|32|64|256)::(eq|lt|gt)$";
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

static bool is_compare_instruction(struct instruction instruction)
{
    return instruction.opcode == OP_EQ || instruction.opcode == OP_LT ||
           instruction.opcode == OP_GT ||
           (instruction.opcode == OP_WQCM && instruction.imm & WIDE_OPERAND_IS_INDIRECT);
}

// Whether the instruction compares integers, as part of an operator that starts at `scope`.
static bool is_comparison(const struct model *model, uint32_t offset, uint32_t scope,
                          struct instruction *ret)
{
    const struct model_row *row = model_row_at(model, offset);
    if (!model_instruction_at(model, offset, ret) || !is_compare_instruction(*ret) ||
        !model_scope_holds(model, scope, row->scope))
        return false;
    for (uint32_t inner = row->scope; inner != scope_parent(model, scope);
         inner = scope_parent(model, inner)) {
        // The innermost frame may have been lost, and `>=` then seems to compare by itself.
        bool is_order = ret->opcode == OP_LT || ret->opcode == OP_GT;
        if (!compares_integers(model, inner, inner != row->scope || is_order))
            return false;
    }
    return true;
}

// Whether the instruction calls a compiled copy of such an operator.
static bool calls_comparison(const struct model *model, uint32_t offset, struct instruction *ret)
{
    uint32_t target;
    const struct model_row *entry =
        model_call_target(model, offset, &target) ? model_row_at(model, target) : NULL;
    uint32_t function = entry ? model_root_of(model, entry->scope) : MODEL_NONE;
    for (; function != MODEL_NONE && target < model->scopes[function].high;
         target += INSTRUCTION_SIZE) {
        if (is_comparison(model, target, function, ret))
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
        bool is_found = calls_comparison(model, offset, ret);
        ret->b = model->conventions->registers->first_argument;
        ret->c = ret->b - 1;
        return is_found;
    }
    uint32_t inlined = row->scope;
    while (scope_parent(model, inlined) != frame->scope)
        inlined = scope_parent(model, inlined);
    return is_comparison(model, offset, inlined, ret);
}

struct comparison {
    struct inquiry *inquiry;
    struct instruction operands;
};

static bool append_operand(struct session *session, unsigned opcode, unsigned number, GString *out)
{
    uint64_t word = session_stop(session)->registers[number];
    uint8_t wide[WIDE_SIZE];
    if (opcode != OP_WQCM)
        g_string_append_printf(out, "%" PRIu64, word);
    else if (session_read_memory(session, word, wide, sizeof wide) == sizeof wide)
        literal_append_decimal(out, wide, sizeof wide);
    else
        return false;
    return true;
}

static void add_operands(struct session *session, void *user)
{
    const struct comparison *comparison = user;
    struct instruction operands = comparison->operands;
    g_autoptr(GString) text = g_string_new(NULL);
    if (append_operand(session, operands.opcode, operands.b, text) &&
        append_operand(session, operands.opcode, operands.c, g_string_append(text, " with ")))
        inquiry_add_detail(comparison->inquiry, "it compared %s", text->str);
}

void explain_compared_values(struct inquiry *inquiry, const struct frame *frame)
{
    if (!frame->file || !frame->file->text || frame->scope == MODEL_NONE)
        return;
    const struct model_scope *scope = &frame->code->model->scopes[frame->scope];
    struct link_range place = {scope->low, scope->low + INSTRUCTION_SIZE};
    struct comparison comparison = {.inquiry = inquiry};
    while (place.start < scope->high && !find_operands(frame, place.start, &comparison.operands))
        place = (struct link_range){place.end, place.end + INSTRUCTION_SIZE};
    if (place.start < scope->high)
        past_visit(inquiry->session, frame, &place, 1, add_operands, &comparison);
}
