// The variables of the function that is being read, and their scopes.
#include "host/forc/syntax/parser.h"

struct syntax *parse_binder(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_BINDER);
    struct syntax_variable *variable = ARENA_NEW(parser->arena, struct syntax_variable, 1);
    variable->is_reference = parser_accept(parser, "ref");
    variable->is_mutable = parser_accept(parser, "mut");
    variable->name_start = parser_offset(parser);
    variable->name = parser_take(parser);
    variable->index = parser->function->variables->len;
    g_ptr_array_add(parser->function->variables, variable);
    node->variable = variable;
    return parser_end(parser, node);
}

void scope_open(struct parser *parser, struct declared variables, uint32_t start)
{
    for (uint32_t i = variables.first; i < variables.end; i++) {
        struct syntax_variable *variable = syntax_variable(parser->function, i);
        variable->scope_start = start;
        variable->shadowed = g_hash_table_lookup(parser->in_scope, variable->name);
        g_hash_table_insert(parser->in_scope, (void *)variable->name, variable);
        g_ptr_array_add(parser->open, variable);
    }
}

void scope_close(struct parser *parser, uint32_t depth, uint32_t end)
{
    while (parser->open->len > depth) {
        struct syntax_variable *variable =
            g_ptr_array_steal_index(parser->open, parser->open->len - 1);
        variable->scope_end = end;
        g_hash_table_insert(parser->in_scope, (void *)variable->name, variable->shadowed);
    }
}

void scope_set_declaration(struct parser *parser, struct declared variables,
                           const struct syntax *node)
{
    for (uint32_t i = variables.first; i < variables.end; i++) {
        syntax_variable(parser->function, i)->declaration_start = node->start;
        syntax_variable(parser->function, i)->declaration_end = node->end;
    }
}
