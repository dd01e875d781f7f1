#include <unistd.h>

#include "common/cli.h"
#include "host/daemon/client.h"
#include "host/dap/dap.h"

static const struct cli_option options[] = {
    {"no-daemon", 0, NULL, "do the work in this process even if the daemon is up"},
    {0},
};

static int run(const struct cli_args *args, GError **error)
{
    struct dap_options streams = {.input = STDIN_FILENO, .output = STDOUT_FILENO, .hangup = -1};
    if (cli_flag(args, "no-daemon") || !daemon_serve_editor(streams.input, streams.output, error))
        dap_serve(&streams, error);
    return 0;
}

const struct cli_command cmd_dap = {
    .name = "dap",
    .summary = "Serve an editor, with the Debug Adapter Protocol on the standard streams",
    .operands = "",
    .description =
        "An editor starts this command by itself. Its `launch` takes a `program`: a .sw\n"
        "file, a package, a debug object or a transaction file. Its `attach` takes the\n"
        "`address` of an agent.",
    .example = "fueldbg dap",
    .options = {options},
    .run = run,
};
