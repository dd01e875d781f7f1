#include "host/dap/console.h"

#include "host/dap/target.h"
#include "host/engine/commands/console.h"

static void collect(void *adapter, G_GNUC_UNUSED bool is_message, const char *text)
{
    g_string_append(((struct dap_adapter *)adapter)->console_output, text);
}

static bool add_call(void *adapter, const char *words, GError **error)
{
    struct dap_target *target = ((struct dap_adapter *)adapter)->target;
    target->has_new_call = series_add(target->series, words, &target->context, error);
    return target->has_new_call;
}

void dap_open_console(struct dap_adapter *adapter)
{
    struct console_options options = {
        .write = collect,
        .add_call = adapter->target->series ? add_call : NULL,
        .user = adapter,
        .plan = dap_target_plan(adapter->target),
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
