#include "host/launch/system/compiler.h"

#include <stdio.h>
#include <string.h>

#include "host/launch/system/child.h"

static bool is_program(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

char *compiler_find(const struct launch_context *context, GError **error)
{
    const char *chosen = launch_getenv(context, "FUELDBG_FORC");
    if (chosen) {
        g_autofree char *path = launch_absolute_path(context, chosen);
        if (!is_program(path))
            return error_null(error, "FUELDBG_FORC is %s, which is not a program", chosen);
        return g_steal_pointer(&path);
    }
    const char *search_path = launch_getenv(context, "PATH");
    g_auto(GStrv) folders = g_strsplit(search_path ? search_path : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *relative = g_build_filename(*folder, "forc", NULL);
        g_autofree char *path = launch_absolute_path(context, relative);
        if (is_program(path))
            return g_steal_pointer(&path);
    }
    return error_null(error, "forc is not on PATH: install it with fuelup, or set FUELDBG_FORC");
}

static bool parse_version(const char *text, struct compiler_version *version)
{
    const char *start = strstr(text, "forc ");
    if (!start)
        return false;
    unsigned *parts[] = {&version->major, &version->minor, &version->patch};
    const char *at = start + strlen("forc");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (*at != (i ? '.' : ' ') || !g_ascii_isdigit(at[1]))
            return false;
        *parts[i] = (unsigned)g_ascii_strtoull(at + 1, (char **)&at, 10);
    }
    return true;
}

bool compiler_read_version(const char *forc, const char *directory,
                           const struct launch_context *context, struct compiler_version *version,
                           GError **error)
{
    g_auto(GStrv) environment = launch_environment(context);
    struct child_command command = {
        .arguments = (const char *[]){forc, "--version", NULL},
        .directory = directory,
        .environment = environment,
    };
    g_autoptr(child) asked = child_start(&command, error);
    if (!asked || !child_wait(asked, context, error))
        return false;
    if (child_succeeded(asked) && parse_version(asked->output.text->str, version))
        return true;
    if (asked->errors.text->len)
        launch_report(context, LAUNCH_COMPILER, "%s", g_strchomp(asked->errors.text->str));
    return error_fail(error, "`%s --version` gave no version", forc);
}

bool compiler_is_at_least(struct compiler_version version, unsigned minor)
{
    return version.major > 0 || version.minor >= minor;
}

bool compiler_has_listing(struct compiler_version version)
{
    return compiler_is_at_least(version, 71);
}
