#include "host/dap/console.h"

#include "host/dap/target.h"
#include "host/engine/commands/console.h"

static void collect(void *output, G_GNUC_UNUSED bool is_message, const char *text)
{
    g_string_append(output, text);
}

void dap_open_console(struct dap_adapter *adapter)
{
    struct console_options options = {
        .write = collect,
        .user = adapter->console_output,
        .plan = adapter->target->plan,
        .run = dap_target_run(adapter->target),
        .directory = adapter->target->context.directory,
        .asynchronous = true,
    };
    adapter->console = console_create(adapter->session, &options);
}

char *dap_console_result(struct dap_adapter *adapter, const char *line, GError **error)
{
    g_string_truncate(adapter->console_output, 0);
    if (!console_execute(adapter->console, line, error))
        return NULL;
    return g_strchomp(g_strdup(adapter->console_output->str));
}
