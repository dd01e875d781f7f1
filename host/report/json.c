#include "host/report/json.h"

#include "common/json_writer.h"
#include "host/report/profile_text.h"

// A title takes a search of all files, so each is made once.
static char **make_titles(const struct report *report)
{
    char **titles = g_new0(char *, report->files->len + 1);
    for (uint32_t i = 0; i < report->files->len; i++)
        titles[i] = report_file_title(report, i);
    return titles;
}

static void put_cost(struct json_writer *writer, const char *key, struct cost cost)
{
    json_begin_object(writer, key);
    json_put_u64(writer, "gas", cost.gas);
    json_put_u64(writer, "instructions", cost.instructions);
    json_end_object(writer);
}

static void put_entries(struct json_writer *writer, const char *key, char *const *titles,
                        const struct profile_entry *entries, size_t count)
{
    g_autofree struct profile_entry *sorted = profile_sort_entries(entries, count);
    json_begin_array(writer, key);
    for (size_t i = 0; i < count; i++) {
        json_begin_object(writer, NULL);
        json_put_string(writer, "function", sorted[i].name);
        json_put_string(writer, "file",
                        sorted[i].file == MODEL_NONE ? NULL : titles[sorted[i].file]);
        json_put_u64(writer, "line", sorted[i].line);
        put_cost(writer, "self", sorted[i].self);
        put_cost(writer, "total", sorted[i].total);
        json_end_object(writer);
    }
    json_end_array(writer);
}

void profile_put_methods(struct json_writer *writer, const struct report *report,
                         method_extras *put_extras)
{
    g_autoptr(GArray) costs = method_table_costs(report->methods);
    json_begin_array(writer, "methods");
    for (guint i = 0; i < costs->len; i++) {
        const struct method_cost *cost = &g_array_index(costs, struct method_cost, i);
        json_begin_object(writer, NULL);
        json_put_text(writer, "contract", cost->name,
                      (size_t)(cost->method - cost->name) - strlen("::"));
        json_put_string(writer, "method", cost->method);
        json_put_u64(writer, "calls", cost->calls);
        json_put_u64(writer, "failed", cost->failed);
        json_put_u64(writer, "least", cost->least);
        json_put_u64(writer, "median", cost->median);
        json_put_u64(writer, "most", cost->most);
        json_put_u64(writer, "total", cost->total);
        if (put_extras)
            put_extras(writer, report, cost);
        json_end_object(writer);
    }
    json_end_array(writer);
}

void profile_append_json(GString *out, const struct report *report, const struct profile *profile)
{
    g_auto(GStrv) titles = make_titles(report);
    g_autoptr(json_writer) writer = json_writer_create(out);
    json_begin_object(writer, NULL);
    json_put_string(writer, "type", "profile");
    put_cost(writer, "total", profile->whole);
    profile_put_methods(writer, report, NULL);
    put_entries(writer, "functions", titles, profile->functions, profile->function_count);
    put_entries(writer, "lines", titles, profile->lines, profile->line_count);
    json_end_object(writer);
    g_string_append_c(out, '\n');
}

static void put_fraction(struct json_writer *writer, const char *key, struct fraction fraction)
{
    json_begin_object(writer, key);
    json_put_u64(writer, "hit", fraction.hit);
    json_put_u64(writer, "unknown", fraction.unknown);
    json_put_u64(writer, "all", fraction.all);
    json_end_object(writer);
}

void coverage_put_totals(struct json_writer *writer, const struct coverage_totals *totals)
{
    json_begin_object(writer, "totals");
    put_fraction(writer, "lines", totals->lines);
    put_fraction(writer, "functions", totals->functions);
    put_fraction(writer, "branches", totals->branches);
    json_end_object(writer);
}

static void put_count(struct json_writer *writer, const char *key, struct count count)
{
    if (count_is_unknown(count))
        json_put_null(writer, key);
    else
        json_put_u64(writer, key, count.known);
}

static void put_lines(struct json_writer *writer, const struct covered_file *file)
{
    json_begin_array(writer, "lines");
    for (guint number = 1; number < file->lines->len; number++) {
        const struct covered_line *line = &g_array_index(file->lines, struct covered_line, number);
        if (!line->has_code)
            continue;
        json_begin_object(writer, NULL);
        json_put_u64(writer, "line", number);
        put_count(writer, "count", line->runs);
        json_begin_array(writer, "branches");
        for (guint i = 0; line->ways && i < line->ways->len; i++)
            put_count(writer, NULL, g_array_index(line->ways, struct covered_way, i).taken);
        json_end_array(writer);
        json_end_object(writer);
    }
    json_end_array(writer);
}

static void put_functions(struct json_writer *writer, const struct covered_file *file)
{
    json_begin_array(writer, "functions");
    for (guint i = 0; i < file->functions->len; i++) {
        const struct covered_function *function =
            &g_array_index(file->functions, struct covered_function, i);
        json_begin_object(writer, NULL);
        json_put_string(writer, "function", function->name);
        json_put_u64(writer, "line", function->line);
        put_count(writer, "count", function->calls);
        json_end_object(writer);
    }
    json_end_array(writer);
}

void coverage_append_json(GString *out, const struct report *report,
                          const struct coverage *coverage)
{
    g_autoptr(json_writer) writer = json_writer_create(out);
    json_begin_object(writer, NULL);
    json_put_string(writer, "type", "coverage");
    coverage_put_totals(writer, &coverage->totals);
    json_begin_array(writer, "files");
    for (guint i = 0; i < coverage->files->len; i++) {
        const struct covered_file *file = coverage->files->pdata[i];
        g_autofree char *title = report_file_title(report, file->file);
        json_begin_object(writer, NULL);
        json_put_string(writer, "file", title);
        json_put_string(writer, "path", report_file_at(report, file->file)->source->path);
        coverage_put_totals(writer, &file->totals);
        put_functions(writer, file);
        put_lines(writer, file);
        json_end_object(writer);
    }
    json_end_array(writer);
    json_end_object(writer);
    g_string_append_c(out, '\n');
}
