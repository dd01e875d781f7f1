#include "host/system/context.h"

#include <glib.h>

#include "common/terminal.h"

void launch_report(const struct launch_context *context, enum launch_message kind,
                   const char *format, ...)
{
    if (!context->report)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = terminal_vformat(format, arguments);
    va_end(arguments);
    context->report(context->user, kind, text);
}

bool launch_is_cancelled(const struct launch_context *context)
{
    return context->cancelled && context->cancelled(context->user);
}

const char *launch_getenv(const struct launch_context *context, const char *name)
{
    const char *value =
        context->environment ? g_environ_getenv(context->environment, name) : g_getenv(name);
    return value && *value ? value : NULL;
}

const char *launch_home(const struct launch_context *context)
{
    return launch_getenv(context, "HOME") ?: g_get_home_dir();
}

char **launch_environment(const struct launch_context *context)
{
    return context->environment ? g_strdupv(context->environment) : g_get_environ();
}

char *launch_absolute_path(const struct launch_context *context, const char *path)
{
    if (g_path_is_absolute(path))
        return g_strdup(path);
    g_autofree char *current = context->directory ? NULL : g_get_current_dir();
    const char *directory = context->directory ? context->directory : current;
    return g_str_equal(path, ".") ? g_strdup(directory) : g_build_filename(directory, path, NULL);
}
