// The options of a command, as its parser and its help both list them.

#include "common/cli.h"

static const struct cli_option help_option = {"help", 'h', NULL, "show this help"};

const struct cli_option **cli_options_of(const struct cli_command *command)
{
    GPtrArray *all = g_ptr_array_new();
    for (size_t group = 0; group < CLI_MAX_OPTION_GROUPS; group++) {
        for (const struct cli_option *it = command->options[group]; it && it->name; it++)
            g_ptr_array_add(all, (void *)it);
    }
    g_ptr_array_add(all, (void *)&help_option);
    g_ptr_array_add(all, NULL);
    return (const struct cli_option **)g_ptr_array_free(all, false);
}
