// The gas profile at both depths, and the coverage.
#include "host/report/json.h"
#include "host/report/page_data/page_data.h"
#include "host/report/profile.h"

static void put_entries(struct json_writer *json, const char *key,
                        const struct profile_entry *entries, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_begin_array(json, NULL);
        json_put_string(json, NULL, entries[i].name);
        json_put_u64(json, NULL, entries[i].self.gas);
        json_put_u64(json, NULL, entries[i].total.gas);
        page_put_index(json, NULL, entries[i].file);
        json_put_u64(json, NULL, entries[i].line);
        json_end_array(json);
    }
    json_end_array(json);
}

static void put_depth(struct json_writer *json, const char *key, const struct profile *profile)
{
    json_begin_object(json, key);
    put_entries(json, "functions", profile->functions, profile->function_count);
    put_entries(json, "lines", profile->lines, profile->line_count);
    json_begin_array(json, "stacks");
    for (size_t i = 0; i < profile->stack_count; i++) {
        const struct profile_stack *stack = &profile->stacks[i];
        json_begin_array(json, NULL);
        page_put_index(json, NULL, stack->function);
        page_put_index(json, NULL, stack->parent);
        json_put_u64(json, NULL, stack->self.gas);
        json_put_u64(json, NULL, stack->total.gas);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_program(struct json_writer *json, const struct report *report,
                        const struct method_cost *cost)
{
    json_put_string(json, "name", cost->name);
    page_put_index(json, "program", page_program_index(report, cost->model));
}

void page_put_profile(struct json_writer *json, const struct html_page *page)
{
    json_begin_object(json, "profile");
    json_put_u64(json, "instructions", page->application_profile->whole.instructions);
    profile_put_methods(json, page->report, put_program);
    put_depth(json, "application", page->application_profile);
    put_depth(json, "library", page->library_profile);
    json_end_object(json);
}

void page_put_coverage(struct json_writer *json, const struct coverage *coverage)
{
    json_begin_object(json, "coverage");
    coverage_put_totals(json, &coverage->totals);
    json_begin_array(json, "files");
    for (guint i = 0; i < coverage->files->len; i++)
        json_put_u64(json, NULL, ((const struct covered_file *)coverage->files->pdata[i])->file);
    json_end_array(json);
    json_end_object(json);
}

static void put_count(struct json_writer *json, struct count count)
{
    json_put_u64(json, NULL, count.known);
    json_put_bool(json, NULL, count.may_be_more);
}

static void put_covered_line(struct json_writer *json, const char *source, guint number,
                             const struct covered_line *line)
{
    enum { LONGEST_SUBJECT = 400 }; // bytes, of which the page shows the start
    g_autofree char *key = g_strdup_printf("%u", number);
    json_begin_array(json, key);
    put_count(json, line->runs);
    json_begin_array(json, NULL);
    for (guint i = 0; line->ways && i < line->ways->len; i++) {
        const struct covered_way *way = &g_array_index(line->ways, struct covered_way, i);
        json_begin_array(json, NULL);
        put_count(json, way->taken);
        json_put_text(json, NULL, source + way->name.start,
                      MIN(way->name.end - way->name.start, LONGEST_SUBJECT));
        json_put_string(json, NULL, way->name.outcome);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_array(json);
}

void page_put_file_coverage(struct json_writer *json, const struct report *report,
                            const struct covered_file *file)
{
    json_begin_object(json, "coverage");
    coverage_put_totals(json, &file->totals);
    json_begin_object(json, "lines");
    for (guint number = 1; number < file->lines->len; number++) {
        const struct covered_line *line = &g_array_index(file->lines, struct covered_line, number);
        if (line->has_code)
            put_covered_line(json, report_file_at(report, file->file)->source->text, number, line);
    }
    json_end_object(json);
    json_begin_array(json, "functions");
    for (guint i = 0; i < file->functions->len; i++) {
        const struct covered_function *function =
            &g_array_index(file->functions, struct covered_function, i);
        json_begin_array(json, NULL);
        json_put_string(json, NULL, function->name);
        json_put_u64(json, NULL, function->line);
        put_count(json, function->calls);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}
