#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/file.h"
#include "common/terminal.h"
#include "common/version.h"
#include "host/cli/doctor.h"
#include "host/daemon/client.h"
#include "host/object/store.h"
#include "host/system/compiler.h"

G_GNUC_PRINTF(2, 3) static void finding(const char *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = terminal_vformat(format, arguments);
    va_end(arguments);
    printf("%-11s %s\n", subject, text);
}

// Each check prints what it found and what to do, and returns whether the main job can work.

static bool check_forc(void)
{
    const struct launch_context context = {0};
    g_autoptr(GError) error = NULL;
    g_autofree char *forc = compiler_find(&context, &error);
    struct compiler_version version;
    if (!forc || !compiler_read_version(forc, ".", &context, &version, &error)) {
        finding("forc", "%s", error->message);
        return false;
    }
    finding("forc", "%u.%u.%u at %s", version.major, version.minor, version.patch, forc);
    if (!compiler_has_listing(version))
        finding("", "this gives lines only; for frames, variables and tests, run `fuelup update`");
    else if (compiler_is_unknown(version))
        finding("", "fueldbg knows forc up to " COMPILER_NEWEST_KNOWN ", and may give lines only");
    return true;
}

static bool check_daemon(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(daemon_client) client = daemon_client_open("status", NULL);
    const struct json *status =
        client ? daemon_client_ask(client, DAEMON_PATIENCE_MS, &error) : NULL;
    const char *version = json_string(json_get(status, "version"));
    if (!client)
        finding("daemon", "not running; it is optional, and `fueldbg daemon` starts it");
    else if (!version)
        finding("daemon", "does not answer: %s", error ? error->message : "no version given");
    else if (strcmp(version, FUELDBG_VERSION) != 0)
        finding("daemon", "%s is running; run `fueldbg daemon stop` and start it again", version);
    else
        finding("daemon", "%s is running", version);
    return !client || version;
}

static bool check_simulator(void)
{
    g_autofree char *path = file_installed_path("bin/fuel-sim");
    bool runs = access(path, X_OK) == 0;
    finding("fuel-sim", "%s%s", path, runs ? "" : " is missing; install fueldbg again");
    return runs;
}

static bool check_store(void)
{
    g_autofree char *folder = store_folder(NULL);
    if (g_mkdir_with_parents(folder, 0700) != 0 || access(folder, W_OK) != 0) {
        finding("store", "cannot write in %s; set XDG_CACHE_HOME to a folder of yours", folder);
        return false;
    }
    g_autoptr(GPtrArray) objects = store_list(folder);
    finding("store", "%s, with %u object%s", folder, objects->len, objects->len == 1 ? "" : "s");
    return true;
}

static void check_editor_adapter(void)
{
    g_autofree char *found = g_find_program_in_path("forc-debug");
    g_autofree char *target = found ? realpath(found, NULL) : NULL;
    if (target && g_str_has_suffix(target, "/fueldbg")) {
        finding("forc-debug", "%s is fueldbg, so VS Code's Sway extension uses it", found);
        return;
    }
    g_autofree char *front = file_installed_path("bin/fueldbg");
    finding("forc-debug", "%s %s", found ? found : "none", found ? "is not fueldbg" : "is on PATH");
    finding("", "for VS Code, link %s as forc-debug in a folder early on PATH", front);
}

void doctor_print_companions(void)
{
    check_forc();
    check_daemon();
}

static int run(G_GNUC_UNUSED const struct cli_args *args, GError **error)
{
    finding("fueldbg", "%s", FUELDBG_VERSION);
    int problems = !check_simulator();
    problems += !check_forc();
    problems += !check_store();
    problems += !check_daemon();
    check_editor_adapter();
    fflush(stdout);
    if (problems)
        error_set(error, ERROR_FAILED, "%d problem%s found", problems, problems == 1 ? "" : "s");
    return EXIT_SUCCESS;
}

const struct cli_command cmd_doctor = {
    .name = "doctor",
    .summary = "Check forc, the store, the daemon and the editor's adapter",
    .description = "Says what was found and what to do about it. Exits with 1 if a project could\n"
                   "not be built and debugged.",
    .example = "fueldbg doctor",
    .run = run,
};
