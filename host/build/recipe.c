#include "host/build/recipe.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/os/program.h"
#include "common/os/status.h"
#include "common/text.h"
#include "common/version.h"
#include "host/build/toolchain.h"

// No password changes the code, and a weak one could be guessed from a hash.
static bool bears_on_builds(const char *variable)
{
    return g_str_has_prefix(variable, "FORC_") &&
           !g_regex_match_simple("^[^=]*(TOKEN|PASSWORD|SECRET|KEY)", variable, G_REGEX_RAW, 0);
}

static void describe_environment(GString *out, const struct launch_context *context)
{
    g_auto(GStrv) environment = launch_environment(context);
    qsort(environment, g_strv_length(environment), sizeof *environment, text_compare_elements);
    for (char **variable = environment; *variable; variable++)
        if (bears_on_builds(*variable))
            g_string_append_printf(out, "%s\n", *variable);
    const char *library = launch_getenv(context, "FORC_IMPLICIT_STD_PATH");
    g_autofree char *real = library ? realpath(library, NULL) : NULL;
    g_string_append(out, real ?: "");
}

// The file that this process runs: another fueldbg may convert differently. It is looked at when
// the process starts, since a daemon outlives an installation over its own path.
static struct stat program;

__attribute__((constructor)) static void note_program(void)
{
    char path[PATH_MAX];
    if (os_own_program(path))
        stat(path, &program);
}

char *recipe_make(const struct forc_tool *tool, const char *profile)
{
    g_autofree char *toolchain = toolchain_describe(tool->directory, tool->context);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, FUELDBG_VERSION " %jd %jd.%09ld\n%s\n%s\n%s\n", (intmax_t)program.st_size,
                    (intmax_t)os_modified(&program).tv_sec, os_modified(&program).tv_nsec,
                    tool->path, toolchain, profile);
    describe_environment(text, tool->context);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
}
