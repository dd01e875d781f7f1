// Blocks, statements and control flow.
#include "host/forc/syntax/notes.h"

static struct syntax *parse_let(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_LET);
    struct declared variables;
    parser->at++;
    struct syntax *pattern = parse_declared_pattern(parser, &variables);
    if (parser_accept(parser, ":"))
        node->type = parse_type(parser);
    if (!parse_equals(parser)) {
        node->type = NULL;
        parser_skip_to(parser, "=", ";");
        parse_equals(parser);
    }
    struct syntax *value = parser_sees(parser, ";") ? parser_begin(parser, SYNTAX_OTHER)
                                                    : parser_nested(parser, parse_expression);
    node->child = parser_complete(parser, value, ";", ";", parse_expression);
    node->child->next = pattern;
    parser_accept(parser, ";");
    scope_set_declaration(parser, variables, parser_end(parser, node));
    scope_open(parser, variables, node->end);
    return node;
}

static struct syntax *parse_statement(struct parser *parser)
{
    if (parser_sees(parser, "let") || parser_sees(parser, "const"))
        return parse_let(parser);
    // What ends in a block is over, unless a method is called on it: `if a {} *r = 1` is no
    // product.
    struct syntax *node = parse_block_like(parser);
    if (node && !parser_sees(parser, "."))
        return node;
    node = node ? parse_expression_from(parser, node) : parse_expression(parser);
    return parser_complete(parser, node, ";", ";", parse_expression);
}

struct syntax *parse_block(struct parser *parser)
{
    if (!parser_sees(parser, "{"))
        return parser_give_up(parser);
    struct syntax *node = parser_begin(parser, SYNTAX_BLOCK), **link = &node->child;
    uint32_t depth = parser->open->len, outer_limit = parser_enter(parser);
    while (parser->at < parser->limit) {
        node->has_value = false;
        if (parser_accept(parser, ";") || parse_inner_item(parser))
            continue;
        note_statement_start(parser);
        *link = parser_nested(parser, parse_statement);
        node->has_value = (*link)->kind != SYNTAX_LET && !parser_accept(parser, ";");
        note_statement_end(parser, *link);
        link = &(*link)->next;
    }
    parser_leave(parser, outer_limit);
    scope_close(parser, depth, parser_end(parser, node)->end);
    return node;
}

// What runs when the test of `branch` holds, with the variables of its pattern in scope.
static struct syntax *parse_guarded(struct parser *parser, uint32_t branch,
                                    struct declared variables, parse_function *parse)
{
    uint32_t depth = parser->open->len;
    note_outcome(parser, branch, true);
    scope_open(parser, variables, parser_offset(parser));
    struct syntax *body = parser_nested(parser, parse);
    scope_close(parser, depth, body->end);
    return body;
}

// One `if` of a chain, up to its `else`. An `if let` is a match of one or two arms.
struct clause {
    struct syntax *node;
    struct declared variables;
    uint32_t branch;
    struct clause *previous;
};

static struct clause *parse_clause(struct parser *parser, struct clause *previous)
{
    struct clause *clause = ARENA_NEW(parser->arena, struct clause, 1);
    struct syntax *node = clause->node = parser_begin(parser, SYNTAX_IF), *arm = NULL;
    uint32_t first = ++parser->at;
    clause->previous = previous;
    if (parser_accept(parser, "let")) {
        node->kind = SYNTAX_MATCH;
        arm = parser_begin(parser, SYNTAX_ARM);
        arm->child = parse_pattern(parser, &clause->variables);
        parser_skip_to(parser, "=", "{");
        parser_accept(parser, "=");
    }
    node->child = parser_nested(parser, parse_condition);
    clause->branch = note_condition(parser, first);
    node->child->next = parse_guarded(parser, clause->branch, clause->variables, parse_block);
    if (arm) {
        arm->child->next = node->child->next;
        node->child->next = parser_end(parser, arm);
    }
    return clause;
}

// `otherwise` is what follows the clause's `else`, or NULL.
static struct syntax *end_clause(struct parser *parser, const struct clause *clause,
                                 struct syntax *otherwise)
{
    if (otherwise && clause->node->kind == SYNTAX_MATCH) {
        struct syntax *anything = parser_begin(parser, SYNTAX_OTHER);
        anything->start = otherwise->start;
        anything->next = otherwise;
        otherwise = parser_end(parser, parser_wrap(parser, SYNTAX_ARM, anything));
    }
    clause->node->child->next->next = otherwise;
    scope_set_declaration(parser, clause->variables, parser_end(parser, clause->node));
    return clause->node;
}

// A chain of `else if` takes no recursion, so that one of any length has all its statements.
static struct syntax *parse_if(struct parser *parser)
{
    struct clause *clause = parse_clause(parser, NULL);
    struct syntax *rest = NULL;
    while (!rest && parser_accept(parser, "else")) {
        if (parser_sees(parser, "if")) {
            note_statement_start(parser);
            clause = parse_clause(parser, clause);
            note_statement_end(parser, NULL);
        } else {
            note_outcome(parser, clause->branch, false);
            rest = parser_nested(parser, parse_block);
        }
    }
    for (; clause; clause = clause->previous)
        rest = end_clause(parser, clause, rest);
    return rest;
}

static struct syntax *parse_arm_value(struct parser *parser)
{
    if (parser_sees(parser, "{") || parser_kind(parser) == SWAY_END)
        return parse_block(parser);
    note_statement_start(parser);
    struct syntax *value = parse_element(parser);
    note_statement_end(parser, value);
    return value;
}

// `*branch` is that of the arm before, if there is one, and becomes this arm's.
static struct syntax *parse_arm(struct parser *parser, bool is_first, uint32_t *branch)
{
    struct syntax *arm = parser_begin(parser, SYNTAX_ARM);
    struct declared variables;
    uint32_t first = parser->at, previous = *branch;
    arm->child = parse_pattern(parser, &variables);
    parser_skip_to(parser, "=>", "=>");
    bool may_need_no_test = parser->at == first + 1; // as `_` or a name
    *branch = note_arm_pattern(parser, first);
    parser_accept(parser, "=>");
    if (!is_first && may_need_no_test)
        note_outcome(parser, previous, false);
    arm->child->next = parse_guarded(parser, *branch, variables, parse_arm_value);
    parser_accept(parser, ",");
    scope_set_declaration(parser, variables, parser_end(parser, arm));
    return arm;
}

static struct syntax *parse_match(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_MATCH);
    parser->at++;
    node->child = parser_nested(parser, parse_condition);
    if (!parser_sees(parser, "{"))
        return parser_end(parser, node);
    uint32_t outer_limit = parser_enter(parser), branch = 0;
    for (struct syntax *last = node->child; parser->at < parser->limit; last = last->next)
        last->next = parse_arm(parser, last == node->child, &branch);
    parser_leave(parser, outer_limit);
    return parser_end(parser, node);
}

static struct syntax *parse_loop(struct parser *parser, enum syntax_kind kind)
{
    struct syntax *node = parser_begin(parser, kind), *pattern = NULL;
    struct declared variables = {0};
    note_loop(parser);
    parser->at++;
    if (kind == SYNTAX_FOR) {
        pattern = parse_pattern(parser, &variables);
        parser_skip_to(parser, "in", ";");
        parser_accept(parser, "in");
    }
    uint32_t first = parser->at;
    node->child = parser_nested(parser, parse_condition);
    node->child->next = pattern;
    if (kind == SYNTAX_FOR)
        note_iterator(parser, first);
    (pattern ? pattern : node->child)->next =
        parse_guarded(parser, note_condition(parser, first), variables, parse_block);
    scope_set_declaration(parser, variables, parser_end(parser, node));
    return node;
}

// Each line is a statement. The last may be `register: Type`.
static struct syntax *parse_asm(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_ASM);
    parser->at++;
    node->child = parse_registers(parser);
    if (!parser_sees(parser, "{"))
        return parser_end(parser, node);
    uint32_t outer_limit = parser_enter(parser);
    while (parser->at < parser->limit) {
        note_statement_start(parser);
        while (parser->at < parser->limit && !parser_accept(parser, ";")) {
            if (parser_accept(parser, ":"))
                node->type = parse_type(parser);
            else
                parser_skip(parser);
        }
        note_statement_end(parser, NULL);
    }
    parser_leave(parser, outer_limit);
    return parser_end(parser, node);
}

struct syntax *parse_block_like(struct parser *parser)
{
    if (parser_sees(parser, "{"))
        return parser_nested(parser, parse_block);
    if (parser_sees(parser, "if"))
        return parse_if(parser);
    if (parser_sees(parser, "match"))
        return parse_match(parser);
    if (parser_sees(parser, "asm") && parser_sees_ahead(parser, 1, "("))
        return parse_asm(parser);
    if (parser_sees(parser, "while"))
        return parse_loop(parser, SYNTAX_WHILE);
    return parser_sees(parser, "for") ? parse_loop(parser, SYNTAX_FOR) : NULL;
}
