#include "host/build/toolchain.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "common/file.h"
#include "common/os/status.h"
#include "common/text.h"
#include "host/build/toml.h"
#include "host/forc/files/manifest.h"

enum { RETRY_MS = 10, TRIES_BEFORE_TELLING = 200 };

char *toolchain_find_file(const char *directory)
{
    g_autofree char *folder = folder_find_upwards(directory, TOOLCHAIN_FILE);
    return folder ? g_build_filename(folder, TOOLCHAIN_FILE, NULL) : NULL;
}

// Leaves out the time of the last change of status, which each new hard link moves.
static void describe_program(GString *out, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        g_string_append_printf(out, "%s %ju %jd %jd.%ld\n", path, (uintmax_t)status.st_ino,
                               (intmax_t)status.st_size, (intmax_t)os_modified(&status).tv_sec,
                               os_modified(&status).tv_nsec);
}

// A toolchain's folder is named after its channel, and may add a date and the kind of machine.
static void describe_installed(GString *out, const char *home, const char *channel)
{
    g_autofree char *toolchains = g_build_filename(home, ".fuelup/toolchains", NULL);
    g_autofree char *stem = g_strndup(channel, strcspn(channel, "-"));
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(toolchains, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_prefix(name, stem))
            g_ptr_array_add(programs, g_build_filename(toolchains, name, "bin/forc", NULL));
    g_ptr_array_sort(programs, text_compare_elements);
    g_string_append_printf(out, "%s\n", channel);
    for (guint i = 0; i < programs->len; i++)
        describe_program(out, programs->pdata[i]);
}

static char *read_setting(const char *path, const char *key)
{
    g_autoptr(GArray) entries = path ? toml_read(path, NULL) : NULL;
    return entries ? g_strdup(toml_get(entries, key)) : NULL;
}

char *toolchain_describe(const char *directory, const struct launch_context *context)
{
    const char *home = launch_home(context);
    g_autofree char *settings = g_build_filename(home, ".fuelup/settings.toml", NULL);
    g_autofree char *file = toolchain_find_file(directory);
    g_autofree char *pinned = read_setting(file, "components.forc");
    g_autofree char *channel = read_setting(file, "toolchain.channel");
    g_autofree char *fallback = read_setting(settings, "default_toolchain");
    GString *text = g_string_new(pinned);
    if (pinned) {
        // It is a version, or else the path of a compiler.
        g_autofree char *folder = g_path_get_dirname(file);
        g_autofree char *path = g_canonicalize_filename(pinned, folder);
        describe_program(text, path);
    } else if (channel) {
        describe_installed(text, home, channel);
    }
    // fuelup passes over a toolchain file that it does not understand.
    bool is_understood =
        channel && g_regex_match_simple("^((latest|nightly)-\\d+-\\d+-\\d+|testnet|mainnet)$",
                                        channel, G_REGEX_RAW, 0);
    if (!is_understood)
        describe_installed(text, home, fallback ?: "");
    return g_string_free(text, false);
}

bool toolchain_take_turn(const char *forc, const char *directory,
                         const struct launch_context *context, int *turn, GError **error)
{
    g_autofree char *file = toolchain_find_file(directory);
    // Builds with different caches share the folder of the program, and a lock writes nothing
    // there.
    g_autofree char *folder = g_path_get_dirname(forc);
    AUTO_CLOSE int lock = file ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    for (unsigned tries = 0; lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0; tries++) {
        if (errno != EWOULDBLOCK)
            return true;
        if (launch_is_cancelled(context))
            return error_fail(error, "cancelled");
        if (tries == TRIES_BEFORE_TELLING)
            launch_report(context, LAUNCH_PROGRESS, "Waiting for another build to start its forc");
        g_usleep(RETRY_MS * G_TIME_SPAN_MILLISECOND);
    }
    *turn = g_steal_fd(&lock);
    return true;
}
