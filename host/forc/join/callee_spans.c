#include "host/forc/join/callee_spans.h"

struct namer {
    const struct join *join;
    const struct ir_module *module; // as it was read
    GArray *spans, *links;
    uint32_t *names;   // by span: that of its callee's name, or 0 before it is looked for
    bool *ends_at_own; // by instruction: the last span of its chain is its own position
};

static const struct sway_function *function_around(const struct namer *namer,
                                                   const struct ir_span *span)
{
    const struct source *source = namer->join->files[span->file];
    return source ? sway_function_at(&source->outline, span->start) : NULL;
}

// The parser may leave the opening brackets of `(a + b) * c` out of its node.
static bool starts_with(const struct source *source, uint32_t start, const struct syntax *node)
{
    const char *text = source->file.text;
    while (start < node->start && (text[start] == '(' || g_ascii_isspace(text[start])))
        start++;
    return start == node->start;
}

// The call that is the whole span, or NULL.
static const struct sway_call *call_of(const struct namer *namer, const struct ir_span *span)
{
    const struct sway_function *function = function_around(namer, span);
    if (!function || span->start == span->end)
        return NULL;
    for (uint32_t i = sway_call_after(function, span->end); i-- > 0;) {
        const struct sway_call *call = &function->calls[i];
        if (call->end != span->end)
            break;
        const struct syntax *node = item_node_at(function->item, call->name_start);
        if (call->form != SWAY_CALL_IMPLIED && call->name_start >= span->start && node &&
            starts_with(namer->join->files[span->file], span->start, node))
            return call;
    }
    return NULL;
}

static uint32_t add_name(struct namer *namer, const struct ir_span *span, uint32_t start,
                         uint32_t end)
{
    struct ir_span name = {IR_SPAN_CALLEE, span->file, start, end};
    return g_array_append_val(namer->spans, name)->len - 1;
}

// Generated code has no text, and the calls that a `for` or a pattern makes have no name there.
// Such a span stands for the name too, as it does in later releases.
static uint32_t name_of(struct namer *namer, uint32_t index, bool is_surely_call)
{
    const struct ir_span *span = &namer->module->spans[index];
    uint32_t *name = &namer->names[index];
    if (*name == 0) {
        const struct sway_call *call = call_of(namer, span);
        *name = call ? add_name(namer, span, call->name_start, call->name_end)
                     : add_name(namer, span, span->start, span->end);
    }
    const struct ir_span *found = &g_array_index(namer->spans, struct ir_span, *name);
    bool is_written = found->start != span->start || found->end != span->end;
    return is_written || is_surely_call ? *name : IR_NONE;
}

static uint32_t last_span(const struct ir_module *module, struct ir_chain chain)
{
    return module->links[chain.first + chain.count - 1];
}

// An inlined instruction with no span of its own ends in its call. But the compiler also gives the
// span of a call to what tests, keeps or returns the call's value.
static bool uses_value_of_last_span(const struct namer *namer, uint32_t index)
{
    const struct ir_module *module = namer->module;
    const struct ir_instruction *instruction = &module->instructions[index];
    uint32_t last = last_span(module, instruction->chain);
    const struct ir_span *span = &module->spans[last];
    const struct sway_function *function = function_around(namer, span);
    switch (instruction->op) {
    case IR_RETURN:
        return true;
    case IR_CONDITIONAL_BRANCH:
        return function && sway_statement_chosen(function, span->start, span->end, true);
    case IR_GET_LOCAL:
        return g_str_has_prefix(module->locals[instruction->target].name, "__matched_value") ||
               g_str_has_prefix(module->locals[instruction->target].name, "__tuple") ||
               g_str_has_prefix(module->locals[instruction->target].name, "__destruct");
    case IR_GET_ELEMENT:
    case IR_LOAD:
    case IR_STORE:
    case IR_MEMORY_COPY: {
        uint32_t pointer = ir_operand(module, instruction, instruction->op == IR_STORE);
        return pointer < index && namer->ends_at_own[pointer] &&
               last_span(module, module->instructions[pointer].chain) == last;
    }
    default:
        return false;
    }
}

static struct ir_chain name_chain(struct namer *namer, uint32_t index)
{
    const struct ir_instruction *instruction = &namer->module->instructions[index];
    struct ir_chain chain = instruction->chain;
    if (chain.count == 0 || instruction->op == IR_CONST || instruction->op == IR_ARGUMENT)
        return chain;
    namer->ends_at_own[index] = uses_value_of_last_span(namer, index);
    uint32_t first = namer->links->len;
    for (uint32_t i = 0; i < chain.count; i++) {
        uint32_t span = namer->module->links[chain.first + i];
        bool is_last = i + 1 == chain.count;
        uint32_t name = is_last && namer->ends_at_own[index]
                            ? IR_NONE
                            : name_of(namer, span, !is_last || instruction->op == IR_CALL);
        g_array_append_val(namer->links, span);
        if (name != IR_NONE)
            g_array_append_val(namer->links, name);
    }
    return (struct ir_chain){first, namer->links->len - first};
}

void callee_spans_add(const struct join *join, struct ir_module *module)
{
    g_autofree uint32_t *names = g_new0(uint32_t, module->span_count + 1);
    g_autofree bool *ends_at_own = g_new0(bool, module->instruction_count + 1);
    g_autofree struct ir_chain *chains = g_new(struct ir_chain, module->instruction_count + 1);
    struct namer namer = {join,
                          module,
                          arena_array(join->arena, sizeof(struct ir_span)),
                          arena_array(join->arena, sizeof(uint32_t)),
                          names,
                          ends_at_own};
    g_array_append_vals(namer.spans, module->spans, module->span_count);
    g_array_append_vals(namer.links, module->links, module->link_count);
    for (uint32_t i = 0; i < module->instruction_count; i++)
        chains[i] = name_chain(&namer, i);
    for (uint32_t i = 0; i < module->instruction_count; i++)
        module->instructions[i].chain = chains[i];
    module->spans = (struct ir_span *)namer.spans->data;
    module->links = (uint32_t *)namer.links->data;
    module->span_count = namer.spans->len;
    module->link_count = namer.links->len;
}
