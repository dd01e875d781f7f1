#include "host/report/coverage/lcov.h"

#include <inttypes.h>

#include "common/text.h"

// The format has no escapes, so the characters that would end the field are replaced.
static void append_field(GString *out, const char *text, const char *delimiters)
{
    size_t start = out->len;
    text_append_visible(out, text, -1);
    g_strdelimit(out->str + start, delimiters, ';');
}

static void append_totals(GString *out, const char *kind, struct fraction fraction)
{
    g_string_append_printf(out, "%sF:%zu\n%sH:%zu\n", kind, fraction.all - fraction.unknown, kind,
                           fraction.hit);
}

static void append_functions(GString *out, const struct covered_file *file)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) counts = g_string_new(NULL);
    for (guint i = 0; i < file->functions->len; i++) {
        const struct covered_function *function =
            &g_array_index(file->functions, struct covered_function, i);
        g_autoptr(GString) name = g_string_new(NULL);
        append_field(name, function->name, ",\n");
        // lcov knows a function by its name alone, which two trait methods can share.
        if (!g_hash_table_add(names, (void *)function->name))
            g_string_append_printf(name, "@%" PRIu32, function->line);
        if (count_is_unknown(function->calls))
            continue;
        g_string_append_printf(out, "FN:%" PRIu32 ",%s\n", function->line, name->str);
        g_string_append_printf(counts, "FNDA:%" PRIu64 ",%s\n", function->calls.known, name->str);
    }
    g_string_append(out, counts->str);
    append_totals(out, "FN", file->totals.functions);
}

// Each choice is a block. A `-` says that no run got as far as the line.
static void append_ways(GString *out, guint number, const struct covered_line *line)
{
    const struct covered_way *ways = (const void *)line->ways->data;
    for (guint i = 0, block = 0, first = 0; i < line->ways->len; i++) {
        if (ways[i].choice != ways[first].choice) {
            block++;
            first = i;
        }
        if (count_is_unknown(ways[i].taken))
            continue;
        g_string_append_printf(out, "BRDA:%u,%u,%u,", number, block, i - first);
        if (line->runs.known)
            g_string_append_printf(out, "%" PRIu64 "\n", ways[i].taken.known);
        else
            g_string_append(out, "-\n");
    }
}

static void append_lines(GString *out, const struct covered_file *file)
{
    g_autoptr(GString) counts = g_string_new(NULL);
    for (guint number = 1; number < file->lines->len; number++) {
        const struct covered_line *line = &g_array_index(file->lines, struct covered_line, number);
        if (line->ways)
            append_ways(out, number, line);
        if (line->has_code && !count_is_unknown(line->runs))
            g_string_append_printf(counts, "DA:%u,%" PRIu64 "\n", number, line->runs.known);
    }
    append_totals(out, "BR", file->totals.branches);
    g_string_append(out, counts->str);
    append_totals(out, "L", file->totals.lines);
}

void coverage_append_lcov(GString *out, const struct report *report,
                          const struct coverage *coverage)
{
    for (guint i = 0; i < coverage->files->len; i++) {
        const struct covered_file *file = coverage->files->pdata[i];
        g_string_append(out, "TN:\nSF:");
        append_field(out, report_file_at(report, file->file)->source->path, "\n");
        g_string_append_c(out, '\n');
        append_functions(out, file);
        append_lines(out, file);
        g_string_append(out, "end_of_record\n");
    }
}
