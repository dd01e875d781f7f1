#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/version.h"

extern const struct cli_command cmd_dap;

static const struct cli_option options[] = {
    {"serve", 's', NULL, "serve an editor, as `fueldbg dap` does"},
    {"version", 'V', NULL, "show the version"},
    {0},
};

static bool is_original(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return real && !g_str_has_suffix(real, "/fueldbg") && access(real, X_OK) == 0;
}

// Ours hides the original on PATH, and `forc debug` should still reach that one's prompt.
static int run_original(char **argv, GError **error)
{
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ?: "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, "forc-debug", NULL);
        if (g_path_is_absolute(path) && is_original(path) && execv(path, argv) != 0)
            return error_fail(error, "cannot run %s: %s", path, g_strerror(errno));
    }
    return error_usage(error, "this forc-debug serves editors, with --serve; for a prompt, use "
                              "`fueldbg run TRANSACTION.json` or `fueldbg test`");
}

static int run(const struct cli_args *args, GError **error)
{
    if (cli_flag(args, "version"))
        return printf("forc-debug (fueldbg) %s\n", FUELDBG_VERSION) < 0;
    return cli_flag(args, "serve") ? cmd_dap.run(args, error) : run_original(args->argv, error);
}

const struct cli_command cmd_forc_debug = {
    .name = "forc-debug",
    .summary = "Stand in for forc-debug, which the Sway extension of VS Code starts",
    .operands = "[URL]",
    .description = "This is what fueldbg does when it is run under the name forc-debug. Without\n"
                   "--serve it hands over to the original forc-debug, if that is on PATH too.",
    .example = "forc-debug --serve",
    .options = {options},
    .max_operands = 1,
    .run = run,
};
