// Operands and operators.
#include "host/forc/syntax/notes.h"

enum { ASSIGNMENT_PRECEDENCE = 1 };

static const struct binary_operator {
    const char *text;
    unsigned precedence;
    const char *method; // that it calls, or NULL
} operators[] = {
    {"=", 1, NULL},          {"+=", 1, "add"},       {"-=", 1, "subtract"},   {"*=", 1, "multiply"},
    {"/=", 1, "divide"},     {"%=", 1, "modulo"},    {"<<=", 1, "lsh"},       {">>=", 1, "rsh"},
    {"&=", 1, "binary_and"}, {"|=", 1, "binary_or"}, {"^=", 1, "binary_xor"}, {"||", 2, NULL},
    {"&&", 3, NULL},         {"==", 4, "eq"},        {"!=", 4, "neq"},        {"<", 4, "lt"},
    {">", 4, "gt"},          {"<=", 4, "le"},        {">=", 4, "ge"},         {"|", 5, "binary_or"},
    {"^", 6, "binary_xor"},  {"&", 7, "binary_and"}, {"<<", 8, "lsh"},        {">>", 8, "rsh"},
    {"+", 9, "add"},         {"-", 9, "subtract"},   {"*", 10, "multiply"},   {"/", 10, "divide"},
    {"%", 10, "modulo"},     {"**", 10, "pow"},
};

// A shift or a power is two tokens that touch.
static const struct binary_operator *peek_operator(const struct parser *parser,
                                                   uint32_t *token_count)
{
    if (parser_kind(parser) != SWAY_PUNCTUATION)
        return NULL;
    const struct sway_token *token = &parser->tokens->at[parser->at];
    const char *text = parser->tokens->text + token->start;
    bool is_doubled =
        token->end - token->start == 1 && (*text == '<' || *text == '>' || *text == '*') &&
        parser->at + 1 < parser->limit && token[1].start == token->end && text[1] == *text;
    *token_count = is_doubled ? 2 : 1;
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
    struct syntax_variable *variable = syntax_place_variable(place);
    if (variable)
        variable->escapes = true;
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
    const char *label = parser_take_label(parser);
    struct syntax *node = parse_element(parser);
    node->label = label ? label : node->name ? node->name : "";
    return node;
}

static struct syntax *parse_register(struct parser *parser)
{
    bool has_value = parser_take_label(parser);
    struct syntax *node = parse_element(parser);
    if (has_value)
        mark_escaping(node);
    return node;
}

struct syntax *parse_registers(struct parser *parser)
{
    return parse_list(parser, parse_register);
}

static struct syntax *parse_named(struct parser *parser, bool allows_struct)
{
    uint32_t first_token = parser->at;
    struct syntax *node = parser_begin(parser, SYNTAX_PATH);
    uint32_t name = parse_path(parser, node);
    if (g_str_equal(node->root, "storage") && parser_sees(parser, ".")) {
        node->kind = SYNTAX_STORAGE;
    } else if (parser_sees(parser, "(")) {
        node->kind = SYNTAX_CALL;
        parser_note_name(parser, node, first_token);
        node->child = parse_list(parser, parse_element);
        note_named_call(parser, node, name);
        if (syntax_is(node, "__addr_of"))
            mark_escaping(node->child);
    } else if (allows_struct && parser_sees(parser, "{")) {
        node->kind = SYNTAX_STRUCT;
        node->child = parse_list(parser, parse_field_value);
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
        struct syntax *element = parser_nested(parser, parse_expression);
        *link = parser_complete(parser, element, ",", ";", parse_expression);
        link = &(*link)->next;
        if (parser_accept(parser, ";"))
            node->kind = SYNTAX_REPEAT;
        else
            parser_accept(parser, ",");
    }
    parser_leave(parser, outer_limit);
    return parser_end(parser, node);
}

static struct syntax *parse_loop_jump(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_LEAVE);
    parser->at++;
    return parser_end(parser, node);
}

// A `return` or a `panic`.
static struct syntax *parse_exit(struct parser *parser, enum syntax_kind kind)
{
    struct syntax *node = parser_begin(parser, kind);
    uint32_t keyword = parser->at++;
    if (parser_kind(parser) != SWAY_END && !parser_sees(parser, ";") && !parser_sees(parser, ","))
        node->child = parser_nested(parser, parse_expression);
    if (kind == SYNTAX_RETURN)
        parser->function->returns_early = true;
    else
        note_logged(parser, keyword);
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
    if (parser_sees(parser, "("))
        return parse_tuple(parser, SYNTAX_TUPLE, parse_element);
    if (parser_sees(parser, "["))
        return parse_array(parser);
    if (parser_sees(parser, "return") || parser_sees(parser, "panic"))
        return parse_exit(parser, parser_sees(parser, "return") ? SYNTAX_RETURN : SYNTAX_LEAVE);
    if (parser_sees(parser, "break") || parser_sees(parser, "continue"))
        return parse_loop_jump(parser);
    struct syntax *node = parse_block_like(parser);
    if (node)
        return node;
    if (kind == SWAY_WORD || parser_sees(parser, "::") || parser_sees(parser, "<"))
        return parse_named(parser, allows_struct);
    return parser_give_up(parser);
}

// The `{ coins: 1 }` of a contract call. In a condition, a brace is more likely to open the block.
static bool sees_call_parameters(const struct parser *parser, bool allows_struct)
{
    if (!parser_sees(parser, "{"))
        return false;
    uint32_t length = parser->tokens->at[parser->at].partner + 1 - parser->at;
    return parser_sees_ahead(parser, length, "(") &&
           (allows_struct || parser_sees_ahead(parser, 2, ":"));
}

static struct syntax *parse_member(struct parser *parser, struct syntax *receiver,
                                   bool allows_struct)
{
    struct syntax *node = parser_wrap(parser, SYNTAX_FIELD, receiver);
    uint32_t first_token = parser->at;
    node->name = parser_take(parser);
    if (parser_accept(parser, "::"))
        node->generics = parse_generics(parser);
    if (sees_call_parameters(parser, allows_struct))
        parse_list(parser, parse_field_value);
    if (parser_sees(parser, "(")) {
        node->kind = SYNTAX_METHOD;
        parser->function->node_at[first_token - parser->function->first_token] = node;
        receiver->next = parse_list(parser, parse_element);
        note_named_call(parser, node, first_token);
    }
    return parser_end(parser, node);
}

static struct syntax *parse_postfix(struct parser *parser, struct syntax *node, bool allows_struct)
{
    for (;;) {
        if (parser_accept(parser, ".")) {
            node = parse_member(parser, node, allows_struct);
        } else if (parser_sees(parser, "[")) {
            node = parser_wrap(parser, SYNTAX_INDEX, node);
            node->child->next = parse_list(parser, parse_element);
            parser_end(parser, node);
        } else {
            return node;
        }
    }
}

static struct syntax *parse_unary(struct parser *parser, bool allows_struct)
{
    bool is_prefix = parser_sees(parser, "!") || parser_sees(parser, "*") ||
                     parser_sees(parser, "&") || parser_sees(parser, "&&");
    if (!is_prefix || parser->depth >= SYNTAX_DEPTH_LIMIT)
        return parse_postfix(parser, parse_primary(parser, allows_struct), allows_struct);
    struct syntax *node = parser_begin(parser, SYNTAX_UNARY);
    uint32_t first = parser->at;
    node->name = parser_take(parser);
    parser_note_name(parser, node, first);
    bool lends_mutably = parser_accept(parser, "mut");
    if (lends_mutably)
        node->name = syntax_is(node, "&&") ? "&&mut" : "&mut";
    parser->depth++;
    node->child = parse_unary(parser, allows_struct);
    parser->depth--;
    if (lends_mutably)
        mark_escaping(node->child);
    note_operator(parser, node, first, syntax_is(node, "!") ? "not" : NULL);
    return parser_end(parser, node);
}

// Applies to `left` the operators that follow it, down to a precedence of `least`.
static struct syntax *parse_binary(struct parser *parser, struct syntax *left, unsigned least,
                                   bool allows_struct)
{
    const struct binary_operator *found;
    uint32_t token_count;
    while ((found = peek_operator(parser, &token_count)) && found->precedence >= least) {
        bool assigns = found->precedence == ASSIGNMENT_PRECEDENCE;
        struct syntax *node = parser_wrap(parser, assigns ? SYNTAX_ASSIGN : SYNTAX_BINARY, left);
        uint32_t first = parser->at;
        node->name = found->text;
        parser->at += token_count;
        parser_note_name(parser, node, first);
        left->next = parse_binary(parser, parse_unary(parser, allows_struct), found->precedence + 1,
                                  allows_struct);
        note_operator(parser, node, first, found->method);
        left = parser_end(parser, node);
    }
    return left;
}

struct syntax *parse_expression(struct parser *parser)
{
    return parse_binary(parser, parse_unary(parser, true), 0, true);
}

struct syntax *parse_expression_from(struct parser *parser, struct syntax *primary)
{
    return parse_binary(parser, parse_postfix(parser, primary, true), 0, true);
}

struct syntax *parse_element(struct parser *parser)
{
    return parser_complete(parser, parse_expression(parser), ",", ",", parse_expression);
}

static struct syntax *parse_without_structs(struct parser *parser)
{
    return parse_binary(parser, parse_unary(parser, false), 0, false);
}

struct syntax *parse_condition(struct parser *parser)
{
    return parser_complete(parser, parse_without_structs(parser), "{", "{", parse_without_structs);
}
