// Calls as Sway writes them: by name, and as the operators that stand for methods.
#include <string.h>

#include "host/forc/source/body.h"

enum { PREFIX_PRECEDENCE = 11 };

struct sway_operator {
    const char *spelling;
    const char *method; // NULL if it calls none
    unsigned precedence;
};

static const struct sway_operator operators[] = {
    {"*", "multiply", 10},   {"/", "divide", 10},     {"%", "modulo", 10},
    {"+", "add", 9},         {"-", "subtract", 9},    {"<<", "lsh", 8},
    {">>", "rsh", 8},        {"&", "binary_and", 7},  {"^", "binary_xor", 6},
    {"|", "binary_or", 5},   {"==", "eq", 4},         {"!=", "neq", 4},
    {"<=", "le", 4},         {">=", "ge", 4},         {"<", "lt", 4},
    {">", "gt", 4},          {"&&", NULL, 3},         {"||", NULL, 2},
    {"+=", "add", 1},        {"-=", "subtract", 1},   {"*=", "multiply", 1},
    {"/=", "divide", 1},     {"%=", "modulo", 1},     {"<<=", "lsh", 1},
    {">>=", "rsh", 1},       {"&=", "binary_and", 1}, {"|=", "binary_or", 1},
    {"^=", "binary_xor", 1}, {",", NULL, 0},          {";", NULL, 0},
    {"=>", NULL, 0},
};

static bool is_keyword(const struct sway_tokens *tokens, uint32_t index)
{
    static const char *const keywords[] = {"if",  "else", "while", "for", "in",  "match", "return",
                                           "let", "mut",  "ref",   "asm", "abi", "panic"};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (sway_token_is(tokens, index, keywords[i]))
            return true;
    return false;
}

bool body_follows_operand(const struct sway_tokens *tokens, uint32_t index)
{
    enum sway_token_kind kind = tokens->at[index - 1].kind;
    return kind == SWAY_WORD ? !is_keyword(tokens, index - 1)
                             : kind != SWAY_OPEN && kind != SWAY_PUNCTUATION;
}

bool body_is_call_parameters(const struct sway_tokens *tokens, uint32_t index)
{
    if (!sway_token_is(tokens, index, "{"))
        return false;
    uint32_t close = tokens->at[index].partner;
    return sway_token_is(tokens, index + 2, ":") && sway_token_is(tokens, close + 1, "(");
}

// The binary operator or separator at `index`, or NULL. A shift is two tokens.
static const struct sway_operator *operator_at(const struct sway_tokens *tokens, uint32_t index)
{
    const struct sway_token *token = &tokens->at[index];
    if (token->kind != SWAY_PUNCTUATION || !body_follows_operand(tokens, index))
        return NULL;
    const char *text = tokens->text + token->start;
    size_t length = token->end - token->start;
    if ((*text == '<' || *text == '>') && token[1].kind == SWAY_PUNCTUATION &&
        token[1].start == token->start + 1 && text[1] == *text)
        length = token[1].end - token->start;
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        const char *spelling = operators[i].spelling;
        if (*spelling == *text && strlen(spelling) == length && !memcmp(spelling, text, length))
            return &operators[i];
    }
    return NULL;
}

static const struct sway_operator *any_operator_at(const struct sway_tokens *tokens, uint32_t index)
{
    static const struct sway_operator negation = {"!", "not", PREFIX_PRECEDENCE};
    return sway_token_is(tokens, index, "!") ? &negation : operator_at(tokens, index);
}

// The byte after the right operand of the operator at `index`.
static uint32_t operand_end(const struct sway_tokens *tokens, uint32_t index, unsigned precedence)
{
    enum { LONGEST = 256 };
    uint32_t end = tokens->at[index].end;
    for (uint32_t seen = 0; seen < LONGEST && ++index < tokens->count; seen++) {
        const struct sway_operator *next = operator_at(tokens, index);
        if (tokens->at[index].kind == SWAY_CLOSE || (next && next->precedence <= precedence) ||
            (sway_token_is(tokens, index, "{") && !sway_token_is(tokens, index + 2, ":")))
            break;
        index = tokens->at[index].partner;
        end = tokens->at[index].end;
    }
    return end;
}

const char *body_intern_name(GStringChunk *names, const struct sway_tokens *tokens, uint32_t index)
{
    // Generated code calls the methods of a contract by names of its own.
    static const char *const prefixes[] = {"r#", "__contract_entry_"};
    const struct sway_token *token = &tokens->at[index];
    g_autofree char *written = g_strndup(tokens->text + token->start, token->end - token->start);
    const char *name = written;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        name += g_str_has_prefix(name, prefixes[i]) ? strlen(prefixes[i]) : 0;
    return g_string_chunk_insert_const(names, name);
}

void body_note_implied_call(struct body_reader *reader, const char *callee, uint32_t first,
                            uint32_t end)
{
    if (first >= end)
        return;
    const struct sway_token *tokens = reader->tokens->at;
    struct sway_call call = {
        .callee = g_string_chunk_insert_const(reader->names, callee),
        .name_start = tokens[first].start,
        .name_end = tokens[end - 1].end,
        .end = tokens[end - 1].end,
        .form = SWAY_CALL_IMPLIED,
    };
    g_array_append_val(reader->calls, call);
}

static void note_operator(struct body_reader *reader, uint32_t index)
{
    const struct sway_tokens *tokens = reader->tokens;
    const struct sway_operator *found = any_operator_at(tokens, index);
    if (!found || !found->method)
        return;
    struct sway_call call = {
        .callee = g_string_chunk_insert_const(reader->names, found->method),
        .name_start = tokens->at[index].start,
        .name_end = tokens->at[index].start + (uint32_t)strlen(found->spelling),
        .end = operand_end(tokens, index, found->precedence),
        .form = SWAY_CALL_OPERATOR,
    };
    g_array_append_val(reader->calls, call);
}

// The parenthesis that opens the arguments of the name at `index`, or SWAY_NO_TOKEN.
static uint32_t arguments_of(const struct sway_tokens *tokens, uint32_t index)
{
    uint32_t open = index + 1;
    if (sway_token_is(tokens, open, "::") && sway_token_is(tokens, open + 1, "<"))
        open = sway_skip_generics(tokens, open + 1);
    if (body_is_call_parameters(tokens, open))
        open = tokens->at[open].partner + 1;
    return sway_token_is(tokens, open, "(") ? open : SWAY_NO_TOKEN;
}

static void note_name(struct body_reader *reader, uint32_t index)
{
    const struct sway_tokens *tokens = reader->tokens;
    if (sway_token_is(tokens, index, "panic") || sway_token_is(tokens, index, "__log")) {
        uint32_t end = sway_token_at(tokens, operand_end(tokens, index, 0));
        body_note_implied_call(reader, "encode_allow_alias", index, end);
        return;
    }
    uint32_t open = arguments_of(tokens, index);
    const struct sway_token *name = &tokens->at[index];
    // A capital marks a variant of an enum.
    if (open == SWAY_NO_TOKEN || is_keyword(tokens, index) ||
        g_ascii_isupper(tokens->text[name->start]))
        return;
    struct sway_call call = {
        .callee = body_intern_name(reader->names, tokens, index),
        .name_start = name->start,
        .name_end = name->end,
        .end = tokens->at[tokens->at[open].partner].end,
        .form = sway_token_is(tokens, index - 1, ".") ? SWAY_CALL_METHOD : SWAY_CALL_FUNCTION,
    };
    bool is_intrinsic = g_str_has_prefix(call.callee, "__");
    if (!is_intrinsic)
        g_array_append_val(reader->calls, call);
}

void body_note_call(struct body_reader *reader, uint32_t index)
{
    enum sway_token_kind kind = reader->tokens->at[index].kind;
    if (kind == SWAY_WORD)
        note_name(reader, index);
    else if (kind == SWAY_PUNCTUATION)
        note_operator(reader, index);
}

const char *sway_callee_name(GStringChunk *names, const struct sway_tokens *tokens, uint32_t start,
                             uint32_t end)
{
    uint32_t first = sway_token_at(tokens, start), last = sway_token_at(tokens, end - 1);
    if (start >= end || first == 0 || last >= tokens->count)
        return NULL;
    if (tokens->at[last].kind == SWAY_WORD && arguments_of(tokens, last) != SWAY_NO_TOKEN)
        return body_intern_name(names, tokens, last);
    const struct sway_operator *found = any_operator_at(tokens, first);
    bool is_operator = found && found->method && strlen(found->spelling) == end - start;
    return is_operator ? g_string_chunk_insert_const(names, found->method) : NULL;
}
