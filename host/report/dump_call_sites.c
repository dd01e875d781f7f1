// A remark for each inlined copy, as LLVM's inliner makes them.
#include <inttypes.h>

#include "host/model/call_site.h"
#include "host/report/dump_context.h"

enum { VALUE_COLUMN = 21 };

static void put_remark(struct dump *dump, uint32_t scope)
{
    dump_printf(dump, "remark: ");
    dump_position(dump, &dump->model->scopes[scope].call);
    dump_printf(dump, ": %s inlined into %s at callsite ", dump_function_name(dump, scope),
                dump_function_name(dump, model_root_of(dump->model, scope)));
    call_site_append(dump->line, dump->model, scope);
    dump_end_line(dump);
}

static void put_text(struct dump *dump, const char *label, const char *text)
{
    dump_text(dump, "", label, -VALUE_COLUMN);
    dump_yaml_string(dump, text);
    dump_end_line(dump);
}

static void put_location(struct dump *dump, const char *label,
                         const struct model_position *position)
{
    dump_text(dump, "", label, -VALUE_COLUMN);
    dump_yaml_position(dump, position);
    dump_end_line(dump);
}

static void put_number(struct dump *dump, const char *separator, const char *label, int64_t number)
{
    put_text(dump, "  - String:", separator);
    dump_printf(dump, "%-*s'%" PRId64 "'", VALUE_COLUMN, label, number);
    dump_end_line(dump);
}

static void put_function(struct dump *dump, const char *label, uint32_t scope)
{
    const struct model_function *function = model_function_of(dump->model, scope);
    put_text(dump, label, function->name);
    put_location(dump, "    DebugLoc:", &function->declaration);
}

static void put_plain_line(struct dump *dump, const char *text)
{
    g_string_append(dump->line, text);
    dump_end_line(dump);
}

// The arguments' values, joined, are the text of the remark.
static void put_document(struct dump *dump, uint32_t scope)
{
    const struct model *model = dump->model;
    uint32_t root = model_root_of(model, scope);
    put_plain_line(dump, "--- !Passed");
    put_plain_line(dump, "Pass:                inline");
    put_plain_line(dump, "Name:                Inlined");
    put_location(dump, "DebugLoc:", &model->scopes[scope].call);
    put_text(dump, "Function:", dump_function_name(dump, root));
    put_plain_line(dump, "Args:");
    put_function(dump, "  - Callee:", scope);
    put_text(dump, "  - String:", " inlined into ");
    put_function(dump, "  - Caller:", root);
    for (uint32_t it = scope; it != root; it = model->scopes[it].parent) {
        struct call_site site = call_site_of(model, it);
        put_text(dump, "  - String:", it == scope ? " at callsite " : " @ ");
        put_text(dump, "  - String:", site.caller);
        put_number(dump, ":", "  - Line:", site.line);
        put_number(dump, ":", "  - Column:", site.column);
        if (site.discriminator)
            put_number(dump, ".", "  - Disc:", site.discriminator);
    }
    put_text(dump, "  - String:", ";");
    put_plain_line(dump, "...");
}

bool dump_call_sites(const struct model *model, const struct dump_options *options, FILE *out,
                     GError **error)
{
    g_autoptr(dump) dump = dump_create_for_frames(model, options, out, error);
    if (!dump)
        return false;
    for (uint32_t i = 0; i < dump->tree->count_with_twins; i++) {
        uint32_t scope = dump->tree->order[i];
        if (dump->shown[scope] && model->scopes[scope].parent != MODEL_NONE)
            (options->yaml ? put_document : put_remark)(dump, scope);
    }
    return true;
}
