// Expressions in Sway's syntax: names, `storage.field[key]`, `$register`, literals, fields,
// indexes, arithmetic, comparison, logic and assignment. docs/values.md has the language.
//
// An error's message names the mistake, suggests the nearest name where there is one, and ends
// with two more lines: the expression, and a caret under the place.
#pragma once

#include "host/value/value.h"

enum {
    EXPRESSION_MAX_LENGTH = 4096,
    EXPRESSION_MAX_DEPTH = 64,
};

struct expression;

// The domain of the errors that end with the expression and a caret.
GQuark expression_error_domain(void);

// Checks the syntax alone; names are looked up at each use.
struct expression *expression_parse(const char *text, GError **error);
void expression_destroy(struct expression *expression);
AUTOPTR(expression, expression_destroy)

// Whether it is `place = value` or `place += value` and the like, and so changes the program.
bool expression_assigns(const struct expression *expression);

// Like expression_parse, but refuses an assignment. For conditions, displays and other uses that
// must not change the program.
struct expression *expression_parse_query(const char *text, GError **error);

struct value *expression_evaluate(const struct expression *expression,
                                  struct value_context *context, GError **error);

// Parses a query and evaluates it.
struct value *value_evaluate(struct value_context *context, const char *text, GError **error);

// Evaluates `text` as a value of the type of `value`, and writes it there.
bool value_assign(struct value *value, const char *text, GError **error);

// Checks that names, fields and types make sense at a site, with no program running.
bool expression_check(const struct expression *expression, const struct value_site *site,
                      GError **error);

// Compiles a condition to the agent's expression code, for the instruction at `site`. Fails for
// what only the host can evaluate.
GBytes *expression_compile(const struct expression *expression, const struct value_site *site,
                           GError **error);

// Compiles a watchpoint's condition, which may run at any later instruction. It reads variables at
// the addresses that they have in `frame`, and so fails for one that is in a register.
GBytes *expression_compile_pinned(const struct expression *expression,
                                  const struct value_frame *frame, GError **error);

// The names that can stand in place of the unfinished name at the end of `text`, sorted, in an
// array that frees them. `*start` gets the offset at which that name begins.
GPtrArray *expression_complete(struct value_context *context, const char *text, size_t *start);

// The register whose name is closest to a mistyped one, or NULL.
const char *nearest_register_name(const char *word);

// Sorts an array that owns its strings, and drops the repeated ones.
void sort_distinct(GPtrArray *texts);
