// What the parts of the parser share. Every parse function returns a node and stays within `limit`.
#pragma once

#include "host/forc/syntax/tree.h"

struct parser {
    struct arena *arena;
    const struct sway_tokens *tokens;
    uint32_t at;
    uint32_t limit; // the closing bracket of the group that is being read
    uint32_t depth;
    struct syntax_function *function; // NULL for a lone type
    GHashTable *in_scope;             // from a name to its innermost struct syntax_variable
    GPtrArray *open;                  // the variables in scope, oldest first
    struct syntax *loop;
};

// parser.c

bool parser_sees(const struct parser *parser, const char *spelling);
bool parser_accept(struct parser *parser, const char *spelling);
enum sway_token_kind parser_kind(const struct parser *parser);
uint32_t parser_offset(const struct parser *parser);
// The text of the next token, which it consumes.
const char *parser_take(struct parser *parser);

struct syntax *parser_begin(struct parser *parser, enum syntax_kind kind);
// Begins a node whose first child has been read.
struct syntax *parser_wrap(struct parser *parser, enum syntax_kind kind, struct syntax *first);
struct syntax *parser_end(struct parser *parser, struct syntax *node);
// Skips a token or a bracketed group that makes no sense here.
struct syntax *parser_give_up(struct parser *parser);
struct syntax *parser_nested(struct parser *parser, struct syntax *(*parse)(struct parser *));

// Steps into the bracket at `at`, and returns what parser_leave needs to step out after it.
uint32_t parser_enter(struct parser *parser);
void parser_leave(struct parser *parser, uint32_t outer_limit);

// Reads a bracketed list with commas. Returns the first item; `*count_ret` may be NULL.
struct syntax *parse_list(struct parser *parser, struct syntax *(*parse)(struct parser *),
                          uint32_t *count_ret);

// Notes that the tokens from `first` up to `at` are the name of this call, or this local.
void parser_note_name(struct parser *parser, struct syntax *node, uint32_t first);

// parse_type.c

struct syntax *parse_type(struct parser *parser);
// `<A, B>`
struct syntax *parse_generics(struct parser *parser);
// `a::b::<T>::c`, into the node's names and generics.
void parse_path(struct parser *parser, struct syntax *node);

// parse_statement.c

// The block, `if`, `match`, loop or `asm` that starts here, or NULL.
struct syntax *parse_block_like(struct parser *parser);

// parse_expression.c

struct syntax *parse_expression(struct parser *parser);
// Before a block, where `Name {` opens no struct.
struct syntax *parse_condition(struct parser *parser);
