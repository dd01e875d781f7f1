#include "host/report/coverage/text.h"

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

static char *format_totals(const struct coverage_totals *totals)
{
    g_autofree char *lines = describe_fraction(totals->lines);
    g_autofree char *functions = describe_fraction(totals->functions);
    g_autofree char *branches = describe_fraction(totals->branches);
    return g_strdup_printf("%17s %17s %17s  ", lines, functions, branches);
}

static bool is_missed(const struct covered_line *line)
{
    return !line->runs.known && !line->runs.may_be_more;
}

static bool is_partly_taken(const struct covered_line *line)
{
    struct fraction branches = covered_line_branches(line);
    return line->runs.known && branches.hit + branches.unknown < branches.all;
}

static bool is_in_doubt(const struct covered_line *line)
{
    return count_is_unknown(line->runs);
}

static bool has_way_in_doubt(const struct covered_line *line)
{
    return line->runs.known && covered_line_branches(line).unknown;
}

// As in "12, 20-25". A line with no code does not break a run.
static void append_lines(GString *out, const struct covered_file *file, const char *heading,
                         bool (*is_listed)(const struct covered_line *))
{
    const char *separator = heading;
    guint first = 0, last = 0;
    for (guint number = 1; number <= file->lines->len; number++) {
        const struct covered_line *line = &g_array_index(file->lines, struct covered_line, number);
        if (number == file->lines->len || (line->has_code && !is_listed(line))) {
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
        g_autofree char *figures = format_totals(&file->totals);
        g_autofree char *title = report_file_title(report, file->file);
        g_string_append(out, figures);
        text_append_one_line(out, title, -1);
        append_lines(out, file, "  not run: ", is_missed);
        append_lines(out, file, "  a way not taken: ", is_partly_taken);
        append_lines(out, file, "  not known: ", is_in_doubt);
        append_lines(out, file, "  a way not known: ", has_way_in_doubt);
        g_string_append_c(out, '\n');
    }
    g_autofree char *figures = format_totals(&coverage->totals);
    g_string_append_printf(out, "%sTotal\n", figures);
}
