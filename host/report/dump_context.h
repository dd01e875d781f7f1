// What the three dumps share: which scopes they show, how they name files, and their output.
#pragma once

#include "host/model/tree.h"
#include "host/report/dump.h"

struct dump {
    const struct model *model;
    const struct model_tree *tree;
    const struct dump_options *options;
    char **file_names; // the shortest end of each path that no other file has
    bool *selected;    // by scope: in a function that was asked for
    bool *shown;       // by scope: selected, and not folded away
    GString *line;     // being written
    GString *visible;
    FILE *out;
};

// Fails if the options name a function that is not there.
struct dump *dump_create(const struct model *model, const struct dump_options *options, FILE *out,
                         GError **error);
void dump_destroy(struct dump *dump);
AUTOPTR(dump, dump_destroy)

// The same, for a view that has nothing to say of a plain line table.
struct dump *dump_create_for_frames(const struct model *model, const struct dump_options *options,
                                    FILE *out, GError **error);

void dump_printf(struct dump *dump, const char *format, ...) G_GNUC_PRINTF(2, 3);
// For what each row has, where dump_printf would take most of the time. Each puts `before` first.
// A negative width pads on the right, and an address gets its 0x.
void dump_text(struct dump *dump, const char *before, const char *text, int width);
void dump_number(struct dump *dump, const char *before, uint32_t number, int width);
void dump_address(struct dump *dump, const char *before, uint32_t address, unsigned digits);
// Blanks up to a width in characters, and always one.
void dump_pad(struct dump *dump, size_t width);
// Writes the line, with its control characters spelled out.
void dump_end_line(struct dump *dump);

// "??" if unknown.
const char *dump_file_name(const struct dump *dump, const struct model_position *position);
const char *dump_function_name(const struct dump *dump, uint32_t scope);

// money.sw:8:16
void dump_position(struct dump *dump, const struct model_position *position);

// PROLOG, EPILOG or NO_MAP; NULL for plain code.
const char *dump_row_kind(const struct model_row *row);

// Whether the frame of `scope` starts a statement at the row, which is in it or below it.
bool dump_starts_statement(const struct dump *dump, const struct model_row *row, uint32_t scope);

// A quoted scalar, whatever the text holds.
void dump_yaml_string(struct dump *dump, const char *text);
// { File: '/orders/src/money.sw', Line: 8, Column: 16 }
void dump_yaml_position(struct dump *dump, const struct model_position *position);
