#include "host/report/html.h"

#include <string.h>

#include "common/file.h"
#include "common/json_writer.h"
#include "host/model/disassembly.h"
#include "host/model/tree.h"
#include "host/model/twins.h"
#include "host/report/coverage/text.h"
#include "host/report/profile.h"

#define ASSET(name) static const unsigned char name[]

ASSET(markup) = {
#include "page.html.inc"
};
ASSET(style) = {
#include "page.css.inc"
};
ASSET(list_script) = {
#include "list.js.inc"
};
ASSET(source_script) = {
#include "source.js.inc"
};
ASSET(code_script) = {
#include "code.js.inc"
};
ASSET(flame_script) = {
#include "flame.js.inc"
};
ASSET(main_script) = {
#include "main.js.inc"
};

// The script knows MODEL_NONE as -1.
static void put_index(struct json_writer *json, uint32_t index)
{
    if (index == MODEL_NONE)
        json_put_i64(json, NULL, -1);
    else
        json_put_u64(json, NULL, index);
}

static void put_position(struct json_writer *json, const struct report_program *program,
                         const struct model_position *position)
{
    put_index(json, position->line ? report_file_of(program, position->file) : MODEL_NONE);
    json_put_u64(json, NULL, position->line);
    json_put_u64(json, NULL, position->start);
    json_put_u64(json, NULL, position->end);
}

static void put_scopes(struct json_writer *json, const struct report_program *program)
{
    const struct model *model = program->model;
    json_begin_array(json, "scopes");
    for (uint32_t i = 0; i < model->scope_count; i++) {
        const struct model_scope *scope = &model->scopes[i];
        char label[INLINE_LABEL_SIZE];
        json_begin_array(json, NULL);
        json_put_string(json, NULL, model_function_of(model, i)->name);
        put_index(json, scope->parent);
        json_put_string(json, NULL,
                        scope->parent == MODEL_NONE ? "" : model_inline_label(model, i, label));
        json_put_u64(json, NULL, model_scope_is_library(model, i));
        put_position(json, program, &scope->call);
        json_end_array(json);
    }
    json_end_array(json);
}

static void put_instructions(struct json_writer *json, const struct report_program *program)
{
    const struct model *model = program->model;
    g_autoptr(GString) text = g_string_new(NULL);
    json_begin_array(json, "instructions");
    for (uint32_t i = 0; i < model_all_rows(model); i++) {
        model_append_row(g_string_truncate(text, 0), model, &model->rows[i]);
        json_begin_array(json, NULL);
        json_put_string(json, NULL, text->str);
        put_index(json, model->rows[i].scope);
        json_put_u64(json, NULL, program->tallies[i].count);
        json_put_u64(json, NULL, program->tallies[i].gas);
        put_position(json, program, &model->rows[i].position);
        if (i >= model->row_count)
            json_put_u64(json, NULL, model_row_address(model, i));
        json_end_array(json);
    }
    json_end_array(json);
}

static void put_programs(struct json_writer *json, const struct report *report)
{
    json_begin_array(json, "programs");
    for (guint i = 0; i < report->programs->len; i++) {
        const struct report_program *program = report->programs->pdata[i];
        if (!program->model || !program->model->row_count)
            continue;
        json_begin_object(json, NULL);
        json_put_printf(json, "name", "%s%s", program->name,
                        program->model->test_count ? " with tests" : "");
        put_scopes(json, program);
        put_instructions(json, program);
        json_end_object(json);
    }
    json_end_array(json);
}

// Opens the array for one line, in an object that has line numbers for keys.
static void begin_line(struct json_writer *json, uint32_t line)
{
    g_autofree char *key = g_strdup_printf("%u", line);
    json_begin_array(json, key);
}

static void put_file_coverage(struct json_writer *json, const struct covered_file *file)
{
    g_autofree char *note = coverage_describe(&file->totals);
    json_put_string(json, "note", note);
    json_begin_object(json, "coverage");
    for (guint number = 1; number < file->lines->len; number++) {
        const struct covered_line *line = &g_array_index(file->lines, struct covered_line, number);
        if (!line->has_code)
            continue;
        struct fraction branches = covered_line_branches(line);
        begin_line(json, number);
        json_put_u64(json, NULL, line->runs.known);
        json_put_bool(json, NULL, line->runs.may_be_more);
        json_put_u64(json, NULL, branches.hit);
        json_put_u64(json, NULL, branches.unknown);
        json_put_u64(json, NULL, branches.all);
        json_end_array(json);
    }
    json_end_object(json);
}

static void put_files(struct json_writer *json, const struct html_page *page)
{
    json_begin_array(json, "files");
    for (guint i = 0; i < page->report->files->len; i++) {
        const struct model_file *source = report_file_at(page->report, i)->source;
        g_autofree char *name = g_path_get_basename(source->short_path);
        g_autofree char *title = report_file_title(page->report, i);
        json_begin_object(json, NULL);
        json_put_string(json, "name",
                        source->origin == ORIGIN_GENERATED ? source->short_path : name);
        json_put_string(json, "title", title);
        json_put_bool(json, "library", source->origin != ORIGIN_USER);
        if (source->text)
            json_put_text(json, "text", source->text, source->size);
        else
            json_put_null(json, "text");
        for (guint k = 0; page->coverage && k < page->coverage->files->len; k++) {
            const struct covered_file *covered = page->coverage->files->pdata[k];
            if (covered->file == i)
                put_file_coverage(json, covered);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_entry(struct json_writer *json, const struct profile_entry *entry, uint32_t parent)
{
    json_begin_array(json, NULL);
    json_put_string(json, NULL, entry->name);
    put_index(json, parent);
    json_put_u64(json, NULL, entry->self.gas);
    json_put_u64(json, NULL, entry->total.gas);
    put_index(json, entry->file);
    json_put_u64(json, NULL, entry->line);
    json_end_array(json);
}

static void put_profile(struct json_writer *json, const struct report *report, bool library_depth)
{
    g_autoptr(profile) profile = profile_create(report, library_depth);
    json_begin_object(json, library_depth ? "library" : "application");
    json_put_u64(json, "gas", profile->whole.gas);
    json_begin_array(json, "lines");
    for (size_t i = 0; i < profile->line_count; i++)
        put_entry(json, &profile->lines[i], MODEL_NONE);
    json_end_array(json);
    json_begin_array(json, "stacks");
    for (size_t i = 0; i < profile->stack_count; i++) {
        const struct profile_stack *stack = &profile->stacks[i];
        struct profile_entry entry = {.name = "all", .file = MODEL_NONE};
        if (stack->function != MODEL_NONE)
            entry = profile->functions[stack->function];
        entry.self = stack->self;
        entry.total = stack->total;
        put_entry(json, &entry, stack->parent);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_page(struct json_writer *json, const struct html_page *page)
{
    json_begin_object(json, NULL);
    json_put_string(json, "title", page->title);
    json_put_string(json, "summary", page->summary);
    json_put_bool(json, "libraryDepth", page->library_depth);
    json_put_bool(json, "coverage", page->coverage != NULL);
    if (page->focus_line) {
        json_begin_array(json, "focus");
        json_put_u64(json, NULL, page->focus_file);
        json_put_u64(json, NULL, page->focus_line);
        json_end_array(json);
    }
    if (page->with_profile) {
        json_begin_object(json, "profile");
        put_profile(json, page->report, false);
        put_profile(json, page->report, true);
        json_end_object(json);
    }
    put_files(json, page);
    put_programs(json, page->report);
    json_end_object(json);
}

bool html_write(const struct html_page *page, const char *path, GError **error)
{
    if (page->report->files->len == 0)
        return error_fail(error, "cannot write %s: none of the code has a debug object", path);
    g_autoptr(GString) data = g_string_new(NULL);
    g_autoptr(json_writer) json = json_writer_create(data);
    put_page(json, page);
    // With no `<` in it, the data can neither end its element nor open a comment.
    g_auto(GStrv) pieces = g_strsplit(data->str, "<", -1);
    g_autofree char *inert = g_strjoinv("\\u003c", pieces);
    g_autofree char *script = g_strjoin("\n", (const char *)list_script, source_script, code_script,
                                        flame_script, main_script, NULL);

    // The data goes in last, so that a marker in the user's text is not taken for one of ours.
    g_autoptr(GString) html = g_string_new((const char *)markup);
    g_string_replace(html, "/*SCRIPT*/", script, 1);
    g_string_replace(html, "/*STYLE*/", (const char *)style, 1);
    g_string_replace(html, "/*DATA*/", inert, 1);
    return file_write(path, html->str, html->len, error);
}
