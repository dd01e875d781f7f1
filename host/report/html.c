#include "host/report/html.h"

#include <string.h>

#include "common/file.h"
#include "host/report/page_data/page_data.h"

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
    if (page->with_profile)
        page_put_profile(json, page);
    if (page->coverage)
        page_put_coverage(json, page->coverage);
    if (page->runs)
        json_put_json(json, "runs", page->runs);
    page_put_files(json, page);
    page_put_programs(json, page->report);
    json_end_object(json);
}

bool html_write(const struct html_page *page, const char *path, GError **error)
{
    if (page->report->files->len == 0 && !page->runs)
        return error_fail(error, "cannot write %s: none of the code has a debug object", path);
    g_autoptr(GString) data = g_string_new(NULL);
    g_autoptr(json_writer) json = json_writer_create(data);
    put_page(json, page);
    // With no `<` in it, the data can neither end its element nor open a comment.
    g_auto(GStrv) pieces = g_strsplit(data->str, "<", -1);
    g_autofree char *inert = g_strjoinv("\\u003c", pieces);
    g_autoptr(GString) html = g_string_new((const char *)markup);
    g_string_replace(html, "/*DATA*/", inert, 1);
    return file_write(path, html->str, html->len, error);
}
