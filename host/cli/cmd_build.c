#include <stdio.h>

#include "common/file.h"
#include "host/build/build.h"
#include "host/cli/launch_options.h"

static bool is_wanted(const struct build_product *product, bool tests)
{
    return product->object && !product->is_dependency && product->has_tests == tests;
}

static bool copy_object(const struct build *build, bool tests, const char *target, GError **error)
{
    const struct build_product *chosen = NULL;
    for (guint i = 0; i < build->products->len; i++) {
        const struct build_product *product = build->products->pdata[i];
        if (!is_wanted(product, tests))
            continue;
        if (chosen)
            return error_usage(
                error,
                "-o takes one object, and the workspace has %s and %s: choose with --package",
                chosen->package, product->package);
        chosen = product;
    }
    if (!chosen)
        return error_fail(error, "a library without tests has no code to make an object of");
    size_t size = 0;
    g_autofree char *content = file_read(chosen->object, FILE_SIZE_LIMIT, &size, error);
    return content && file_write(target, content, size, error);
}

static int run(const struct cli_args *args, GError **error)
{
    struct build_request request =
        launch_build_request(args, cli_operand(args, 0), cli_flag(args, "tests"));
    g_autoptr(build) built = build_project(&request, launch_context_from_args(args), error);
    if (!built)
        return 1;
    const char *output = cli_value(args, "output");
    if (output)
        return copy_object(built, request.tests, output, error) ? 0 : 1;
    for (guint i = 0; i < built->products->len; i++) {
        const struct build_product *product = built->products->pdata[i];
        if (is_wanted(product, request.tests))
            puts(product->object);
    }
    return 0;
}

static const struct cli_option options[] = {
    {"tests", 0, NULL, "build the unit tests"},
    {"output", 'o', "OBJECT", "also write the debug object here"},
    {0},
};

const struct cli_command cmd_build = {
    .name = "build",
    .summary = "Compile a package or workspace with forc, and make its debug objects",
    .operands = "[DIR]",
    .description =
        "Prints the path of each package's object, unless -o is given. The objects, and\n"
        "those of contract dependencies, also go in the store, where attach and replay\n"
        "find them. forc runs only if an input has changed, and its out/ is left alone.",
    .example = "fueldbg build\nfueldbg build examples/sway/vault --release -o vault.debug",
    .options = {options, launch_build_options},
    .max_operands = 1,
    .outputs = {{.option = "output"}},
    .run = run,
};
