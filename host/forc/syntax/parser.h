// What the parts of the parser share. Every parse function returns a node and stays within `limit`.
#pragma once

#include "host/forc/syntax/items.h"

struct parser {
    struct arena *arena;
    const struct sway_tokens *tokens;
    uint32_t at;
    uint32_t limit; // the closing bracket of the group that is being read
    uint32_t depth;
    struct syntax_function *function; // NULL for a lone type

    // Within a body or a constant's value.
    struct module *module;
    struct item **inner_items; // where the next item that is declared in it goes
    struct notes *notes;
    GHashTable *in_scope; // from a name to its innermost struct syntax_variable
    GPtrArray *open;      // the variables in scope, oldest first
};

typedef struct syntax *parse_function(struct parser *parser);

static inline bool parser_sees_ahead(const struct parser *parser, uint32_t distance,
                                     const char *spelling)
{
    return parser->at + distance < parser->limit &&
           sway_token_is(parser->tokens, parser->at + distance, spelling);
}

static inline bool parser_sees(const struct parser *parser, const char *spelling)
{
    return parser_sees_ahead(parser, 0, spelling);
}

static inline bool parser_accept(struct parser *parser, const char *spelling)
{
    bool is_there = parser_sees(parser, spelling);
    parser->at += is_there;
    return is_there;
}

static inline enum sway_token_kind parser_kind(const struct parser *parser)
{
    return parser->at < parser->limit ? parser->tokens->at[parser->at].kind : SWAY_END;
}

static inline uint32_t parser_offset(const struct parser *parser)
{
    return parser->tokens->at[parser->at].start;
}

// The byte after the last token that was read.
static inline uint32_t parser_last_end(const struct parser *parser)
{
    return parser->at > 0 ? parser->tokens->at[parser->at - 1].end : 0;
}

// parser.c

// The text of the next token, which it consumes.
const char *parser_take(struct parser *parser);
// The same for the `name:` of a field or a register; NULL if there is none.
const char *parser_take_label(struct parser *parser);

// Passes over a token, or a bracketed group.
void parser_skip(struct parser *parser);
// Passes over all before the first of two tokens. In a function, anything there is not understood.
void parser_skip_to(struct parser *parser, const char *one, const char *other);

struct syntax *parser_begin(struct parser *parser, enum syntax_kind kind);
// Begins a node whose first child has been read.
struct syntax *parser_wrap(struct parser *parser, enum syntax_kind kind, struct syntax *first);
struct syntax *parser_end(struct parser *parser, struct syntax *node);
// Skips a token or a bracketed group that makes no sense here.
struct syntax *parser_give_up(struct parser *parser);
// `node` should be followed by one of two tokens. If it is not, all up to there is SYNTAX_OTHER;
// but it is read with `parse`, so that the statements and calls in it are noted.
struct syntax *parser_complete(struct parser *parser, struct syntax *node, const char *one,
                               const char *other, parse_function *parse);
struct syntax *parser_nested(struct parser *parser, parse_function *parse);

// Steps into the bracket at `at`, and returns what parser_leave needs to step out after it.
uint32_t parser_enter(struct parser *parser);
void parser_leave(struct parser *parser, uint32_t outer_limit);

// Reads a bracketed list with commas, and returns the first item.
struct syntax *parse_list(struct parser *parser, parse_function *parse);
// A tuple of that kind, or what lies in mere parentheses.
struct syntax *parse_tuple(struct parser *parser, enum syntax_kind kind, parse_function *parse);

// Notes that the tokens from `first` up to `at` are the name of this call, or this local.
void parser_note_name(struct parser *parser, struct syntax *node, uint32_t first);

// scope.c

// Variables of the function, by index.
struct declared {
    uint32_t first, end;
};

// Reads `ref mut name` as a new variable, which is not yet in scope.
struct syntax *parse_binder(struct parser *parser);
// Brings the variables into scope, from byte `start` on.
void scope_open(struct parser *parser, struct declared variables, uint32_t start);
// Ends the scopes that were opened since `parser->open` had `depth` entries.
void scope_close(struct parser *parser, uint32_t depth, uint32_t end);
void scope_set_declaration(struct parser *parser, struct declared variables,
                           const struct syntax *node);

// parse_item.c

// Reads the item that starts here, within a body. False if none does.
bool parse_inner_item(struct parser *parser);

// parse_type.c

struct syntax *parse_type(struct parser *parser);
// `<A, B>`
struct syntax *parse_generics(struct parser *parser);
// `a::b::<T>::c`, into the node's names and generics. Returns the token of the last name.
uint32_t parse_path(struct parser *parser, struct syntax *node);
// The `=` after a type. In `Vec<u8>= ` it makes one token with the type's bracket.
bool parse_equals(struct parser *parser);

// parse_pattern.c

struct syntax *parse_pattern(struct parser *parser, struct declared *variables_ret);
// That of a `let` or a `const`.
struct syntax *parse_declared_pattern(struct parser *parser, struct declared *variables_ret);

// parse_statement.c

struct syntax *parse_block(struct parser *parser);
// The block, `if`, `match`, loop or `asm` that starts here, or NULL.
struct syntax *parse_block_like(struct parser *parser);

// parse_expression.c

struct syntax *parse_expression(struct parser *parser);
// The same, when its first operand has been read up to any `.` or `[`.
struct syntax *parse_expression_from(struct parser *parser, struct syntax *primary);
// All up to the next comma.
struct syntax *parse_element(struct parser *parser);
// All up to a block, where `Name {` opens no struct.
struct syntax *parse_condition(struct parser *parser);
// The `(a, b: value)` of an asm block.
struct syntax *parse_registers(struct parser *parser);
