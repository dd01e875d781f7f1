#include "host/find/likeness.h"

#include <stdlib.h>

#include "common/file.h"
#include "common/tx/tx.h"
#include "host/forc/syntax/lexer.h"
#include "host/model/code.h"

enum { NAMED_CANDIDATES = 4 };

unsigned likeness_of_package(const struct package *package, GBytes *code)
{
    size_t size = 0;
    g_autofree char *text = file_read(package->entry, SOURCE_SIZE_LIMIT, &size, NULL);
    if (!text)
        return 0;
    g_autoptr(arena) scratch = arena_create();
    struct sway_tokens tokens = sway_tokenize(scratch, text, size);
    unsigned methods = 0, found = 0;
    for (uint32_t open = 1; open < tokens.count; open++) {
        if (!sway_token_is(&tokens, open - 1, "Contract") || !sway_token_is(&tokens, open, "{"))
            continue;
        for (uint32_t i = open + 1; i < tokens.at[open].partner; i = tokens.at[i].partner + 1) {
            if (!sway_token_is(&tokens, i, "fn"))
                continue;
            const struct sway_token *name = &tokens.at[i + 1];
            methods++;
            found += memmem(tx_bytes_data(code), tx_bytes_size(code), text + name->start,
                            name->end - name->start) != NULL;
        }
    }
    return methods ? found * LIKENESS_FULL / methods : LIKENESS_POSSIBLE;
}

void candidates_add(GArray *candidates, struct candidate candidate)
{
    for (guint i = 0; i < candidates->len; i++)
        if (g_str_equal(g_array_index(candidates, struct candidate, i).label, candidate.label))
            return;
    g_array_append_val(candidates, candidate);
}

static int64_t distance(const struct candidate *candidate, GBytes *code)
{
    return llabs((int64_t)candidate->model->bytecode_size - (int64_t)tx_bytes_size(code));
}

static int compare(const void *left, const void *right, void *code)
{
    int64_t lead = distance(left, code) - distance(right, code);
    return (lead > 0) - (lead < 0);
}

// A period ends where the next begins.
static void append_periods(GString *out, struct period_range range)
{
    uint32_t first = range.first->first_release;
    uint32_t end = range.last == conventions_latest() ? 0 : range.last[1].first_release;
    bool has_start = range.first != conventions_of_release(0);
    g_string_append(out, "a forc");
    if (has_start)
        g_string_append_printf(out, " from 0.%u.%u%s", first / 100, first % 100, end ? "" : " on");
    if (end)
        g_string_append_printf(out, "%s before 0.%u.%u", has_start ? " to" : "", end / 100,
                               end % 100);
}

static void append_compilers(GString *out, const struct candidate *nearest, GBytes *code)
{
    struct forc_signs signs = code_signs(tx_bytes_data(code), tx_bytes_size(code));
    struct period_range theirs = conventions_fitting(&signs);
    const struct conventions *ours = nearest->model->conventions;
    if (!theirs.first || (ours >= theirs.first && ours <= theirs.last))
        return;
    g_string_append(out, "; it was compiled by ");
    append_periods(out, theirs);
    g_string_append_printf(out, ", and yours by %s one",
                           ours > theirs.last ? "a later" : "an earlier");
}

// With the same size nothing has moved, so the first difference shows where the sources part.
static void append_first_difference(GString *out, const struct candidate *nearest, GBytes *code)
{
    const struct model *model = nearest->model;
    if (distance(nearest, code) != 0)
        return;
    uint32_t at = 0;
    while (at < model->bytecode_size && model->bytecode[at] == tx_bytes_data(code)[at])
        at++;
    const struct model_row *row = model_row_at(model, at);
    if (!row)
        g_string_append(out, "; the instructions are the same, but a constant differs");
    else if (!model_file_is_library(model, row->position.file))
        g_string_append_printf(out, "; they first differ at %s:%u",
                               model->files[row->position.file].short_path, row->position.line);
}

char *likeness_explain(const GArray *candidates, GBytes *code)
{
    g_autoptr(GArray) sorted = g_array_copy((GArray *)candidates);
    g_array_sort_with_data(sorted, compare, code);
    const struct candidate *all = (const struct candidate *)sorted->data;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "it has %zu bytes, and the nearest is %s, with %u", tx_bytes_size(code),
                    all[0].label, all[0].model->bytecode_size);
    for (guint i = 1; i < MIN(sorted->len, NAMED_CANDIDATES); i++)
        g_string_append_printf(text, "%s%s has %u", i == 1 ? " (" : ", ", all[i].label,
                               all[i].model->bytecode_size);
    g_string_append(text, sorted->len > 1 ? ")" : "");
    append_compilers(text, all, code);
    append_first_difference(text, all, code);
    return g_string_free(text, false);
}
