// fueldbg attach: debugs a program on an agent that is already listening.
#include "host/cli/debug.h"
#include "host/cli/launch_options.h"
#include "host/daemon/client.h"
#include "host/find/finder.h"
#include "host/launch/labels.h"

static const struct cli_option options[] = {
    {"object", 'e', "OBJECT", "a debug object or project of code that will run; may be repeated"},
    LAUNCH_PROFILE_OPTION,
    LAUNCH_QUIET_OPTION,
    {0},
};

static int run(const struct cli_args *args, GError **error)
{
    g_autofree const char **paths = cli_values(args, "object");
    g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func((GDestroyNotify)model_destroy);
    g_autoptr(finder) objects = finder_create(launch_context_from_args(args), NULL, true);
    struct build_request how = {.profile = cli_value(args, "build-profile")};
    for (const char **path = paths; *path; path++)
        if (!finder_load_given(objects, *path, &how, models, error))
            return 1;
    if (!*paths)
        daemon_catch_up(&launch_terminal_context);
    g_autoptr(id_names) names = id_names_create();
    if (!labels_load(names, NULL, &launch_terminal_context, error))
        return 1;
    struct session_options target = {.address = cli_operand(args, 0),
                                     .models = (const struct model *const *)models->pdata,
                                     .model_count = models->len,
                                     .source = finder_source(objects),
                                     .names = names};
    struct debug_result result;
    if (!debug_attach(args, &target, &result, error))
        return 1;
    // How the program ends is for whoever runs it to report.
    return result.command_failed;
}

const struct cli_command cmd_attach = {
    .name = "attach",
    .summary = "Debug a program in fuel-sim, or in any VM with the agent inside",
    .operands = "HOST:PORT",
    .description =
        "Stops the program and gives a prompt, where `help` lists the commands. Source comes\n"
        "from the objects given, or else from those that fueldbg has built for the same code,\n"
        "or from the project around you.\n"
        "\n"
        "An agent on this machine leaves its token in a private file. For any other, set\n"
        "FUELDBG_TOKEN on both sides.",
    .example = "fueldbg attach 127.0.0.1:4700 -e orders.debug\n"
               "fueldbg attach 127.0.0.1:4700 --batch -ex 'break money.sw:13' -ex continue -ex bt",
    .options = {options, debug_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
