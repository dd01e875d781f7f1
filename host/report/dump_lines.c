// The two-level line table: rows for instructions, and rows for the inlined calls that lead to
// them. It never folds the standard library, so that every stack can be rebuilt from it.
#include <string.h>

#include "host/model/disassembly.h"
#include "host/model/twins.h"
#include "host/report/dump_context.h"

enum { FLAGS_SIZE = 16 };

struct dumped_row {
    uint32_t address;
    uint32_t scope; // the frame that the position is in
    const struct model_position *position;
    uint32_t discriminator;
    const char *kind; // SITE, or as dump_row_kind gives it
    bool is_statement, is_call;
};

struct line_dump {
    struct dump *dump;
    uint32_t row_count;
    uint32_t *site_rows; // by scope: the number of its call's row, or 0 until that is printed
    size_t file_width;
};

static const char site_kind[] = "SITE";

static uint32_t context_of(const struct line_dump *lines, uint32_t scope)
{
    return scope == MODEL_NONE ? 0 : lines->site_rows[scope];
}

static void put_text_header(struct line_dump *lines)
{
    struct dump *dump = lines->dump;
    lines->file_width = strlen("file");
    for (uint32_t i = 0; i < dump->model->file_count; i++)
        lines->file_width = MAX(lines->file_width, strlen(dump->file_names[i]));
    dump_printf(dump, "%6s  %-8s  %-*s %5s %6s %13s  %-9s %7s  %-6s  %s", "row", "address",
                (int)lines->file_width, "file", "line", "column", "discriminator", "flags",
                "context", "scope", "function_name");
    dump_end_line(dump);
}

static void put_text_row(struct line_dump *lines, const struct dumped_row *row, const char *flags)
{
    struct dump *dump = lines->dump;
    char label[INLINE_LABEL_SIZE] = "-";
    if (row->scope != MODEL_NONE)
        model_inline_label(dump->model, row->scope, label);
    dump_number(dump, "", lines->row_count, 6);
    dump_address(dump, "  ", row->address, 6);
    size_t file_start = dump->line->len + 2;
    dump_text(dump, "  ", dump_file_name(dump, row->position), 0);
    dump_pad(dump, file_start + lines->file_width + 1);
    if (row->position->line) {
        dump_number(dump, "", row->position->line, 5);
        dump_number(dump, " ", row->position->column, 6);
    } else {
        dump_printf(dump, "%5s %6s", "-", "-");
    }
    dump_number(dump, " ", row->discriminator, 13);
    dump_text(dump, "  ", flags, -9);
    if (context_of(lines, row->scope))
        dump_number(dump, " ", context_of(lines, row->scope), 7);
    else
        dump_text(dump, " ", "-", 7);
    dump_text(dump, "  ", label, -6);
    dump_text(dump, "  ", dump_function_name(dump, row->scope), 0);
}

static void put_yaml_row(struct line_dump *lines, const struct dumped_row *row, const char *flags)
{
    struct dump *dump = lines->dump;
    char label[INLINE_LABEL_SIZE];
    dump_number(dump, "- { row: ", lines->row_count, 0);
    dump_address(dump, ", address: ", row->address, 4);
    if (row->position->line) {
        g_string_append(dump->line, ", file: ");
        dump_yaml_string(dump, dump->model->files[row->position->file].path);
        dump_number(dump, ", line: ", row->position->line, 0);
        dump_number(dump, ", column: ", row->position->column, 0);
    }
    dump_number(dump, ", discriminator: ", row->discriminator, 0);
    g_string_append(dump->line, ", flags: ");
    dump_yaml_string(dump, flags);
    if (context_of(lines, row->scope))
        dump_number(dump, ", context: ", context_of(lines, row->scope), 0);
    if (row->scope != MODEL_NONE) {
        dump_text(dump, ", scope: ", model_inline_label(dump->model, row->scope, label), 0);
        g_string_append(dump->line, ", function_name: ");
        dump_yaml_string(dump, dump_function_name(dump, row->scope));
    }
    g_string_append(dump->line, " }");
}

static void put_loc_position(struct dump *dump, const char *before,
                             const struct model_position *position)
{
    dump_number(dump, before, position->file + 1, 0);
    dump_number(dump, " ", position->line, 0);
    dump_number(dump, " ", position->column, 0);
}

static void put_loc_row(struct dump *dump, const struct dumped_row *row, const char *flags)
{
    const struct model *model = dump->model;
    char label[INLINE_LABEL_SIZE];
    if (!row->position->line) {
        dump_printf(dump, "    // %s", row->kind ? row->kind : site_kind);
        return;
    }
    put_loc_position(dump, "    .loc ", row->position);
    if (row->discriminator)
        dump_printf(dump, ", discriminator %u", row->discriminator);
    if (row->scope != MODEL_NONE && model->scopes[row->scope].parent != MODEL_NONE) {
        dump_text(dump, ", function_name ", dump_function_name(dump, row->scope), 0);
        put_loc_position(dump, ", inlined_at ", &model->scopes[row->scope].call);
    }
    dump_text(dump, "  // ", model_inline_label(model, row->scope, label), 0);
    dump_text(dump, " ", flags, 0);
}

static void put_row(struct line_dump *lines, const struct dumped_row *row)
{
    char flags[FLAGS_SIZE] = {row->is_statement ? 'S' : '-', row->is_call ? 'C' : '-'};
    if (row->kind)
        stpcpy(stpcpy(flags + 2, ","), row->kind);
    lines->row_count++;
    if (lines->dump->options->loc)
        put_loc_row(lines->dump, row, flags);
    else if (lines->dump->options->yaml)
        put_yaml_row(lines, row, flags);
    else
        put_text_row(lines, row, flags);
    dump_end_line(lines->dump);
}

// The table has a call's row once. An `inlined_at` means the latest `.loc` at that position, so
// there it comes each time that the code enters the copy. Recurses no deeper than the model nests.
static void put_sites(struct line_dump *lines, uint32_t address, uint32_t scope,
                      uint32_t last_scope)
{
    const struct model *model = lines->dump->model;
    if (scope == MODEL_NONE || model->scopes[scope].parent == MODEL_NONE)
        return;
    if (lines->dump->options->loc ? model_scope_holds(model, scope, last_scope)
                                  : lines->site_rows[scope] != 0)
        return;
    const struct model_scope *copy = &model->scopes[scope];
    put_sites(lines, address, copy->parent, last_scope);
    bool is_statement =
        dump_starts_statement(lines->dump, model_row_in(model, scope, address), copy->parent);
    put_row(lines, &(struct dumped_row){address, copy->parent, &copy->call, copy->discriminator,
                                        site_kind, is_statement, false});
    lines->site_rows[scope] = lines->row_count;
}

static struct model_row row_to_show(const struct dump *dump, uint32_t index)
{
    struct model_row row = dump->model->rows[index];
    if (dump->options->root && row.scope != MODEL_NONE) {
        uint32_t root = model_root_of(dump->model, row.scope);
        if (!dump_starts_statement(dump, &row, root))
            row.flags &= ~ROW_STATEMENT;
        row.position = *model_position_in(dump->model, &row, root);
        row.scope = row.statement_scope = root;
        row.discriminator = 0;
    }
    return row;
}

static void put_loc_header(struct dump *dump)
{
    for (uint32_t i = 0; i < dump->model->file_count; i++) {
        g_autoptr(GString) path = g_string_new(dump->model->files[i].path);
        g_string_replace(path, "\\", "\\\\", 0);
        g_string_replace(path, "\"", "\\\"", 0);
        dump_printf(dump, "    .file %u \"%s\"", i + 1, path->str);
        dump_end_line(dump);
    }
}

static void put_label(struct dump *dump, uint32_t address, uint32_t scope)
{
    uint32_t root = model_root_of(dump->model, scope);
    if (root != MODEL_NONE && dump->model->scopes[root].low == address) {
        dump_end_line(dump);
        dump_printf(dump, "%s:", dump_function_name(dump, root));
        dump_end_line(dump);
    }
}

static void put_rows(struct line_dump *lines)
{
    struct dump *dump = lines->dump;
    const struct model *model = dump->model;
    struct model_row last = {.scope = MODEL_NONE, .flags = ROW_STATEMENT};
    // The whole table has one row for each address, so it leaves out the twins.
    uint32_t count = dump->options->function ? model_all_rows(model) : model->row_count;
    for (uint32_t index = 0; index < count; index++) {
        uint32_t address = model_row_address(model, index), scope = model->rows[index].scope;
        if (scope == MODEL_NONE ? dump->options->function != NULL : !dump->selected[scope])
            continue;
        struct model_row row = row_to_show(dump, index);
        if (dump->options->loc)
            put_label(dump, address, scope);
        // Flags are of one instruction, so the next gets a row of its own.
        if (row.flags || last.flags || !model_rows_match(&row, &last)) {
            put_sites(lines, address, row.scope, last.scope);
            put_row(lines, &(struct dumped_row){address, row.scope, &row.position,
                                                row.discriminator, dump_row_kind(&row),
                                                row.flags & ROW_STATEMENT, row.flags & ROW_CALL});
        }
        last = row;
        if (dump->options->loc) {
            dump_address(dump, "    ", address, 4);
            model_append_row(g_string_append(dump->line, "  "), model, &model->rows[index]);
            dump_end_line(dump);
        }
    }
}

bool dump_lines(const struct model *model, const struct dump_options *options, FILE *out,
                GError **error)
{
    if (options->loc && !model->bytecode)
        return error_fail(error, "the object has no bytecode to print");
    g_autoptr(dump) dump = dump_create(model, options, out, error);
    if (!dump)
        return false;
    g_autofree uint32_t *site_rows = g_new0(uint32_t, model->scope_count);
    struct line_dump lines = {.dump = dump, .site_rows = site_rows};
    if (options->loc)
        put_loc_header(dump);
    else if (!options->yaml)
        put_text_header(&lines);
    put_rows(&lines);
    return true;
}
