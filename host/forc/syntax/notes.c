#include "host/forc/syntax/notes.h"

const char *notes_function_name(const struct notes *notes, const char *written)
{
    size_t skipped =
        g_str_has_prefix(written, SYNTAX_ENTRY_PREFIX) ? strlen(SYNTAX_ENTRY_PREFIX) : 0;
    return g_string_chunk_insert_const(notes->names, written + skipped);
}

void note_statement_start(struct parser *parser)
{
    struct notes *notes = parser->notes;
    if (!notes)
        return;
    uint32_t number = notes->statements->len + 1;
    struct sway_statement statement = {
        .start = parser_offset(parser),
        .parent_distance = notes->open ? number - notes->open : 0,
    };
    g_array_append_val(notes->statements, statement);
    notes->open = number;
}

void note_statement_end(struct parser *parser, const struct syntax *node)
{
    struct notes *notes = parser->notes;
    if (!notes)
        return;
    struct sway_statement *statement =
        &g_array_index(notes->statements, struct sway_statement, notes->open - 1);
    statement->end = MAX(statement->start, parser_last_end(parser));
    notes->open = statement->parent_distance ? notes->open - statement->parent_distance : 0;
    if (node && node->kind == SYNTAX_ASSIGN && syntax_is(node, "=")) {
        const struct syntax_variable *variable = syntax_place_variable(node->child);
        statement->assigned = variable ? variable->name : NULL;
    }
}

void note_loop(struct parser *parser)
{
    struct notes *notes = parser->notes;
    if (!notes || !notes->open)
        return;
    struct sway_statement *statement =
        &g_array_index(notes->statements, struct sway_statement, notes->open - 1);
    statement->is_loop |= statement->start == parser_offset(parser);
}

static const char *add_call(struct parser *parser, enum sway_call_form form, const char *callee,
                            uint32_t name_start, uint32_t name_end)
{
    struct sway_call call = {notes_function_name(parser->notes, callee), name_start, name_end,
                             parser_last_end(parser), form};
    g_array_append_val(parser->notes->calls, call);
    return call.callee;
}

static void add_implied_call(struct parser *parser, const char *callee, uint32_t first)
{
    if (parser->notes && first < parser->at)
        add_call(parser, SWAY_CALL_IMPLIED, callee, parser->tokens->at[first].start,
                 parser_last_end(parser));
}

void note_named_call(struct parser *parser, struct syntax *call, uint32_t name)
{
    const struct sway_token *token = &parser->tokens->at[name];
    if (syntax_is(call, "__log"))
        note_logged(parser, name);
    else if (parser->notes && token->kind == SWAY_WORD && !syntax_names_no_function(call) &&
             !syntax_is_abi_cast(call))
        call->callee = add_call(parser, SWAY_CALL_NAMED, call->name, token->start, token->end);
}

void note_operator(struct parser *parser, struct syntax *node, uint32_t first, const char *method)
{
    uint32_t start = parser->tokens->at[first].start;
    if (parser->notes && method)
        node->callee = add_call(parser, SWAY_CALL_OPERATOR, method, start,
                                start + (uint32_t)strlen(node->name));
}

void note_logged(struct parser *parser, uint32_t first)
{
    if (parser->notes)
        add_implied_call(parser, parser->notes->log_encoder, first);
}

void note_iterator(struct parser *parser, uint32_t first)
{
    add_implied_call(parser, "next", first);
    add_implied_call(parser, "is_none", first);
    add_implied_call(parser, "unwrap", first);
}

static uint32_t add_branch(struct parser *parser, uint32_t first, bool is_arm)
{
    if (!parser->notes)
        return 0;
    struct sway_branch branch = {
        .start = parser->tokens->at[first].start, .end = parser_last_end(parser), .is_arm = is_arm};
    return g_array_append_val(parser->notes->branches, branch)->len - 1;
}

uint32_t note_condition(struct parser *parser, uint32_t first)
{
    return add_branch(parser, first, false);
}

// Whether a token of a pattern may be a value that is wider than a word. Other comparisons are
// always inlined with their chains, so nothing looks for them in the source.
static bool may_be_wide(const struct sway_tokens *tokens, const struct sway_token *token)
{
    enum { LONGEST_WORD_LITERAL = 26 };
    const char *text = tokens->text + token->start;
    uint32_t length = token->end - token->start;
    bool is_constant = length > 1 && g_ascii_isupper(text[0]) && g_ascii_isupper(text[length - 1]);
    return token->kind == SWAY_STRING || (token->kind == SWAY_WORD && is_constant) ||
           (token->kind == SWAY_NUMBER && length > LONGEST_WORD_LITERAL);
}

uint32_t note_arm_pattern(struct parser *parser, uint32_t first)
{
    uint32_t index = first;
    while (index < parser->at && !may_be_wide(parser->tokens, &parser->tokens->at[index]))
        index++;
    if (index < parser->at)
        add_implied_call(parser, "eq", first);
    return add_branch(parser, first, true);
}

void note_outcome(struct parser *parser, uint32_t branch, bool is_true)
{
    if (parser->notes)
        g_array_index(parser->notes->branches, struct sway_branch, branch).leads_to[is_true] =
            parser->tokens->at[parser->at + parser_sees(parser, "{")].start;
}
