#include "host/engine/site_filter.h"

#include "host/link/expression.h"
#include "host/model/code.h"
#include "host/model/frame.h"
#include "host/model/twins.h"

enum { FILTER_CALL_LIMIT = 64 };

// How far the instruction after the call lies from $pc, wherever the code is loaded.
static void push_distance(struct link_expression *code, const struct model *model, unsigned holder)
{
    link_expression_register(code, holder);
    if (model->conventions->calls == CALLS_BY_JUMP) {
        link_expression_const(code, INSTRUCTION_SIZE);
        link_expression_binary(code, FUELDBG_OP_MUL);
        link_expression_register(code, REG_IS);
        link_expression_binary(code, FUELDBG_OP_ADD);
    }
    link_expression_register(code, REG_PC);
    link_expression_binary(code, FUELDBG_OP_SUB);
}

// False if there are too many calls to list.
static bool push_filter(struct link_expression *code, const struct site *site, unsigned holder)
{
    const struct model *model = site->model;
    uint32_t root = model_root_of(model, site->scope), count = 0;
    link_expression_const(code, 0);
    for (uint32_t i = 0; i < model->twin_call_count && count <= FILTER_CALL_LIMIT; i++) {
        if (model->twin_calls[i].callee != root)
            continue;
        uint64_t next = model_row_address(model, model->twin_calls[i].row) + INSTRUCTION_SIZE;
        push_distance(code, model, holder);
        link_expression_const(code, next - site->offset);
        link_expression_binary(code, FUELDBG_OP_EQ);
        link_expression_binary(code, FUELDBG_OP_OR);
        count++;
    }
    return count > 0 && count <= FILTER_CALL_LIMIT;
}

static bool push_caller(struct link_expression *code, const struct site *site)
{
    struct frame_rule rule;
    return site->model && model_is_shared(site->model, site->offset) &&
           frame_rule_at(site->model, site->offset, false, &rule) &&
           rule.returns == FRAME_RETURNS && push_filter(code, site, rule.return_register);
}

static unsigned tested_register(const struct site *site)
{
    struct instruction jump = {0};
    model_instruction_at(site->model, site->offset, &jump);
    return jump.a;
}

static bool push_side(struct link_expression *code, const struct site *site)
{
    if (site->side == SITE_ALWAYS)
        return false;
    link_expression_register(code, tested_register(site));
    if (site->side == SITE_IF_NOT_TAKEN)
        link_expression_not(code);
    return true;
}

bool site_takes_its_side(const struct site *site, const struct frame *frame)
{
    return site->side == SITE_ALWAYS ||
           (frame->registers.values[tested_register(site)] != 0) == (site->side == SITE_IF_TAKEN);
}

// What `push` gives and then `condition`, or if that is too much just the latter.
static GBytes *narrow(bool (*push)(struct link_expression *, const struct site *),
                      const struct site *site, GBytes *condition)
{
    struct link_expression code = {0};
    bool is_filtered = push(&code, site);
    if (is_filtered && condition) {
        size_t branch = link_expression_branch(&code, FUELDBG_OP_AND_THEN);
        g_byte_array_append(code.code, g_bytes_get_data(condition, NULL),
                            (guint)g_bytes_get_size(condition));
        link_expression_join(&code, branch);
    }
    GBytes *filter = is_filtered && !code.too_complex ? g_bytes_new(code.code->data, code.code->len)
                     : condition                      ? g_bytes_ref(condition)
                                                      : NULL;
    link_expression_clear(&code);
    return filter;
}

GBytes *site_filter(const struct site *site, GBytes *condition)
{
    g_autoptr(GBytes) on_side = narrow(push_side, site, condition);
    return narrow(push_caller, site, on_side);
}
