#include "host/forc/syntax/parser.h"

bool parser_sees(const struct parser *parser, const char *spelling)
{
    const struct sway_tokens *tokens = parser->tokens;
    return parser->at < parser->limit && tokens->text[tokens->at[parser->at].start] == *spelling &&
           sway_token_is(tokens, parser->at, spelling);
}

bool parser_accept(struct parser *parser, const char *spelling)
{
    bool is_there = parser_sees(parser, spelling);
    parser->at += is_there;
    return is_there;
}

enum sway_token_kind parser_kind(const struct parser *parser)
{
    return parser->at < parser->limit ? parser->tokens->at[parser->at].kind : SWAY_END;
}

uint32_t parser_offset(const struct parser *parser)
{
    return parser->tokens->at[parser->at].start;
}

const char *parser_take(struct parser *parser)
{
    if (parser_kind(parser) == SWAY_END || parser_kind(parser) == SWAY_OPEN)
        return "";
    const struct sway_token *token = &parser->tokens->at[parser->at++];
    const char *text =
        arena_copy(parser->arena, parser->tokens->text + token->start, token->end - token->start);
    return g_str_has_prefix(text, "r#") ? text + 2 : text;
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

static void note_partial(struct parser *parser)
{
    if (parser->function)
        parser->function->is_partial = true;
}

struct syntax *parser_end(struct parser *parser, struct syntax *node)
{
    node->end = MAX(node->start, parser->at > 0 ? parser->tokens->at[parser->at - 1].end : 0);
    SYNTAX_FOR_EACH (child, node->child)
        node->height = MAX(node->height, child->height + 1);
    // A long chain of operators or methods is a tall tree, though reading it takes no recursion.
    if (node->height > SYNTAX_DEPTH_LIMIT) {
        *node = (struct syntax){.id = node->id, .start = node->start, .end = node->end};
        note_partial(parser);
    }
    return node;
}

struct syntax *parser_give_up(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_OTHER);
    if (parser->at < parser->limit)
        parser->at =
            MIN(MAX(parser->tokens->at[parser->at].partner, parser->at) + 1, parser->limit);
    note_partial(parser);
    return parser_end(parser, node);
}

struct syntax *parser_nested(struct parser *parser, struct syntax *(*parse)(struct parser *))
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

struct syntax *parse_list(struct parser *parser, struct syntax *(*parse)(struct parser *),
                          uint32_t *count_ret)
{
    struct syntax *first = NULL, **link = &first;
    uint32_t outer_limit = parser_enter(parser), count = 0;
    while (parser->at < parser->limit) {
        *link = parser_nested(parser, parse);
        link = &(*link)->next;
        count++;
        if (!parser_accept(parser, ","))
            break;
    }
    parser_leave(parser, outer_limit);
    if (count_ret)
        *count_ret = count;
    return first;
}

void parser_note_name(struct parser *parser, struct syntax *node, uint32_t first)
{
    for (uint32_t token = first; token < parser->at; token++)
        parser->function->node_at[token - parser->function->first_token] = node;
}

const struct syntax *syntax_node_at(const struct syntax_function *function,
                                    const struct sway_tokens *tokens, uint32_t offset)
{
    uint32_t token = sway_token_at(tokens, offset);
    if (!function->node_at || token < function->first_token || token >= function->end_token)
        return NULL;
    return function->node_at[token - function->first_token];
}
