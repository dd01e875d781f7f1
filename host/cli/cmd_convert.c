#include <stdio.h>
#include <string.h>

#include "common/cli.h"
#include "common/file.h"
#include "host/forc/convert.h"
#include "host/model/conventions.h"
#include "host/object/object.h"

static bool read_options(const struct cli_args *args, struct forc_outputs *outputs, GError **error)
{
    for (const char *const *map = outputs->prefix_maps; *map; map++)
        if (!strchr(*map, '='))
            return error_usage(error, "--prefix-map takes OLD=NEW, not '%s'", *map);
    outputs->listing = cli_value(args, "listing");
    outputs->abi = cli_value(args, "abi");
    outputs->forc_version = cli_value(args, "forc-version");
    if (outputs->forc_version && !forc_release_parse(outputs->forc_version))
        return error_usage(error, "--forc-version takes a release such as 0.66.4, not '%s'",
                           outputs->forc_version);
    outputs->bytecode = cli_need(args, "bytecode", error);
    outputs->map = outputs->bytecode ? cli_need(args, "map", error) : NULL;
    return outputs->map;
}

static int run(const struct cli_args *args, GError **error)
{
    g_autofree const char **prefix_maps = cli_values(args, "prefix-map");
    struct forc_outputs outputs = {.prefix_maps = prefix_maps};
    const char *object =
        read_options(args, &outputs, error) ? cli_need(args, "output", error) : NULL;
    if (!object)
        return 1;
    g_autoptr(model) converted = forc_convert(&outputs, error);
    g_autoptr(GBytes) encoded = converted ? object_encode(converted, error) : NULL;
    if (!encoded ||
        !file_write(object, g_bytes_get_data(encoded, NULL), g_bytes_get_size(encoded), error))
        return 1;
    if (!converted->has_frames)
        fprintf(stderr, "fueldbg: %s\n", FORC_PLAIN_NOTICE);
    return 0;
}

static const struct cli_option options[] = {
    {"bytecode", 0, "FILE", "the program, NAME.bin"},
    {"map", 0, "FILE", "its source map: the JSON of `forc build -g`, or debug_symbols.obj"},
    {"listing", 0, "FILE", "what `forc build --ir final print-md --asm final` printed"},
    {"abi", 0, "FILE", "its ABI, NAME-abi.json, for decoding logs and errors"},
    {"prefix-map", 0, "OLD=NEW", "look under NEW for sources compiled under OLD; repeatable"},
    {"forc-version", 0, "VERSION", "the compiler's release, for running its tests as it does"},
    {"output", 'o', "OBJECT", "the debug object to write"},
    {0},
};

const struct cli_command cmd_convert = {
    .name = "convert",
    .summary = "Make a debug object from what forc emitted",
    .description =
        "The object holds the bytecode, DWARF, the ABI and the sources, which must be as\n"
        "they were compiled. With a listing from forc 0.71 or later it has functions,\n"
        "inline frames, variables and tests; without one, only lines.\n"
        "Inside a project, `fueldbg build` runs forc and converts in one step.",
    .example = "forc build --ir final print-md --asm final -g \"$PWD/map.json\" > listing.txt\n"
               "fueldbg convert --bytecode out/debug/app.bin --map map.json --listing listing.txt "
               "-o app.debug",
    .options = {options},
    .outputs = {{.option = "output"}},
    .run = run,
};
