// Operands and operators.
#include <string.h>

#include "host/forc/syntax/parser.h"

enum { ASSIGNMENT_PRECEDENCE = 1 };

static const struct operator_spelling {
    const char *text;
    unsigned precedence;
} operators[] = {
    {"=", 1},  {"+=", 1}, {"-=", 1}, {"*=", 1}, {"/=", 1},  {"<<=", 1}, {">>=", 1},
    {"||", 2}, {"&&", 3}, {"==", 4}, {"!=", 4}, {"<", 4},   {">", 4},   {"<=", 4},
    {">=", 4}, {"|", 5},  {"^", 6},  {"&", 7},  {"<<", 8},  {">>", 8},  {"+", 9},
    {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}, {"**", 11},
};

// A shift is two tokens that touch.
static const struct operator_spelling *peek_operator(const struct parser *parser,
                                                     uint32_t *token_count)
{
    if (parser_kind(parser) != SWAY_PUNCTUATION)
        return NULL;
    const struct sway_token *token = &parser->tokens->at[parser->at];
    const char *text = parser->tokens->text + token->start;
    bool is_shift = token->end - token->start == 1 && (*text == '<' || *text == '>') &&
                    parser->at + 1 < parser->limit && token[1].start == token->end &&
                    text[1] == *text;
    *token_count = is_shift ? 2 : 1;
    size_t length = token[*token_count - 1].end - token->start;
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (*operators[i].text == *text && strlen(operators[i].text) == length &&
            memcmp(operators[i].text, text, length) == 0)
            return &operators[i];
    }
    return NULL;
}

static void mark_escaping(const struct syntax *place)
{
    while (place && (place->kind == SYNTAX_FIELD || place->kind == SYNTAX_INDEX))
        place = place->child;
    if (place && place->kind == SYNTAX_LOCAL)
        place->variable->escapes = true;
}

// Turns a path of one segment into the local that it names, if there is one.
static struct syntax *resolve(struct parser *parser, struct syntax *node, uint32_t first_token)
{
    if (!node->qualifier)
        node->variable = g_hash_table_lookup(parser->in_scope, node->name);
    if (node->variable) {
        node->kind = SYNTAX_LOCAL;
        parser_note_name(parser, node, first_token);
    }
    return parser_end(parser, node);
}

// `name: value`, or just `name`.
static struct syntax *parse_field_value(struct parser *parser)
{
    uint32_t first_token = parser->at;
    struct syntax *node = parser_begin(parser, SYNTAX_PATH);
    const char *label = node->root = node->name = parser_take(parser);
    node =
        parser_accept(parser, ":") ? parse_expression(parser) : resolve(parser, node, first_token);
    node->label = label;
    return node;
}

static struct syntax *parse_register(struct parser *parser)
{
    struct syntax *node = parse_field_value(parser);
    if (node->end > node->start && !sway_token_is(parser->tokens, parser->at - 2, ",") &&
        !sway_token_is(parser->tokens, parser->at - 2, "("))
        mark_escaping(node);
    return node;
}

// Only the type after the last register of the block matters.
static struct syntax *parse_asm(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_ASM);
    parser->at++;
    node->child = parse_list(parser, parse_register, NULL);
    if (parser_sees(parser, "{")) {
        uint32_t outer_limit = parser_enter(parser);
        while (parser->at < parser->limit && !parser_sees(parser, ":"))
            parser->at++;
        if (parser_accept(parser, ":"))
            node->type = parse_type(parser);
        parser_leave(parser, outer_limit);
    }
    return parser_end(parser, node);
}

static struct syntax *parse_named(struct parser *parser, bool allows_struct)
{
    uint32_t first_token = parser->at;
    struct syntax *node = parser_begin(parser, SYNTAX_PATH);
    // In `<T as Trait>::name`, the type stands where a path's owner would.
    struct syntax *owner = NULL;
    if (parser_accept(parser, "<")) {
        owner = parse_type(parser);
        if (parser_accept(parser, "as"))
            parse_type(parser);
        parser_accept(parser, ">");
    }
    parse_path(parser, node);
    if (owner) {
        node->type = owner;
        node->qualifier = "";
    }
    if (g_str_equal(node->root, "storage") && parser_sees(parser, ".")) {
        node->kind = SYNTAX_STORAGE;
    } else if (parser_sees(parser, "(")) {
        node->kind = SYNTAX_CALL;
        parser_note_name(parser, node, first_token);
        node->child = parse_list(parser, parse_expression, NULL);
        if (syntax_is(node, "__addr_of"))
            mark_escaping(node->child);
    } else if (allows_struct && parser_sees(parser, "{")) {
        node->kind = SYNTAX_STRUCT;
        node->child = parse_list(parser, parse_field_value, NULL);
    } else {
        return resolve(parser, node, first_token);
    }
    return parser_end(parser, node);
}

static struct syntax *parse_array(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_ARRAY), **link = &node->child;
    uint32_t outer_limit = parser_enter(parser);
    while (parser->at < parser->limit) {
        *link = parser_nested(parser, parse_expression);
        link = &(*link)->next;
        if (parser_accept(parser, ";"))
            node->kind = SYNTAX_REPEAT;
        else if (!parser_accept(parser, ","))
            break;
    }
    parser_leave(parser, outer_limit);
    return parser_end(parser, node);
}

static struct syntax *parse_jump(struct parser *parser, enum syntax_kind kind)
{
    struct syntax *node = parser_begin(parser, kind);
    if (parser_sees(parser, "break") && parser->loop)
        parser->loop->has_break = true;
    parser->function->returns_early |= kind == SYNTAX_RETURN;
    parser->at++;
    if (parser_kind(parser) != SWAY_END && !parser_sees(parser, ";") && !parser_sees(parser, ","))
        node->child = parser_nested(parser, parse_expression);
    return parser_end(parser, node);
}

static struct syntax *parse_literal(struct parser *parser, enum syntax_kind kind)
{
    struct syntax *node = parser_begin(parser, kind);
    node->name = parser_take(parser);
    return parser_end(parser, node);
}

static struct syntax *parse_primary(struct parser *parser, bool allows_struct)
{
    enum sway_token_kind kind = parser_kind(parser);
    if (kind == SWAY_NUMBER || kind == SWAY_STRING)
        return parse_literal(parser, kind == SWAY_NUMBER ? SYNTAX_NUMBER : SYNTAX_STRING);
    if (parser_sees(parser, "true") || parser_sees(parser, "false"))
        return parse_literal(parser, SYNTAX_BOOL);
    if (parser_sees(parser, "(")) {
        uint32_t count;
        struct syntax *node = parser_begin(parser, SYNTAX_TUPLE);
        node->child = parse_list(parser, parse_expression, &count);
        bool is_group = count == 1 && !sway_token_is(parser->tokens, parser->at - 2, ",");
        return is_group ? node->child : parser_end(parser, node);
    }
    if (parser_sees(parser, "["))
        return parse_array(parser);
    if (parser_sees(parser, "asm") && sway_token_is(parser->tokens, parser->at + 1, "(") &&
        parser->at + 1 < parser->limit)
        return parse_asm(parser);
    if (parser_sees(parser, "return"))
        return parse_jump(parser, SYNTAX_RETURN);
    if (parser_sees(parser, "break") || parser_sees(parser, "continue") ||
        parser_sees(parser, "panic"))
        return parse_jump(parser, SYNTAX_LEAVE);
    struct syntax *node = parse_block_like(parser);
    if (node)
        return node;
    if (kind == SWAY_WORD || parser_sees(parser, "::") || parser_sees(parser, "<"))
        return parse_named(parser, allows_struct);
    return parser_give_up(parser);
}

static struct syntax *parse_member(struct parser *parser, struct syntax *receiver)
{
    struct syntax *node = parser_wrap(parser, SYNTAX_FIELD, receiver);
    uint32_t first_token = parser->at;
    node->name = parser_take(parser);
    if (parser_accept(parser, "::"))
        node->generics = parse_generics(parser);
    // The `{ coins: 1 }` of a contract call.
    if (parser_sees(parser, "{") && sway_token_is(parser->tokens, parser->at + 2, ":") &&
        sway_token_is(parser->tokens, parser->tokens->at[parser->at].partner + 1, "("))
        parse_list(parser, parse_field_value, NULL);
    if (parser_sees(parser, "(")) {
        node->kind = SYNTAX_METHOD;
        parser->function->node_at[first_token - parser->function->first_token] = node;
        receiver->next = parse_list(parser, parse_expression, NULL);
    }
    return parser_end(parser, node);
}

static struct syntax *parse_unary(struct parser *parser, bool allows_struct)
{
    bool is_prefix = parser_sees(parser, "!") || parser_sees(parser, "*") ||
                     parser_sees(parser, "&") || parser_sees(parser, "&&") ||
                     parser_sees(parser, "**");
    if (is_prefix && parser->depth < SYNTAX_DEPTH_LIMIT) {
        struct syntax *node = parser_begin(parser, SYNTAX_UNARY);
        node->name = parser_take(parser);
        parser_note_name(parser, node, parser->at - 1);
        bool lends_mutably = parser_accept(parser, "mut");
        parser->depth++;
        node->child = parse_unary(parser, allows_struct);
        parser->depth--;
        if (lends_mutably)
            mark_escaping(node->child);
        return parser_end(parser, node);
    }
    struct syntax *node = parse_primary(parser, allows_struct);
    for (;;) {
        if (parser_accept(parser, ".")) {
            node = parse_member(parser, node);
        } else if (parser_sees(parser, "[")) {
            node = parser_wrap(parser, SYNTAX_INDEX, node);
            node->child->next = parse_list(parser, parse_expression, NULL);
            parser_end(parser, node);
        } else {
            return node;
        }
    }
}

static struct syntax *parse_binary(struct parser *parser, unsigned least, bool allows_struct)
{
    struct syntax *left = parse_unary(parser, allows_struct);
    const struct operator_spelling *spelling;
    uint32_t token_count;
    while ((spelling = peek_operator(parser, &token_count)) && spelling->precedence >= least) {
        bool assigns = spelling->precedence == ASSIGNMENT_PRECEDENCE;
        struct syntax *node = parser_wrap(parser, assigns ? SYNTAX_ASSIGN : SYNTAX_BINARY, left);
        node->name = spelling->text;
        parser->at += token_count;
        parser_note_name(parser, node, parser->at - token_count);
        left->next = parse_binary(parser, spelling->precedence + 1, allows_struct);
        left = parser_end(parser, node);
    }
    return left;
}

struct syntax *parse_expression(struct parser *parser)
{
    return parse_binary(parser, 0, true);
}

struct syntax *parse_condition(struct parser *parser)
{
    return parse_binary(parser, 0, false);
}
