// Signatures, blocks, patterns and control flow: all that declares variables and bounds their
// scopes.
#include "host/forc/syntax/parser.h"

static struct syntax_variable *declare(struct parser *parser)
{
    struct syntax_variable *variable = ARENA_NEW(parser->arena, struct syntax_variable, 1);
    variable->is_reference = parser_accept(parser, "ref");
    variable->is_mutable = parser_accept(parser, "mut");
    variable->name_start = parser_offset(parser);
    variable->name = parser_take(parser);
    variable->index = parser->function->variables->len;
    g_ptr_array_add(parser->function->variables, variable);
    return variable;
}

// Brings the variables [first, end) into scope, from byte `scope_start` on.
static void open_scope(struct parser *parser, uint32_t first, uint32_t end, uint32_t scope_start)
{
    for (uint32_t i = first; i < end; i++) {
        struct syntax_variable *variable = syntax_variable(parser->function, i);
        variable->scope_start = scope_start;
        variable->shadowed = g_hash_table_lookup(parser->in_scope, variable->name);
        g_hash_table_insert(parser->in_scope, (void *)variable->name, variable);
        g_ptr_array_add(parser->open, variable);
    }
}

// Ends the scopes that were opened since `parser->open` had `depth` entries.
static void close_scopes(struct parser *parser, uint32_t depth, uint32_t scope_end)
{
    while (parser->open->len > depth) {
        struct syntax_variable *variable =
            g_ptr_array_steal_index(parser->open, parser->open->len - 1);
        variable->scope_end = scope_end;
        g_hash_table_insert(parser->in_scope, (void *)variable->name, variable->shadowed);
    }
}

static void set_declaration(struct parser *parser, uint32_t first, uint32_t end,
                            const struct syntax *node)
{
    for (uint32_t i = first; i < end; i++) {
        syntax_variable(parser->function, i)->declaration_start = node->start;
        syntax_variable(parser->function, i)->declaration_end = node->end;
    }
}

static struct syntax *parse_pattern(struct parser *parser);

static struct syntax *parse_field_pattern(struct parser *parser)
{
    const char *label = NULL;
    if (sway_token_is(parser->tokens, parser->at + 1, ":")) {
        label = parser_take(parser);
        parser_accept(parser, ":");
    }
    struct syntax *node = parse_pattern(parser);
    node->label = label ? label : node->variable ? node->variable->name : "";
    return node;
}

// Constants and variants are told from new variables by their capital letter.
static bool sees_binder(const struct parser *parser)
{
    const struct sway_tokens *tokens = parser->tokens;
    return parser_kind(parser) == SWAY_WORD && !parser_sees(parser, "_") &&
           !parser_sees(parser, "true") && !parser_sees(parser, "false") &&
           !g_ascii_isupper(tokens->text[parser_offset(parser)]) &&
           !sway_token_is(tokens, parser->at + 1, "::");
}

static struct syntax *parse_single_pattern(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_OTHER);
    if (sees_binder(parser)) {
        node->kind = SYNTAX_BINDER;
        node->variable = declare(parser);
    } else if (parser_sees(parser, "(")) {
        uint32_t count;
        node->kind = SYNTAX_TUPLE_PATTERN;
        node->child = parse_list(parser, parse_pattern, &count);
        if (count == 1 && !sway_token_is(parser->tokens, parser->at - 2, ","))
            return node->child;
    } else if (parser_kind(parser) == SWAY_OPEN) {
        return parser_give_up(parser);
    } else {
        parse_path(parser, node);
        if (parser_sees(parser, "(")) {
            node->kind = SYNTAX_VARIANT_PATTERN;
            node->child = parse_list(parser, parse_pattern, NULL);
        } else if (parser_sees(parser, "{")) {
            node->kind = SYNTAX_STRUCT_PATTERN;
            node->child = parse_list(parser, parse_field_pattern, NULL);
        }
    }
    return parser_end(parser, node);
}

// Alternatives declare the same names, so those of the first stand for all.
static struct syntax *parse_pattern(struct parser *parser)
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

static struct syntax *parse_let(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_LET), *pattern;
    uint32_t first = parser->function->variables->len;
    parser->at++;
    // A lone name is declared whatever its case, as that of a `const` is.
    if (parser_kind(parser) == SWAY_WORD && !parser_sees(parser, "_") &&
        (sway_token_is(parser->tokens, parser->at + 1, "=") ||
         sway_token_is(parser->tokens, parser->at + 1, ":"))) {
        pattern = parser_begin(parser, SYNTAX_BINDER);
        pattern->variable = declare(parser);
        parser_end(parser, pattern);
    } else {
        pattern = parse_pattern(parser);
    }
    uint32_t end = parser->function->variables->len;
    if (parser_accept(parser, ":"))
        node->type = parse_type(parser);
    if (!parser_accept(parser, "="))
        parser_accept(parser, ">=");
    node->child = parser_nested(parser, parse_expression);
    node->child->next = pattern;
    parser_accept(parser, ";");
    parser_end(parser, node);
    set_declaration(parser, first, end, node);
    open_scope(parser, first, end, node->end);
    return node;
}

// Attributes and items declare no variables.
static bool skip_item(struct parser *parser)
{
    static const char *const keywords[] = {"#",    "use", "struct", "enum",
                                           "impl", "fn",  "trait",  "type"};
    size_t i = 0;
    while (i < G_N_ELEMENTS(keywords) && !parser_sees(parser, keywords[i]))
        i++;
    if (i == G_N_ELEMENTS(keywords))
        return false;
    const char *last = parser_sees(parser, "#") ? "[" : "{";
    for (bool is_over = false; !is_over && parser->at < parser->limit;) {
        is_over = parser_sees(parser, last) || parser_sees(parser, ";");
        parser->at =
            MIN(MAX(parser->tokens->at[parser->at].partner, parser->at) + 1, parser->limit);
    }
    return true;
}

static struct syntax *parse_statement(struct parser *parser)
{
    if (parser_sees(parser, "let") || parser_sees(parser, "const"))
        return parse_let(parser);
    // A statement that opens with a block ends with it: `if a {} *r = 1` is no product.
    struct syntax *node = parse_block_like(parser);
    return node ? node : parse_expression(parser);
}

static struct syntax *parse_block(struct parser *parser)
{
    if (!parser_sees(parser, "{"))
        return parser_give_up(parser);
    struct syntax *node = parser_begin(parser, SYNTAX_BLOCK), **link = &node->child;
    uint32_t depth = parser->open->len, outer_limit = parser_enter(parser);
    while (parser->at < parser->limit) {
        node->has_value = false;
        if (parser_accept(parser, ";") || skip_item(parser))
            continue;
        *link = parser_nested(parser, parse_statement);
        node->has_value = (*link)->kind != SYNTAX_LET;
        link = &(*link)->next;
    }
    parser_leave(parser, outer_limit);
    parser_end(parser, node);
    close_scopes(parser, depth, node->end);
    return node;
}

// The body in which the pattern's variables, which start at `first`, are in scope.
static struct syntax *parse_scoped(struct parser *parser, uint32_t first, uint32_t end,
                                   struct syntax *(*parse)(struct parser *))
{
    uint32_t depth = parser->open->len;
    open_scope(parser, first, end, parser_offset(parser));
    struct syntax *body = parser_nested(parser, parse);
    close_scopes(parser, depth, body->end);
    return body;
}

static struct syntax *parse_else(struct parser *parser);

static struct syntax *parse_if_let(struct parser *parser, struct syntax *node)
{
    uint32_t first = parser->function->variables->len;
    struct syntax *arm = parser_begin(parser, SYNTAX_ARM);
    arm->child = parse_pattern(parser);
    uint32_t end = parser->function->variables->len;
    parser_accept(parser, "=");
    node->kind = SYNTAX_MATCH;
    node->child = parser_nested(parser, parse_condition);
    node->child->next = arm;
    arm->child->next = parse_scoped(parser, first, end, parse_block);
    parser_end(parser, arm);
    if (parser_accept(parser, "else")) {
        arm->next = parser_begin(parser, SYNTAX_ARM);
        arm->next->child = parser_begin(parser, SYNTAX_OTHER);
        arm->next->child->next = parser_nested(parser, parse_else);
        parser_end(parser, arm->next);
    }
    parser_end(parser, node);
    set_declaration(parser, first, end, node);
    return node;
}

static struct syntax *parse_if(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_IF);
    parser->at++;
    if (parser_accept(parser, "let"))
        return parse_if_let(parser, node);
    node->child = parser_nested(parser, parse_condition);
    node->child->next = parser_nested(parser, parse_block);
    if (parser_accept(parser, "else"))
        node->child->next->next = parser_nested(parser, parse_else);
    return parser_end(parser, node);
}

static struct syntax *parse_else(struct parser *parser)
{
    return parser_sees(parser, "if") ? parse_if(parser) : parse_block(parser);
}

static struct syntax *parse_match(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_MATCH);
    parser->at++;
    node->child = parser_nested(parser, parse_condition);
    if (!parser_sees(parser, "{"))
        return parser_end(parser, node);
    uint32_t outer_limit = parser_enter(parser);
    for (struct syntax **link = &node->child->next; parser->at < parser->limit;) {
        uint32_t first = parser->function->variables->len;
        struct syntax *arm = *link = parser_begin(parser, SYNTAX_ARM);
        arm->child = parse_pattern(parser);
        uint32_t end = parser->function->variables->len;
        parser->function->is_partial |= !parser_accept(parser, "=>");
        arm->child->next = parse_scoped(parser, first, end,
                                        parser_sees(parser, "{") ? parse_block : parse_expression);
        parser_accept(parser, ",");
        set_declaration(parser, first, end, parser_end(parser, arm));
        link = &arm->next;
    }
    parser_leave(parser, outer_limit);
    return parser_end(parser, node);
}

static struct syntax *parse_loop(struct parser *parser, enum syntax_kind kind)
{
    struct syntax *node = parser_begin(parser, kind), *outer = parser->loop, *pattern = NULL;
    uint32_t first = parser->function->variables->len;
    parser->at++;
    if (kind == SYNTAX_FOR) {
        pattern = parse_pattern(parser);
        parser_accept(parser, "in");
    }
    uint32_t end = parser->function->variables->len;
    node->child = parser_nested(parser, parse_condition);
    node->child->next = pattern;
    parser->loop = node;
    (pattern ? pattern : node->child)->next = parse_scoped(parser, first, end, parse_block);
    parser->loop = outer;
    parser_end(parser, node);
    set_declaration(parser, first, end, node);
    return node;
}

struct syntax *parse_block_like(struct parser *parser)
{
    if (parser_sees(parser, "{"))
        return parser_nested(parser, parse_block);
    if (parser_sees(parser, "if"))
        return parse_if(parser);
    if (parser_sees(parser, "match"))
        return parse_match(parser);
    if (parser_sees(parser, "while"))
        return parse_loop(parser, SYNTAX_WHILE);
    return parser_sees(parser, "for") ? parse_loop(parser, SYNTAX_FOR) : NULL;
}

static struct syntax *parse_parameter(struct parser *parser)
{
    struct syntax *node = parser_begin(parser, SYNTAX_BINDER);
    node->variable = declare(parser);
    if (parser_accept(parser, ":"))
        node->variable->type = parse_type(parser);
    return parser_end(parser, node);
}

struct syntax_function *syntax_read_signature(struct arena *arena, const struct sway_tokens *tokens,
                                              uint32_t parameters)
{
    struct syntax_function *function = ARENA_NEW(arena, struct syntax_function, 1);
    function->variables = arena_pointer_array(arena);
    struct parser parser = {arena, tokens, parameters, tokens->count, .function = function};
    parse_list(&parser, parse_parameter, &function->parameter_count);
    function->parameter_count = function->variables->len;
    if (parser_accept(&parser, "->"))
        function->result = parse_type(&parser);
    while (parser.at < tokens->count && !parser_sees(&parser, "{") && !parser_sees(&parser, ";"))
        parser.at++;
    function->first_token = parser.at;
    function->end_token = MIN(tokens->at[parser.at].partner + 1, tokens->count);
    return function;
}

// Reads what lies in the function's tokens, with its parameters in scope.
static struct syntax *read_within(struct arena *arena, const struct sway_tokens *tokens,
                                  struct syntax_function *function,
                                  struct syntax *(*parse)(struct parser *))
{
    g_autoptr(GHashTable) in_scope = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    struct parser parser = {arena,
                            tokens,
                            function->first_token,
                            function->end_token,
                            .function = function,
                            .in_scope = in_scope,
                            .open = open};
    function->node_at =
        ARENA_NEW(arena, struct syntax *, function->end_token - function->first_token + 1);
    open_scope(&parser, 0, function->parameter_count, 0);
    struct syntax *node = parse(&parser);
    close_scopes(&parser, 0, UINT32_MAX);
    function->is_partial |= parser.at != parser.limit;
    return node;
}

struct syntax *syntax_read_value(struct arena *arena, const struct sway_tokens *tokens,
                                 uint32_t token)
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    struct syntax_function holder = {
        .variables = variables, .first_token = token, .end_token = token};
    while (holder.end_token < tokens->count && !sway_token_is(tokens, holder.end_token, ";"))
        holder.end_token++;
    struct syntax *value = read_within(arena, tokens, &holder, parse_expression);
    if (holder.is_partial)
        value->kind = SYNTAX_OTHER;
    return value;
}

void syntax_read_body(struct arena *arena, const struct sway_tokens *tokens,
                      struct syntax_function *function)
{
    if (function->body)
        return;
    function->body = read_within(arena, tokens, function, parse_block);
    // An early `return` reaches the closing brace too, with some of the locals never set.
    for (uint32_t i = 0; i < function->variables->len; i++) {
        struct syntax_variable *variable = syntax_variable(function, i);
        if (variable->scope_end == function->body->end && function->returns_early)
            variable->scope_end--;
    }
}
