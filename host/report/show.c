#include "host/report/show.h"

#include <stdlib.h>
#include <string.h>

#include "common/path.h"
#include "common/text.h"
#include "host/model/disassembly.h"
#include "host/model/tree.h"
#include "host/model/twins.h"
#include "host/report/report.h"

enum { INDENT = 2, INSTRUCTION_WIDTH = 38 };

#define HEADING "\033[1m"
#define SCOPE "\033[36m"
#define SOURCE "\033[33m"
#define FAINT "\033[2m"

struct show_printer {
    GString *out;
    const struct model *model;
    struct show_style style;
    uint32_t top;               // the copy that is being shown
    bool *named;                // by scope: whether its heading has said where it was called
    uint32_t scope;             // of the last line shown,
    struct model_position line; // and its position
};

// Only a line feed that ends the format ends a line.
G_GNUC_PRINTF(3, 4)
static void say(struct show_printer *listing, const char *colour, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool coloured = listing->style.colour && *colour;
    g_string_append(listing->out, coloured ? colour : "");
    bool ends_line = g_str_has_suffix(format, "\n");
    text_append_one_line(listing->out, text, (gssize)strlen(text) - ends_line);
    g_string_append(listing->out, ends_line ? "\n" : "");
    g_string_append(listing->out, coloured ? "\033[m" : "");
}

static const char *file_name(const struct model *model, uint32_t file)
{
    if (file == MODEL_NONE)
        return "??";
    const char *path = model->files[file].short_path;
    return model->files[file].origin == ORIGIN_GENERATED ? path : path_last_part(path);
}

static uint32_t parent_of(const struct show_printer *listing, uint32_t scope)
{
    return listing->model->scopes[scope].parent;
}

static bool is_shown(const struct show_printer *listing, uint32_t scope)
{
    return scope == listing->top || listing->style.library_depth ||
           !model_scope_is_library(listing->model, scope);
}

static int indent_of(const struct show_printer *listing, uint32_t scope)
{
    int indent = INDENT;
    for (; scope != listing->top; scope = parent_of(listing, scope))
        indent += is_shown(listing, scope) ? INDENT : 0;
    return indent;
}

static void show_line(struct show_printer *listing, uint32_t scope, const struct model_position *at)
{
    if (scope == listing->scope && at->file == listing->line.file && at->line == listing->line.line)
        return;
    listing->scope = scope;
    listing->line = *at;
    say(listing, FAINT, "%*s%s:%u", indent_of(listing, scope), "",
        file_name(listing->model, at->file), at->line);
    size_t length = 0;
    const char *line = at->file == MODEL_NONE
                           ? NULL
                           : model_line_text(listing->model, at->file, at->line, &length);
    g_autofree char *text = line ? g_strstrip(g_strndup(line, length)) : NULL;
    if (text)
        say(listing, SOURCE, "  %s", text);
    say(listing, "", "\n");
}

// Names the scopes from the last one shown down to `scope`, each under the line that calls it.
static void open_scope(struct show_printer *listing, uint32_t scope)
{
    const struct model *model = listing->model;
    if (scope == listing->top ||
        (listing->scope != MODEL_NONE && model_scope_holds(model, scope, listing->scope)))
        return;
    uint32_t parent = parent_of(listing, scope);
    open_scope(listing, parent);
    if (is_shown(listing, parent))
        show_line(listing, parent, &model->scopes[scope].call);
    if (!is_shown(listing, scope))
        return;
    char label[INLINE_LABEL_SIZE];
    say(listing, SCOPE, "%*s%s %s%s\n", indent_of(listing, scope), "",
        model_inline_label(model, scope, label), model_function_of(model, scope)->name,
        listing->named[scope] ? ", continued" : "");
    listing->named[scope] = true;
}

static void show_instruction(struct show_printer *listing, uint32_t address)
{
    const struct model *model = listing->model;
    const struct model_row *row = model_row_in(model, listing->top, address);
    uint32_t scope = row->scope, folded = MODEL_NONE;
    for (; !is_shown(listing, scope); scope = parent_of(listing, scope))
        folded = scope;
    open_scope(listing, scope);
    show_line(listing, scope, folded == MODEL_NONE ? &row->position : &model->scopes[folded].call);

    g_autoptr(GString) text = g_string_new(NULL);
    model_append_row(text, model, row);
    say(listing, FAINT, "%*s0x%04x", indent_of(listing, scope) + INDENT, "", address);
    say(listing, "", "  %s", text->str);
    int gap = MAX(INSTRUCTION_WIDTH - (int)text->len, 2);
    char label[INLINE_LABEL_SIZE];
    if (folded != MODEL_NONE) {
        say(listing, SCOPE, "%*s%s %s", gap, "", model_inline_label(model, folded, label),
            model_function_of(model, folded)->name);
    } else if (row->kind == ROW_PROLOGUE || row->kind == ROW_EPILOGUE) {
        say(listing, FAINT, "%*s%s", gap, "", row->kind == ROW_PROLOGUE ? "PROLOG" : "EPILOG");
    }
    say(listing, "", "\n");
}

static void show_heading(struct show_printer *listing, const struct model_node *node)
{
    const struct model *model = listing->model;
    const struct model_scope *scope = &model->scopes[listing->top];
    struct model_range extent = model_node_extent(node);
    say(listing, HEADING, "%s", model_function_of(model, listing->top)->name);
    if (scope->parent != MODEL_NONE) {
        char label[INLINE_LABEL_SIZE];
        say(listing, SCOPE, ", %s of %s", model_inline_label(model, listing->top, label),
            model_function_of(model, model_root_of(model, listing->top))->name);
        say(listing, "", ", inlined at %s:%u:%u", file_name(model, scope->call.file),
            scope->call.line, scope->call.column);
    }
    say(listing, "", " [0x%04x, 0x%04x), %u instruction%s\n", extent.low, extent.high,
        node->instruction_count, node->instruction_count == 1 ? "" : "s");
    if (model_is_shared(model, extent.low)) {
        g_autofree char *names = model_name_choice(model, extent.low);
        say(listing, FAINT, "This code runs for %s.\n", names);
    }
}

void show_append_copies(GString *out, const struct model *model, const GArray *scopes,
                        struct show_style style)
{
    g_autofree bool *named = g_new0(bool, model->scope_count);
    for (guint i = 0; i < scopes->len; i++) {
        uint32_t top = g_array_index(scopes, uint32_t, i);
        struct show_printer listing = {out, model, style, top, named, .scope = MODEL_NONE};
        const struct model_node *node = &model_tree(model)->nodes[top];
        g_string_append(out, i ? "\n" : "");
        show_heading(&listing, node);
        for (const struct model_range *range = node->ranges;
             range < node->ranges + node->range_count; range++) {
            for (uint32_t at = range->low; at < range->high; at += MODEL_INSTRUCTION_SIZE)
                show_instruction(&listing, at);
        }
    }
}

void show_append_everything(GString *out, const struct model *model, struct show_style style)
{
    g_autofree bool *named = g_new0(bool, model->scope_count);
    struct show_printer listing = {out, model, style, MODEL_NONE, named, .scope = MODEL_NONE};
    for (uint32_t i = 0; i < model->row_count; i++)
        show_instruction(&listing, i * MODEL_INSTRUCTION_SIZE);
}

struct function_size {
    const struct model_function *function;
    uint32_t total; // instructions in all its copies, with what is inlined into them
    uint32_t own;   // those that no listed function inside it has
    uint32_t compiled, inlined;
    bool is_merged; // some copy has the instructions of another function
};

static int largest_first(const void *left, const void *right)
{
    const struct function_size *a = left, *b = right;
    if (a->total != b->total)
        return a->total < b->total ? 1 : -1;
    return a->total ? strcmp(a->function->name, b->function->name) : 0;
}

// Library code that stayed a function of its own is listed in any case: no caller holds its bytes.
static bool is_listed(const struct model *model, uint32_t scope, struct show_style style)
{
    return style.library_depth || model->scopes[scope].parent == MODEL_NONE ||
           !model_scope_is_library(model, scope);
}

static struct function_size *measure_functions(const struct model *model, struct show_style style)
{
    struct function_size *sizes = g_new0(struct function_size, model->function_count + 1);
    const struct model_tree *tree = model_tree(model);
    for (uint32_t i = 0; i < tree->count_with_twins; i++) {
        uint32_t scope = tree->order[i], parent = model->scopes[scope].parent;
        if (!is_listed(model, scope, style))
            continue;
        uint32_t count = tree->nodes[scope].instruction_count;
        struct function_size *size = &sizes[model->scopes[scope].function];
        size->function = model_function_of(model, scope);
        size->total += count;
        size->own += count;
        size->is_merged |= model->scopes[scope].twin != NULL;
        *(parent == MODEL_NONE ? &size->compiled : &size->inlined) += 1;
        while (parent != MODEL_NONE && !is_listed(model, parent, style))
            parent = model->scopes[parent].parent;
        if (parent != MODEL_NONE)
            sizes[model->scopes[parent].function].own -= count;
    }
    qsort(sizes, model->function_count, sizeof *sizes, largest_first);
    return sizes;
}

void show_append_functions(GString *out, const struct model *model, struct show_style style)
{
    struct show_printer listing = {.out = out, .model = model, .style = style};
    g_autofree struct function_size *sizes = measure_functions(model, style);
    say(&listing, HEADING, "%26s %17s\n", "Instructions", "Copies");
    say(&listing, HEADING, "%8s %8s %8s %8s %8s  Function\n", "Bytes", "total", "own", "compiled",
        "inlined");
    for (const struct function_size *size = sizes; size->total; size++) {
        const struct model_position *at = &size->function->declaration;
        say(&listing, "", "%8u %8u %8u %8u %8u  %s", size->total * MODEL_INSTRUCTION_SIZE,
            size->total, size->own, size->compiled, size->inlined, size->function->name);
        say(&listing, FAINT, "  %s:%u%s", file_name(model, at->file), at->line,
            size->is_merged ? ", shares code" : "");
        say(&listing, "", "\n");
    }
}
