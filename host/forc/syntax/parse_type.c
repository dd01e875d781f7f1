// Types and paths.
#include "host/forc/syntax/parser.h"

struct syntax *parse_generics(struct parser *parser)
{
    struct syntax *first = NULL, **link = &first;
    parser_accept(parser, "<");
    while (parser_kind(parser) != SWAY_END && !parser_sees(parser, ">")) {
        *link = parser_nested(parser, parse_type);
        link = &(*link)->next;
        if (!parser_accept(parser, ","))
            break;
    }
    parser_accept(parser, ">");
    return first;
}

bool parse_equals(struct parser *parser)
{
    return parser_accept(parser, "=") || parser_accept(parser, ">=");
}

// The type of `<Type as Trait>`, or NULL if the path does not open so.
static struct syntax *parse_qualified_type(struct parser *parser)
{
    if (!parser_accept(parser, "<"))
        return NULL;
    struct syntax *type = parser_nested(parser, parse_type);
    if (parser_accept(parser, "as"))
        parser_nested(parser, parse_type);
    parser_accept(parser, ">");
    return type;
}

uint32_t parse_path(struct parser *parser, struct syntax *node)
{
    struct syntax *qualified = parse_qualified_type(parser);
    parser_accept(parser, "::");
    uint32_t name = parser->at;
    node->root = node->name = parser_take(parser);
    while (parser_accept(parser, "::")) {
        if (parser_sees(parser, "<")) {
            node->generics = parse_generics(parser);
            continue;
        }
        struct syntax *owner = parser_begin(parser, SYNTAX_NAMED_TYPE);
        owner->name = node->name;
        owner->qualifier = node->qualifier;
        owner->root = node->root;
        owner->child = node->generics;
        node->type = owner;
        node->generics = NULL;
        node->qualifier = node->name;
        name = parser->at;
        node->name = parser_take(parser);
    }
    // Which type an associated one stands for is not known here.
    if (qualified) {
        node->type = node->qualifier ? parser_begin(parser, SYNTAX_OTHER) : qualified;
        node->qualifier = "";
    }
    return name;
}

// `[T; N]`, `[T]`, or the `[N]` of `str[N]`.
static void parse_bracketed(struct parser *parser, struct syntax *node)
{
    uint32_t outer_limit = parser_enter(parser);
    node->child = parser_nested(parser, parse_type);
    if (parser_accept(parser, ";")) {
        node->kind = SYNTAX_ARRAY_TYPE;
        node->child->next = parser_nested(parser, parse_type);
    }
    parser_leave(parser, outer_limit);
}

static void parse_named_type(struct parser *parser, struct syntax *node)
{
    parse_path(parser, node);
    node->child = parser_sees(parser, "<") ? parse_generics(parser) : node->generics;
    if (parser_sees(parser, "[") && (syntax_is(node, "str") || syntax_is(node, "__slice"))) {
        node->kind = syntax_is(node, "str") ? SYNTAX_STRING_TYPE : SYNTAX_SLICE_TYPE;
        parse_bracketed(parser, node);
    }
}

struct syntax *parse_type(struct parser *parser)
{
    if (parser_sees(parser, "("))
        return parse_tuple(parser, SYNTAX_TUPLE_TYPE, parse_type);
    struct syntax *node = parser_begin(parser, SYNTAX_NAMED_TYPE);
    bool is_double = parser_accept(parser, "&&");
    if (is_double || parser_accept(parser, "&")) {
        struct syntax *inner = is_double ? parser_begin(parser, SYNTAX_REFERENCE_TYPE) : node;
        node->kind = SYNTAX_REFERENCE_TYPE;
        node->child = inner;
        inner->name = parser_accept(parser, "mut") ? "&mut" : NULL;
        inner->child = parser_nested(parser, parse_type);
    } else if (parser_sees(parser, "[")) {
        node->kind = SYNTAX_SLICE_TYPE;
        parse_bracketed(parser, node);
    } else if (parser_kind(parser) == SWAY_NUMBER) {
        node->kind = SYNTAX_NUMBER;
        node->name = parser_take(parser);
    } else if (parser_accept(parser, "!")) {
        node->kind = SYNTAX_OTHER;
    } else if (parser_sees(parser, "<")) {
        node->kind = SYNTAX_OTHER;
        parse_path(parser, node);
    } else if (parser_kind(parser) == SWAY_WORD || parser_sees(parser, "::")) {
        parse_named_type(parser, node);
    } else {
        return parser_give_up(parser);
    }
    return parser_end(parser, node);
}
