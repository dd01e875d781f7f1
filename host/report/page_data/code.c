// The source files, and each program's functions, scopes, instructions and calls.
#include "host/model/code.h"

#include "host/model/disassembly.h"
#include "host/model/tree.h"
#include "host/model/twins.h"
#include "host/report/page_data/page_data.h"

void page_put_files(struct json_writer *json, const struct html_page *page)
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
                page_put_file_coverage(json, page->report, covered);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_line(struct json_writer *json, const struct report_program *program,
                     const struct model_position *position)
{
    page_put_index(json, NULL,
                   position->line ? report_file_of(program, position->file) : MODEL_NONE);
    json_put_u64(json, NULL, position->line);
}

static void put_position(struct json_writer *json, const struct report_program *program,
                         const struct model_position *position)
{
    put_line(json, program, position);
    json_put_u64(json, NULL, position->start);
    json_put_u64(json, NULL, position->end);
}

static void put_functions(struct json_writer *json, const struct report_program *program)
{
    const struct model *model = program->model;
    json_begin_array(json, "functions");
    for (uint32_t i = 0; i < model->function_count; i++) {
        const struct model_function *function = &model->functions[i];
        json_begin_array(json, NULL);
        json_put_string(json, NULL, function->name);
        put_line(json, program, &function->declaration);
        json_put_bool(json, NULL, model_file_is_library(model, function->declaration.file));
        json_end_array(json);
    }
    json_end_array(json);
}

static void put_scopes(struct json_writer *json, const struct report_program *program)
{
    const struct model *model = program->model;
    json_begin_array(json, "scopes");
    for (uint32_t i = 0; i < model->scope_count; i++) {
        const struct model_scope *scope = &model->scopes[i];
        char label[INLINE_LABEL_SIZE];
        json_begin_array(json, NULL);
        json_put_u64(json, NULL, scope->function);
        page_put_index(json, NULL, scope->parent);
        json_put_string(json, NULL,
                        scope->parent == MODEL_NONE ? "" : model_inline_label(model, i, label));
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
        page_put_index(json, NULL, model->rows[i].scope);
        json_put_u64(json, NULL, program->tallies[i].count);
        json_put_u64(json, NULL, program->tallies[i].gas);
        put_position(json, program, &model->rows[i].position);
        if (i >= model->row_count)
            json_put_u64(json, NULL, model_row_address(model, i));
        json_end_array(json);
    }
    json_end_array(json);
}

// A call into shared code that does not tell whose it is may lead to any of those functions.
static void put_callees(struct json_writer *json, const struct model *model, uint32_t call,
                        uint32_t target)
{
    const struct model_row *known = model_row_after_call(model, &model->rows[call], target), *row;
    for (uint32_t i = 0; (row = model_nth_row(model, target, i)); i++) {
        if ((known && row != known) || row->scope == MODEL_NONE)
            continue;
        json_begin_array(json, NULL);
        json_put_u64(json, NULL, call);
        json_put_u64(json, NULL, model_root_of(model, row->scope));
        json_end_array(json);
    }
}

static void put_calls(struct json_writer *json, const struct model *model)
{
    json_begin_array(json, "calls");
    for (uint32_t i = 0, target; i < model_all_rows(model); i++) {
        if (model_call_target(model, model_row_address(model, i), &target))
            put_callees(json, model, i, target);
    }
    json_end_array(json);
}

static bool has_code(const struct report_program *program)
{
    return program->model && program->model->row_count;
}

uint32_t page_program_index(const struct report *report, const struct model *model)
{
    for (guint i = 0, index = 0; i < report->programs->len; i++) {
        const struct report_program *program = report->programs->pdata[i];
        if (has_code(program) && program->model == model)
            return index;
        index += has_code(program);
    }
    return MODEL_NONE;
}

void page_put_programs(struct json_writer *json, const struct report *report)
{
    json_begin_array(json, "programs");
    for (guint i = 0; i < report->programs->len; i++) {
        const struct report_program *program = report->programs->pdata[i];
        if (!has_code(program))
            continue;
        json_begin_object(json, NULL);
        json_put_printf(json, "name", "%s%s", program->name,
                        program->model->test_count ? " with tests" : "");
        put_functions(json, program);
        put_scopes(json, program);
        put_instructions(json, program);
        put_calls(json, program->model);
        json_end_object(json);
    }
    json_end_array(json);
}
