// The parts of an item that are read only when they are asked for.
#include "common/search.h"
#include "host/forc/syntax/parser.h"

static struct syntax *parse_parameter(struct parser *parser)
{
    struct syntax *node = parse_binder(parser);
    if (parser_accept(parser, ":"))
        node->variable->type = parse_type(parser);
    return node;
}

struct syntax_function *item_signature(struct arena *arena, struct item *function)
{
    if (function->signature)
        return function->signature;
    struct syntax_function *signature = ARENA_NEW(arena, struct syntax_function, 1);
    const struct sway_tokens *tokens = &function->module->tokens;
    signature->variables = arena_pointer_array(arena);
    struct parser parser = {arena, tokens, function->value, tokens->count, .function = signature};
    parse_list(&parser, parse_parameter);
    signature->parameter_count = signature->variables->len;
    if (parser_accept(&parser, "->"))
        signature->result = parse_type(&parser);
    return function->signature = signature;
}

// Reads the item's tokens from `function->first_token` on, with the parameters in scope.
static struct syntax *read_code(struct arena *arena, struct item *item,
                                struct syntax_function *function, struct notes *notes,
                                parse_function *parse)
{
    g_autoptr(GHashTable) in_scope = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    struct parser parser = {.arena = arena,
                            .tokens = &item->module->tokens,
                            .at = function->first_token,
                            .limit = item->end,
                            .function = function,
                            .module = item->module,
                            .inner_items = &item->children,
                            .notes = notes,
                            .in_scope = in_scope,
                            .open = open};
    function->node_at = ARENA_NEW(arena, struct syntax *, item->end - function->first_token);
    scope_open(&parser, (struct declared){0, function->parameter_count}, 0);
    struct syntax *node = parse(&parser);
    scope_close(&parser, 0, UINT32_MAX);
    function->is_partial |= parser.at != parser.limit;
    return node;
}

void item_read_body(struct arena *arena, struct item *item, struct notes *notes)
{
    struct syntax_function *function = item_signature(arena, item);
    function->first_token = item->body;
    function->body = read_code(arena, item, function, notes, parse_block);
    // An early `return` reaches the closing brace too, with some of the locals never set.
    for (uint32_t i = 0; i < function->variables->len; i++) {
        struct syntax_variable *variable = syntax_variable(function, i);
        if (variable->scope_end == function->body->end && function->returns_early)
            variable->scope_end--;
    }
}

const struct syntax *item_read_value(struct arena *arena, struct item *constant)
{
    if (constant->value == SWAY_NO_TOKEN)
        return NULL;
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    struct syntax_function holder = {.variables = variables, .first_token = constant->value};
    const struct syntax *value = read_code(arena, constant, &holder, NULL, parse_expression);
    return holder.is_partial ? NULL : value;
}

const struct syntax *item_node_at(const struct item *function, uint32_t offset)
{
    const struct sway_token *body = &function->module->tokens.at[function->body];
    uint32_t count = function->end - function->body, index = FIRST_ABOVE(body, count, end, offset);
    return index < count ? function->signature->node_at[index] : NULL;
}

struct item *item_find_child(const struct item *item, const char *name, uint32_t *index_ret)
{
    uint32_t index = 0;
    for (struct item *child = item->children; child; child = child->next, index++) {
        if (!g_str_equal(child->name, name))
            continue;
        if (index_ret)
            *index_ret = index;
        return child;
    }
    return NULL;
}
