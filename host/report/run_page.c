#include "host/report/run_page.h"

#include "host/report/page_data/page_data.h"

// Each run becomes JSON as it is added, so that a large suite keeps no records.
struct run_page {
    struct report *report;
    char *project;
    GString *runs;
    struct json_writer *json;
};

struct run_page *run_page_create(void)
{
    struct run_page *page = g_new0(struct run_page, 1);
    page->report = report_create();
    page->runs = g_string_new(NULL);
    page->json = json_writer_create(page->runs);
    json_begin_array(page->json, NULL);
    return page;
}

void run_page_destroy(struct run_page *page)
{
    if (!page)
        return;
    json_writer_destroy(page->json);
    g_string_free(page->runs, true);
    report_destroy(page->report);
    g_free(page->project);
    g_free(page);
}

static void begin_run(struct run_page *page, uint64_t number, const char *name, bool passed)
{
    page->report->run_count++;
    page->report->failed_count += !passed;
    json_begin_object(page->json, NULL);
    json_put_u64(page->json, "number", number);
    json_put_string(page->json, "name", name);
    json_put_bool(page->json, "passed", passed);
}

void run_page_add_numbered(struct run_page *page, const struct launch_plan *plan,
                           const struct run_record *record, const char *name, uint64_t number)
{
    if (!page->project)
        page->project = g_path_get_basename(plan->root ?: record->run->package ?: name);
    begin_run(page, number, name, record->verdict.kind == VERDICT_PASSED);
    page_put_run(page->json, page->report, plan->replay, record);
    json_end_object(page->json);
}

void run_page_add(struct run_page *page, const struct launch_plan *plan,
                  const struct run_record *record, const char *name)
{
    run_page_add_numbered(page, plan, record, name, page->report->run_count + 1);
}

void run_page_add_unrun(struct run_page *page, const struct unrun_entry *entry)
{
    begin_run(page, entry->number, entry->name, !entry->is_failure);
    json_put_string(page->json, "onNode", entry->result);
    json_put_printf(page->json, "outcome", "Not run here: %s", entry->cause);
    json_end_object(page->json);
}

bool run_page_write(struct run_page *page, const char *title, const char *path, GError **error)
{
    if (page->report->run_count == 0)
        return error_fail(error, "cannot write %s: nothing ran", path);
    json_end_array(page->json);
    struct html_page whole = {
        .report = page->report, .title = title ?: page->project, .runs = page->runs->str};
    return html_write(&whole, path, error);
}
