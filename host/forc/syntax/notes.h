// What the parser tells the outline while it reads a body. Notes are taken as it goes, and not from
// the finished tree, because that drops what is too tall or not understood. Without `parser->notes`
// these functions do nothing.
#pragma once

#include "host/forc/syntax/outline.h"
#include "host/forc/syntax/parser.h"

struct notes {
    GStringChunk *names;
    const char *log_encoder;
    GArray *statements, *calls, *branches;
    uint32_t open; // the statement that is being read, counted from 1; 0 for none
};

// The name of a function as its definition and its calls agree on it, interned.
const char *notes_function_name(const struct notes *notes, const char *written);

void note_statement_start(struct parser *parser);
// `node` may be NULL.
void note_statement_end(struct parser *parser, const struct syntax *node);
// A loop starts here.
void note_loop(struct parser *parser);

// The call has just been read. Its name is token `name`.
void note_named_call(struct parser *parser, struct syntax *call, uint32_t name);
// The same for the operator of `node`, which starts at token `first` and calls `method` if any.
void note_operator(struct parser *parser, struct syntax *node, uint32_t first, const char *method);
// The compiler makes calls on behalf of what has just been read, from token `first` on.
void note_logged(struct parser *parser, uint32_t first);
void note_iterator(struct parser *parser, uint32_t first);

// A test has just been read, from token `first` on. Each returns the number of its branch.
uint32_t note_condition(struct parser *parser, uint32_t first);
uint32_t note_arm_pattern(struct parser *parser, uint32_t first);
// The block or the expression that starts here runs when the test comes out this way.
void note_outcome(struct parser *parser, uint32_t branch, bool is_true);
