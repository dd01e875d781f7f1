#include "host/report/profile_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

enum { SOURCE_WIDTH = 56 };

static int descending(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int dearest_first(const void *left, const void *right)
{
    const struct profile_entry *a = left, *b = right;
    int order = descending(a->self.gas, b->self.gas);
    order = order ? order : descending(a->total.gas, b->total.gas);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : descending(b->line, a->line);
}

struct profile_entry *profile_sort_entries(const struct profile_entry *entries, size_t count)
{
    struct profile_entry *sorted = g_memdup2(entries, count * sizeof *sorted);
    if (sorted)
        qsort(sorted, count, sizeof *sorted, dearest_first);
    return sorted;
}

static void append_figures(GString *out, const struct profile_entry *entry, struct cost whole)
{
    double percent = 100.0 / (double)MAX(whole.gas, 1);
    g_string_append_printf(
        out, "%10" PRIu64 " %5.1f%% %10" PRIu64 " %5.1f%% %10" PRIu64 " %10" PRIu64 "  ",
        entry->self.gas, percent * (double)entry->self.gas, entry->total.gas,
        percent * (double)entry->total.gas, entry->self.instructions, entry->total.instructions);
}

static void append_position(GString *out, const struct report *report,
                            const struct profile_entry *entry)
{
    g_autofree char *title = report_file_title(report, entry->file);
    text_append_one_line(out, title, -1);
    g_string_append_printf(out, ":%" PRIu32, entry->line);
}

static void append_function(GString *out, const struct report *report,
                            const struct profile_entry *entry)
{
    text_append_one_line(out, entry->name, -1);
    if (entry->file == MODEL_NONE)
        return;
    g_string_append(out, "  ");
    append_position(out, report, entry);
}

static void append_line(GString *out, const struct report *report,
                        const struct profile_entry *entry)
{
    append_position(out, report, entry);
    const struct report_file *file = report_file_at(report, entry->file);
    size_t length = 0;
    const char *line = model_line_text(file->model, file->index, entry->line, &length);
    if (!line)
        return;
    g_autofree char *text = g_strstrip(g_utf8_make_valid(line, (gssize)length));
    bool is_long = g_utf8_strlen(text, -1) > SOURCE_WIDTH;
    g_string_append(out, "  ");
    text_append_one_line(out, text,
                         is_long ? g_utf8_offset_to_pointer(text, SOURCE_WIDTH - 3) - text : -1);
    g_string_append(out, is_long ? "..." : "");
}

struct cost_table {
    const char *subject;
    const struct profile_entry *entries;
    size_t count;
    void (*append_subject)(GString *, const struct report *, const struct profile_entry *);
};

static void append_table(GString *out, const struct report *report, struct cost_table table,
                         struct cost whole, size_t top)
{
    if (table.count == 0)
        return;
    g_autofree struct profile_entry *sorted = profile_sort_entries(table.entries, table.count);
    g_string_append_printf(out, "\n%17s %17s %21s\n", "Self", "Total", "Instructions");
    g_string_append_printf(out, "%10s %6s %10s %6s %10s %10s  %s\n", "gas", "%", "gas", "%", "self",
                           "total", table.subject);
    for (size_t i = 0; i < MIN(top, table.count); i++) {
        append_figures(out, &sorted[i], whole);
        table.append_subject(out, report, &sorted[i]);
        g_string_append_c(out, '\n');
    }
    if (top < table.count)
        g_string_append_printf(out, "%57s  and %zu more (--top 0 shows all)\n", "",
                               table.count - top);
}

void profile_append_tables(GString *out, const struct report *report, const struct profile *profile,
                           size_t top)
{
    struct cost_table functions = {"Function", profile->functions, profile->function_count,
                                   append_function};
    struct cost_table lines = {"Line", profile->lines, profile->line_count, append_line};
    append_table(out, report, functions, profile->whole, top);
    append_table(out, report, lines, profile->whole, top);
}
