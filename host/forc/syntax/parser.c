#include "host/forc/syntax/parser.h"

const char *parser_take(struct parser *parser)
{
    if (parser_kind(parser) == SWAY_END || parser_kind(parser) == SWAY_OPEN)
        return "";
    const struct sway_token *token = &parser->tokens->at[parser->at++];
    return arena_copy(parser->arena, parser->tokens->text + token->start,
                      token->end - token->start);
}

const char *parser_take_label(struct parser *parser)
{
    if (parser_kind(parser) == SWAY_OPEN || !parser_sees_ahead(parser, 1, ":"))
        return NULL;
    const char *label = parser_take(parser);
    parser->at++;
    return label;
}

static void note_partial(struct parser *parser)
{
    if (parser->function)
        parser->function->is_partial = true;
}

void parser_skip(struct parser *parser)
{
    if (parser->at < parser->limit)
        parser->at =
            MIN(MAX(parser->tokens->at[parser->at].partner, parser->at) + 1, parser->limit);
}

static bool has_reached(const struct parser *parser, const char *one, const char *other)
{
    return parser->at >= parser->limit || parser_sees(parser, one) || parser_sees(parser, other);
}

void parser_skip_to(struct parser *parser, const char *one, const char *other)
{
    for (; !has_reached(parser, one, other); parser_skip(parser))
        note_partial(parser);
}

struct syntax *parser_begin(struct parser *parser, enum syntax_kind kind)
{
    struct syntax *node = ARENA_NEW(parser->arena, struct syntax, 1);
    node->kind = kind;
    node->id = parser->function ? parser->function->node_count++ : 0;
    node->start = parser_offset(parser);
    return node;
}

struct syntax *parser_wrap(struct parser *parser, enum syntax_kind kind, struct syntax *first)
{
    struct syntax *node = parser_begin(parser, kind);
    node->start = first->start;
    node->child = first;
    return node;
}

struct syntax *parser_end(struct parser *parser, struct syntax *node)
{
    node->end = MAX(node->start, parser_last_end(parser));
    SYNTAX_FOR_EACH (child, node->child)
        node->height = (uint16_t)MAX(node->height, child->height + 1);
    // A long chain of operators or methods is a tall tree, though reading it takes no recursion.
    if (node->height > SYNTAX_DEPTH_LIMIT) {
        *node = (struct syntax){
            .id = node->id, .start = node->start, .end = node->end, .callee = node->callee};
        note_partial(parser);
    }
    return node;
}

struct syntax *parser_give_up(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_OTHER);
    parser_skip(parser);
    note_partial(parser);
    return parser_end(parser, node);
}

struct syntax *parser_complete(struct parser *parser, struct syntax *node, const char *one,
                               const char *other, parse_function *parse)
{
    if (has_reached(parser, one, other))
        return node;
    struct syntax *whole = parser_begin(parser, SYNTAX_OTHER);
    whole->start = node->start;
    while (!has_reached(parser, one, other))
        parser_nested(parser, parse);
    note_partial(parser);
    return parser_end(parser, whole);
}

struct syntax *parser_nested(struct parser *parser, parse_function *parse)
{
    if (parser->depth >= SYNTAX_DEPTH_LIMIT)
        return parser_give_up(parser);
    parser->depth++;
    struct syntax *node = parse(parser);
    parser->depth--;
    return node;
}

uint32_t parser_enter(struct parser *parser)
{
    uint32_t outer_limit = parser->limit;
    parser->limit = MIN(parser->tokens->at[parser->at].partner, outer_limit);
    parser->at = MIN(parser->at + 1, parser->limit);
    return outer_limit;
}

void parser_leave(struct parser *parser, uint32_t outer_limit)
{
    if (parser->at != parser->limit)
        note_partial(parser);
    parser->at = MIN(parser->limit + 1, outer_limit);
    parser->limit = outer_limit;
}

struct syntax *parse_list(struct parser *parser, parse_function *parse)
{
    struct syntax *first = NULL;
    uint32_t outer_limit = parser_enter(parser);
    for (struct syntax **link = &first; parser->at < parser->limit; link = &(*link)->next) {
        *link = parser_nested(parser, parse);
        parser_skip_to(parser, ",", ",");
        parser_accept(parser, ",");
    }
    parser_leave(parser, outer_limit);
    return first;
}

struct syntax *parse_tuple(struct parser *parser, enum syntax_kind kind, parse_function *parse)
{
    struct syntax *node = parser_begin(parser, kind);
    node->child = parse_list(parser, parse);
    bool is_group =
        node->child && !node->child->next && !sway_token_is(parser->tokens, parser->at - 2, ",");
    return is_group ? node->child : parser_end(parser, node);
}

void parser_note_name(struct parser *parser, struct syntax *node, uint32_t first)
{
    for (uint32_t token = first; token < parser->at; token++)
        parser->function->node_at[token - parser->function->first_token] = node;
}
