// The tree of inlined copies and calls in each compiled function, then where its instructions are.
#include "host/model/code.h"
#include "host/model/twins.h"
#include "host/report/dump_context.h"

// An inlined copy, or a call that stayed one.
struct dumped_call {
    uint32_t copy;    // MODEL_NONE for a call
    uint32_t address; // the lowest
    uint32_t depth;   // 1 in the function itself
    const struct model_position *position;
    const struct model_row *call; // NULL for a copy
};

struct inlines {
    struct dump *dump;
    uint32_t *first_call; // by scope: a row, or MODEL_NONE
    uint32_t *next_call;  // by row: the next one in the same scope
    GArray *entries;      // of the function in hand, in preorder
};

static void link_calls(struct inlines *inlines)
{
    const struct model *model = inlines->dump->model;
    for (uint32_t scope = 0; scope < model->scope_count; scope++)
        inlines->first_call[scope] = MODEL_NONE;
    for (uint32_t i = model_all_rows(model); i-- > 0;) {
        const struct model_row *row = &model->rows[i];
        if ((row->flags & ROW_CALL) && row->scope != MODEL_NONE) {
            inlines->next_call[i] = inlines->first_call[row->scope];
            inlines->first_call[row->scope] = i;
        }
    }
}

// Merges the scope's children and its calls by address. Recurses no deeper than the model nests.
static void collect(struct inlines *inlines, uint32_t scope, uint32_t depth)
{
    const struct dump *dump = inlines->dump;
    const struct model *model = dump->model;
    uint32_t child = dump->tree->nodes[scope].first_child, call = inlines->first_call[scope];
    while (child != MODEL_NONE || call != MODEL_NONE) {
        uint32_t address = call == MODEL_NONE ? UINT32_MAX : model_row_address(model, call);
        if (child == MODEL_NONE || address < model->scopes[child].low) {
            struct dumped_call entry = {MODEL_NONE, address, depth, &model->rows[call].position,
                                        &model->rows[call]};
            g_array_append_val(inlines->entries, entry);
            call = inlines->next_call[call];
            continue;
        }
        struct dumped_call entry = {child, model->scopes[child].low, depth,
                                    &model->scopes[child].call, NULL};
        if (dump->shown[child])
            g_array_append_val(inlines->entries, entry);
        // The calls in a folded copy are still made, so they count as its caller's.
        collect(inlines, child, depth + dump->shown[child]);
        child = dump->tree->nodes[child].next_sibling;
    }
}

static const char *entry_name(const struct dump *dump, const struct dumped_call *entry)
{
    if (entry->copy != MODEL_NONE)
        return dump_function_name(dump, entry->copy);
    uint32_t target = 0;
    const struct model_row *callee = model_call_target(dump->model, entry->address, &target)
                                         ? model_row_after_call(dump->model, entry->call, target)
                                         : NULL;
    if (callee)
        return dump_function_name(dump, model_root_of(dump->model, callee->scope));
    struct instruction call;
    bool is_contract =
        model_instruction_at(dump->model, entry->address, &call) && call.opcode == OP_CALL;
    return is_contract ? "<contract>" : "??";
}

static void put_entry_start(struct dump *dump, const struct dumped_call *entry)
{
    char label[INLINE_LABEL_SIZE] = "call";
    if (entry->copy != MODEL_NONE)
        model_inline_label(dump->model, entry->copy, label);
    dump_printf(dump, "%*s[%-5s ", 2 * (int)entry->depth, "", label);
    dump_position(dump, entry->position);
}

static void put_tree(struct dump *dump, uint32_t root, const GArray *entries)
{
    enum { COUNT_COLUMN = 32 };
    const struct model_scope *scope = &dump->model->scopes[root];
    dump_printf(dump, "Inlines into %s [0x%04x, 0x%04x)", dump_function_name(dump, root),
                scope->low, scope->high);
    dump_end_line(dump);
    for (guint i = 0; i < entries->len; i++) {
        const struct dumped_call *entry = &g_array_index(entries, struct dumped_call, i);
        put_entry_start(dump, entry);
        if (entry->copy != MODEL_NONE) {
            uint32_t count = dump->tree->nodes[entry->copy].instruction_count;
            dump_pad(dump, COUNT_COLUMN);
            dump_printf(dump, "%3u instruction%s", count, count == 1 ? "" : "s");
        }
        dump_printf(dump, "] %s", entry_name(dump, entry));
        dump_end_line(dump);
    }
}

// Returns whether it printed a flag.
static bool put_frames(struct dump *dump, const struct model_row *row)
{
    bool flagged = row->flags & ROW_CALL;
    const struct model *model = dump->model;
    const struct model_position *position = &row->position;
    const char *separator = "";
    for (uint32_t it = row->scope; it != MODEL_NONE; it = model->scopes[it].parent) {
        bool is_root = model->scopes[it].parent == MODEL_NONE;
        if (is_root || (dump->shown[it] && !dump->options->root)) {
            char label[INLINE_LABEL_SIZE];
            dump_text(dump, separator, model_inline_label(model, it, label), 0);
            g_string_append(dump->line, " @ ");
            dump_position(dump, position);
            bool is_statement = dump_starts_statement(dump, row, it);
            flagged = flagged || is_statement;
            dump_text(dump, is_statement ? "[S" : "[-",
                      (row->flags & ROW_CALL) && !*separator ? "C]" : "-]", 0);
            separator = " <- ";
        }
        position = &model->scopes[it].call;
    }
    return flagged;
}

// A line holds until the next, so one that would repeat the last is left out.
static void put_positions(struct dump *dump, uint32_t root)
{
    const struct model_scope *scope = &dump->model->scopes[root];
    g_autoptr(GString) last = g_string_new(NULL);
    dump_printf(dump, "Positions in %s", dump_function_name(dump, root));
    dump_end_line(dump);
    for (uint32_t address = scope->low; address < scope->high; address += MODEL_INSTRUCTION_SIZE) {
        const struct model_row *row = model_row_in(dump->model, root, address);
        if (address > scope->low && !row->flags && model_rows_match(row, row - 1) && !row[-1].flags)
            continue;
        dump_address(dump, "  ", address, 4);
        size_t start = g_string_append(dump->line, "  ")->len;
        const char *kind = dump_row_kind(row);
        if (kind)
            g_string_append(dump->line, kind);
        bool flagged = !kind && put_frames(dump, row);
        if (!flagged && g_str_equal(last->str, dump->line->str + start)) {
            g_string_truncate(dump->line, 0);
            continue;
        }
        g_string_assign(last, dump->line->str + start);
        dump_end_line(dump);
    }
}

static void put_yaml(struct dump *dump, uint32_t root, const GArray *entries)
{
    const struct model_scope *scope = &dump->model->scopes[root];
    dump_printf(dump, "- Function: ");
    dump_yaml_string(dump, dump_function_name(dump, root));
    dump_end_line(dump);
    dump_printf(dump, "  Range: [0x%04x, 0x%04x]", scope->low, scope->high);
    dump_end_line(dump);
    dump_printf(dump, "  Calls:%s", entries->len ? "" : " []");
    dump_end_line(dump);
    for (guint i = 0; i < entries->len; i++) {
        const struct dumped_call *entry = &g_array_index(entries, struct dumped_call, i);
        char label[INLINE_LABEL_SIZE];
        dump_printf(dump, "    - { Depth: %u, Address: 0x%04x, ", entry->depth, entry->address);
        if (entry->copy != MODEL_NONE)
            dump_printf(dump, "Inline: %s, Instructions: %u, ",
                        model_inline_label(dump->model, entry->copy, label),
                        dump->tree->nodes[entry->copy].instruction_count);
        dump_printf(dump, "Callee: ");
        dump_yaml_string(dump, entry_name(dump, entry));
        dump_printf(dump, ", DebugLoc: ");
        dump_yaml_position(dump, entry->position);
        dump_printf(dump, " }");
        dump_end_line(dump);
    }
}

static void put_folded_count(struct dump *dump)
{
    uint32_t count = 0;
    for (uint32_t scope = 0; scope < dump->model->scope_count; scope++)
        count += dump->selected[scope] && !dump->shown[scope];
    if (count) {
        dump_end_line(dump);
        dump_printf(dump, "Copies folded inside the standard library: %u. --library shows them.",
                    count);
        dump_end_line(dump);
    }
}

bool dump_inlines(const struct model *model, const struct dump_options *options, FILE *out,
                  GError **error)
{
    g_autoptr(dump) dump = dump_create_for_frames(model, options, out, error);
    if (!dump)
        return false;
    g_autofree uint32_t *first_call = g_new(uint32_t, model->scope_count);
    g_autofree uint32_t *next_call = g_new(uint32_t, model_all_rows(model));
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct dumped_call));
    struct inlines inlines = {dump, first_call, next_call, entries};
    link_calls(&inlines);
    bool is_first = true;
    for (uint32_t i = 0; i < dump->tree->count_with_twins; i++) {
        uint32_t root = dump->tree->order[i];
        if (model->scopes[root].parent != MODEL_NONE || !dump->selected[root])
            continue;
        if (!is_first)
            dump_end_line(dump);
        is_first = false;
        g_array_set_size(entries, 0);
        collect(&inlines, root, 1);
        (options->yaml ? put_yaml : put_tree)(dump, root, entries);
        if (!options->yaml && !options->tree)
            put_positions(dump, root);
    }
    if (!options->yaml)
        put_folded_count(dump);
    return true;
}
