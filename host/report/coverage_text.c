#include "host/report/coverage_text.h"

#include <inttypes.h>
#include <string.h>

#include "common/text.h"

// Rounded down, so that only whole coverage reads 100%.
static char *describe_fraction(struct fraction fraction)
{
    if (fraction.all == 0)
        return g_strdup("-");
    size_t tenths = 1000 * fraction.hit / fraction.all;
    return g_strdup_printf("%zu/%zu %3zu.%zu%%", fraction.hit, fraction.all, tenths / 10,
                           tenths % 10);
}

static char *format_totals(const struct coverage_totals *totals, bool as_columns)
{
    g_autofree char *lines = describe_fraction(totals->lines);
    g_autofree char *functions = describe_fraction(totals->functions);
    g_autofree char *branches = describe_fraction(totals->branches);
    return g_strdup_printf(as_columns ? "%17s %17s %17s  " : "lines %s, functions %s, branches %s",
                           lines, functions, branches);
}

char *coverage_describe(const struct coverage_totals *totals)
{
    return format_totals(totals, false);
}

// As in "12, 20-25". A line with no code does not break a run.
static void append_missed_lines(GString *out, const struct covered_file *file)
{
    const char *separator = "  not run: ";
    guint first = 0, last = 0;
    for (guint number = 1; number <= file->lines->len; number++) {
        const struct covered_line *line = &g_array_index(file->lines, struct covered_line, number);
        if (number == file->lines->len || line->runs > 0) {
            if (first) {
                g_string_append_printf(out, first == last ? "%s%u" : "%s%u-%u", separator, first,
                                       last);
                separator = ", ";
            }
            first = 0;
        } else if (line->has_code) {
            first = first ? first : number;
            last = number;
        }
    }
}

void coverage_append_summary(GString *out, const struct report *report,
                             const struct coverage *coverage)
{
    g_string_append_printf(out, "%17s %17s %17s  File\n", "Lines", "Functions", "Branches");
    for (guint i = 0; i < coverage->files->len; i++) {
        const struct covered_file *file = coverage->files->pdata[i];
        g_autofree char *figures = format_totals(&file->totals, true);
        g_autofree char *title = report_file_title(report, file->file);
        g_string_append(out, figures);
        text_append_one_line(out, title, -1);
        append_missed_lines(out, file);
        g_string_append_c(out, '\n');
    }
    g_autofree char *figures = format_totals(&coverage->totals, true);
    g_string_append_printf(out, "%sTotal\n", figures);
}

// The format has no escapes, so the characters that would end the field are replaced.
static void append_field(GString *out, const char *text, const char *delimiters)
{
    size_t start = out->len;
    text_append_visible(out, text, -1);
    g_strdelimit(out->str + start, delimiters, ';');
}

static void append_lcov_functions(GString *out, const struct covered_file *file)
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
        // genhtml 2 refuses a function that starts on a line with no count.
        g_string_append_printf(out, "FN:%" PRIu32 ",%s\n", function->first_code_line, name->str);
        g_string_append_printf(counts, "FNDA:%" PRIu64 ",%s\n", function->calls, name->str);
    }
    g_string_append_printf(out, "%sFNF:%zu\nFNH:%zu\n", counts->str, file->totals.functions.all,
                           file->totals.functions.hit);
}

static void append_lcov_jump(GString *out, guint line, guint block, const struct covered_jump *jump)
{
    const uint64_t ways[] = {jump->taken, jump->not_taken};
    for (int way = 0; way < 2; way++) {
        g_string_append_printf(out, "BRDA:%u,%u,%d,", line, block, way);
        if (jump->taken || jump->not_taken)
            g_string_append_printf(out, "%" PRIu64 "\n", ways[way]);
        else
            g_string_append(out, "-\n");
    }
}

static void append_lcov_lines(GString *out, const struct covered_file *file)
{
    g_autoptr(GString) counts = g_string_new(NULL);
    for (guint number = 1; number < file->lines->len; number++) {
        const struct covered_line *line = &g_array_index(file->lines, struct covered_line, number);
        for (guint i = 0; line->jumps && i < line->jumps->len; i++)
            append_lcov_jump(out, number, i, &g_array_index(line->jumps, struct covered_jump, i));
        if (line->has_code)
            g_string_append_printf(counts, "DA:%u,%" PRIu64 "\n", number, line->runs);
    }
    const struct coverage_totals *totals = &file->totals;
    g_string_append_printf(out, "BRF:%zu\nBRH:%zu\n%sLF:%zu\nLH:%zu\n", totals->branches.all,
                           totals->branches.hit, counts->str, totals->lines.all, totals->lines.hit);
}

void coverage_append_lcov(GString *out, const struct report *report,
                          const struct coverage *coverage)
{
    for (guint i = 0; i < coverage->files->len; i++) {
        const struct covered_file *file = coverage->files->pdata[i];
        g_string_append(out, "TN:\nSF:");
        append_field(out, report_file_at(report, file->file)->source->path, "\n");
        g_string_append_c(out, '\n');
        append_lcov_functions(out, file);
        append_lcov_lines(out, file);
        g_string_append(out, "end_of_record\n");
    }
}
