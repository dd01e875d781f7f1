#include "host/report/html.h"

#include <string.h>

#include "common/file.h"
#include "host/report/page_data/page_data.h"

#define DATA_MARK "/*DATA*/"

// With its style and script, as site_scons/fueldbg_build/page.py puts them together.
static const unsigned char markup[] = {
#include "page.inc"
};

static void put_page(struct json_writer *json, const struct html_page *page)
{
    json_begin_object(json, NULL);
    json_put_string(json, "title", page->title);
    json_put_bool(json, "libraryDepth", page->library_depth);
    json_put_u64(json, "runCount", page->report->run_count);
    json_put_u64(json, "failedRuns", page->report->failed_count);
    if (page->focus.name) {
        json_begin_object(json, "focus");
        json_put_string(json, "name", page->focus.name);
        json_put_u64(json, "file", page->focus.file);
        json_put_u64(json, "line", page->focus.line);
        json_end_object(json);
    }
    if (page->application_profile)
        page_put_profile(json, page);
    if (page->coverage)
        page_put_coverage(json, page->coverage);
    if (page->runs)
        json_put_json(json, "runs", page->runs);
    page_put_files(json, page);
    page_put_programs(json, page->report);
    json_end_object(json);
}

// With no `<` in it, the data can neither end its element nor open a comment.
static void append_inert(GString *out, const char *data)
{
    for (const char *bracket; (bracket = strchr(data, '<')); data = bracket + 1)
        g_string_append(g_string_append_len(out, data, bracket - data), "\\u003c");
    g_string_append(out, data);
}

bool html_write(const struct html_page *page, const char *path, GError **error)
{
    if (page->report->files->len == 0 && !page->runs)
        return error_fail(error, "cannot write %s: none of the code has a debug object", path);
    g_autoptr(GString) data = g_string_new(NULL);
    g_autoptr(json_writer) json = json_writer_create(data);
    put_page(json, page);
    const char *place = strstr((const char *)markup, DATA_MARK);
    g_autoptr(GString) html = g_string_sized_new(sizeof markup + data->len);
    g_string_append_len(html, (const char *)markup, place - (const char *)markup);
    append_inert(html, data->str);
    g_string_append(html, place + strlen(DATA_MARK));
    return file_write(path, html->str, html->len, error);
}
