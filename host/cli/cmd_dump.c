#include <string.h>

#include "common/cli.h"
#include "common/text.h"
#include "host/object/object.h"
#include "host/report/dump.h"

static const struct dump_kind {
    const char *name;
    dump_view *print;
} views[] = {{"inlines", dump_inlines}, {"lines", dump_lines}, {"callsites", dump_call_sites}};

static dump_view *find_view(const char *name, GError **error)
{
    const char *nearest = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        if (strcmp(views[i].name, name) == 0)
            return views[i].print;
        text_keep_nearest(name, views[i].name, &nearest);
    }
    if (nearest)
        error_set(error, ERROR_USAGE, "unknown view '%s'; did you mean %s?", name, nearest);
    else
        error_set(error, ERROR_USAGE, "unknown view '%s'; there are inlines, lines and callsites",
                  name);
    return NULL;
}

static bool check_options(dump_view *view, const struct dump_options *options, GError **error)
{
    if (options->loc && (view != dump_lines || options->yaml))
        return error_usage(error, "--loc is a form of `dump lines`, and not of its YAML");
    if (options->tree && view != dump_inlines)
        return error_usage(error, "--tree is for `dump inlines`");
    if (options->root && view == dump_call_sites)
        return error_usage(error, "--root is for `dump inlines` and `dump lines`");
    return true;
}

static int run(const struct cli_args *args, GError **error)
{
    struct dump_options options = {
        .function = cli_operand(args, 2),
        .yaml = cli_flag(args, "yaml"),
        .library = cli_flag(args, "library"),
        .root = cli_flag(args, "root"),
        .tree = cli_flag(args, "tree"),
        .loc = cli_flag(args, "loc"),
    };
    dump_view *view = find_view(cli_operand(args, 0), error);
    if (!view || !check_options(view, &options, error))
        return 1;
    g_autoptr(model) model = object_load_lines(cli_operand(args, 1), error);
    return model && view(model, &options, stdout, error) ? 0 : 1;
}

static const struct cli_option options[] = {
    {"yaml", 0, NULL, "print YAML; for callsites, LLVM's remark documents"},
    {"library", 0, NULL, "unfold what the standard library inlines into itself"},
    {"root", 0, NULL, "fold each position to its outermost frame, as forc's map does"},
    {"tree", 0, NULL, "inlines: leave out the positions of the instructions"},
    {"loc", 0, NULL, "lines: print .loc directives between the instructions"},
    {0},
};

const struct cli_command cmd_dump = {
    .name = "dump",
    .summary = "Print what the compiler inlined where",
    .operands = "inlines|lines|callsites OBJECT [FUNCTION]",
    .description =
        "inlines prints each function's tree of inlined copies and calls, and then the\n"
        "positions of its instructions. lines prints the line table, with a row for each\n"
        "inlined call too. callsites prints a remark for each inlined copy; what follows\n"
        "\"at callsite\" names that copy, and works as a breakpoint location.",
    .example = "fueldbg dump inlines orders.debug main --tree\n"
               "fueldbg dump lines orders.debug --loc\n"
               "fueldbg dump callsites orders.debug --yaml",
    .options = {options},
    .min_operands = 2,
    .max_operands = 3,
    .run = run,
};
