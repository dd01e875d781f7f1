// Patterns, and the variables that they declare.
#include "host/forc/syntax/parser.h"

static struct syntax *parse_alternatives(struct parser *parser);

static struct syntax *parse_field_pattern(struct parser *parser)
{
    const char *label = parser_take_label(parser);
    struct syntax *node = parse_alternatives(parser);
    node->label = label ? label : node->variable ? node->variable->name : "";
    return node;
}

static bool sees_name(const struct parser *parser)
{
    return parser_kind(parser) == SWAY_WORD && !parser_sees(parser, "_");
}

// Constants and variants are told from new variables by their capital letter.
static bool sees_binder(const struct parser *parser)
{
    return sees_name(parser) && !parser_sees(parser, "true") && !parser_sees(parser, "false") &&
           !g_ascii_isupper(parser->tokens->text[parser_offset(parser)]) &&
           !parser_sees_ahead(parser, 1, "::");
}

static struct syntax *parse_single_pattern(struct parser *parser)
{
    if (sees_binder(parser))
        return parse_binder(parser);
    if (parser_sees(parser, "("))
        return parse_tuple(parser, SYNTAX_TUPLE_PATTERN, parse_alternatives);
    if (parser_kind(parser) == SWAY_OPEN)
        return parser_give_up(parser);
    struct syntax *node = parser_begin(parser, SYNTAX_OTHER);
    parse_path(parser, node);
    if (parser_sees(parser, "(")) {
        node->kind = SYNTAX_VARIANT_PATTERN;
        node->child = parse_list(parser, parse_alternatives);
    } else if (parser_sees(parser, "{")) {
        node->kind = SYNTAX_STRUCT_PATTERN;
        node->child = parse_list(parser, parse_field_pattern);
    }
    return parser_end(parser, node);
}

// Alternatives declare the same names, so those of the first stand for all.
static struct syntax *parse_alternatives(struct parser *parser)
{
    struct syntax *node = parse_single_pattern(parser);
    if (!parser_sees(parser, "|"))
        return node;
    node = parser_wrap(parser, SYNTAX_ALTERNATIVES, node);
    uint32_t declared = parser->function->variables->len;
    while (parser_accept(parser, "|"))
        parse_single_pattern(parser);
    g_ptr_array_set_size(parser->function->variables, (gint)declared);
    return parser_end(parser, node);
}

static struct syntax *parse_declaring(struct parser *parser, parse_function *parse,
                                      struct declared *variables_ret)
{
    variables_ret->first = parser->function->variables->len;
    struct syntax *node = parse(parser);
    variables_ret->end = parser->function->variables->len;
    return node;
}

struct syntax *parse_pattern(struct parser *parser, struct declared *variables_ret)
{
    return parse_declaring(parser, parse_alternatives, variables_ret);
}

// A lone name is declared whatever its case.
struct syntax *parse_declared_pattern(struct parser *parser, struct declared *variables_ret)
{
    bool is_lone = sees_name(parser) &&
                   (parser_sees_ahead(parser, 1, "=") || parser_sees_ahead(parser, 1, ":"));
    return parse_declaring(parser, is_lone ? parse_binder : parse_alternatives, variables_ret);
}
