#include <stdio.h>

#include "common/cli.h"
#include "common/terminal.h"
#include "host/engine/location.h"
#include "host/object/object.h"
#include "host/report/html.h"
#include "host/report/show.h"

// The copies in which `break NAME` would stop.
static GArray *find_copies(const struct model *model, const char *name, GError **error)
{
    struct break_location location = {.kind = BREAK_AT_FUNCTION, .name = name};
    struct resolution resolution;
    if (!location_resolve(&model, 1, &location, &resolution, error))
        return NULL;
    g_autoptr(GArray) sites = resolution.sites;
    GArray *copies = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < sites->len; i++)
        g_array_append_val(copies, g_array_index(sites, struct site, i).scope);
    return copies;
}

static bool write_page(const struct model *model, const GArray *copies, const char *path,
                       bool library_depth, GError **error)
{
    g_autoptr(report) report = report_create();
    const struct report_program *program = report_add_model(report, model);
    struct html_page page = {
        .report = report, .title = program->name, .library_depth = library_depth};
    const struct model_function *focus =
        copies ? model_function_of(model, g_array_index(copies, uint32_t, 0)) : NULL;
    if (focus && focus->declaration.file != MODEL_NONE) {
        page.focus.name = focus->name;
        page.focus.file = report_file_of(program, focus->declaration.file);
        page.focus.line = focus->declaration.line;
    }
    return html_write(&page, path, error);
}

static int run(const struct cli_args *args, GError **error)
{
    g_autoptr(model) model = object_load_briefly(args->operands[0], error);
    const char *name = cli_operand(args, 1);
    g_autoptr(GArray) copies = model && name ? find_copies(model, name, error) : NULL;
    if (!model || (name && !copies))
        return EXIT_FAILURE;
    struct show_style style = {cli_flag(args, "library"),
                               cli_flag(args, "color") || terminal_takes_colour()};
    if (cli_value(args, "html"))
        return !write_page(model, copies, cli_value(args, "html"), style.library_depth, error);

    g_autoptr(GString) out = g_string_new(NULL);
    if (copies)
        show_append_copies(out, model, copies, style);
    else if (model->has_frames)
        show_append_functions(out, model, style);
    else
        show_append_everything(out, model, style);
    fputs(out->str, stdout);
    return EXIT_SUCCESS;
}

static const struct cli_option options[] = {
    {"html", 0, "FILE", "write a page with source and instructions side by side"},
    {"library", 0, NULL, "unfold the standard library and generated code"},
    {"color", 0, NULL, "use colour also when the output is no terminal"},
    {0},
};

const struct cli_command cmd_show = {
    .name = "show",
    .summary = "Show instructions under their source lines",
    .operands = "OBJECT [FUNCTION]",
    .description = "Shows each compiled and inlined copy of FUNCTION. With no name, lists the\n"
                   "functions by size.",
    .example = "fueldbg show orders.debug net_price\n"
               "fueldbg show orders.debug --html orders.html",
    .options = {options},
    .min_operands = 1,
    .max_operands = 2,
    .outputs = {{.option = "html"}},
    .run = run,
};
