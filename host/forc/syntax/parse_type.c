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
    // In `let v: Vec<u8>= ...` the bracket is half of a token, which the `let` reads as its `=`.
    parser_accept(parser, ">");
    return first;
}

void parse_path(struct parser *parser, struct syntax *node)
{
    parser_accept(parser, "::");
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
        node->name = parser_take(parser);
    }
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
    struct syntax *node = parser_begin(parser, SYNTAX_NAMED_TYPE);
    bool is_double = parser_accept(parser, "&&");
    if (is_double || parser_accept(parser, "&")) {
        struct syntax *inner = is_double ? parser_begin(parser, SYNTAX_REFERENCE_TYPE) : node;
        node->kind = SYNTAX_REFERENCE_TYPE;
        node->child = inner;
        parser_accept(parser, "mut");
        inner->child = parser_nested(parser, parse_type);
    } else if (parser_sees(parser, "(")) {
        uint32_t count;
        node->kind = SYNTAX_TUPLE_TYPE;
        node->child = parse_list(parser, parse_type, &count);
        if (count == 1 && !sway_token_is(parser->tokens, parser->at - 2, ","))
            return node->child;
    } else if (parser_sees(parser, "[")) {
        node->kind = SYNTAX_SLICE_TYPE;
        parse_bracketed(parser, node);
    } else if (parser_kind(parser) == SWAY_NUMBER) {
        node->kind = SYNTAX_NUMBER;
        node->name = parser_take(parser);
    } else if (parser_accept(parser, "!")) {
        node->kind = SYNTAX_OTHER;
    } else if (parser_kind(parser) == SWAY_WORD || parser_sees(parser, "::")) {
        parse_named_type(parser, node);
    } else {
        return parser_give_up(parser);
    }
    return parser_end(parser, node);
}
