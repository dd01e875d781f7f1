#include "host/daemon/builds.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/file.h"
#include "common/os/status.h"
#include "host/build/build.h"
#include "host/forc/files/manifest.h"
#include "host/model/code.h"
#include "host/object/object.h"
#include "host/object/store.h"

const char *const builds_profiles[BUILDS_PROFILE_COUNT] = {"debug", "release"};

static void add_packages(GPtrArray *packages, const char *directory, unsigned depth)
{
    static const char *const skipped[] = {"out", "target", "node_modules", NULL};
    if (manifest_is_in(directory))
        g_ptr_array_add(packages, g_strdup(directory));
    g_autoptr(GDir) entries = depth < BUILDS_SEARCH_DEPTH ? g_dir_open(directory, 0, NULL) : NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        struct stat status;
        if (name[0] != '.' && !g_strv_contains(skipped, name) && lstat(path, &status) == 0 &&
            S_ISDIR(status.st_mode))
            add_packages(packages, path, depth + 1);
    }
}

bool builds_add_packages(GPtrArray *packages, const char *directory, GError **error)
{
    g_autofree char *real = realpath(directory, NULL);
    if (!real)
        return error_fail(error, "cannot watch %s: %s", directory, g_strerror(errno));
    guint before = packages->len;
    add_packages(packages, real, 0);
    return packages->len > before ||
           error_fail(error, "there is no " MANIFEST_NAME " in or below %s", real);
}

// In nanoseconds; 0 for anything but a file with content.
static gint64 modified_at(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return 0;
    return (gint64)os_nanoseconds(os_modified(&status));
}

// A package that was renamed leaves more than one.
static char *newest_bytecode(const char *package, const char *profile, gint64 *modified_ret)
{
    g_autofree char *folder = g_build_filename(package, "out", profile, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    char *newest = NULL;
    *modified_ret = 0;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        gint64 modified = g_str_has_suffix(name, ".bin") ? modified_at(path) : 0;
        if (modified > *modified_ret) {
            *modified_ret = modified;
            g_free(newest);
            newest = g_steal_pointer(&path);
        }
    }
    return newest;
}

static bool has_made(const struct build *build, const uint8_t hash[MODEL_HASH_SIZE])
{
    for (guint i = 0; build && i < build->products->len; i++) {
        const struct build_product *product = build->products->pdata[i];
        g_autoptr(model) model = product->object ? object_load(product->object, NULL) : NULL;
        if (model && memcmp(model->code_hash, hash, MODEL_HASH_SIZE) == 0)
            return true;
    }
    return false;
}

// Nothing in `out` says whether forc built the package with its tests.
static bool rebuild(struct build_request request, const uint8_t hash[MODEL_HASH_SIZE],
                    const struct launch_context *context, GError **error)
{
    for (int with_tests = 0; with_tests <= 1; with_tests++) {
        request.tests = with_tests;
        g_autoptr(build) build = build_project(&request, context, error);
        if (!build || has_made(build, hash))
            return build != NULL;
    }
    return error_fail(error, "the sources no longer compile to this code");
}

// An older object for the same code may have other lines: a comment changes no instruction.
static bool is_stored(const char *package, const uint8_t hash[MODEL_HASH_SIZE], gint64 modified,
                      const struct launch_context *context)
{
    g_autofree char *store = store_folder(context->environment);
    g_autoptr(GPtrArray) models = store_find(store, hash, NULL);
    for (guint i = 0; models && i < models->len; i++) {
        const struct model *model = models->pdata[i];
        g_autofree char *origin = store_package_of(model);
        if (g_strcmp0(origin, package) == 0 && modified_at(model->path) >= modified)
            return true;
    }
    return false;
}

static bool convert_profile(const char *package, size_t profile, struct builds_seen *seen,
                            const struct launch_context *context, GError **error)
{
    gint64 modified = 0;
    g_autofree char *path = newest_bytecode(package, builds_profiles[profile], &modified);
    if (!path || modified == seen->modified[profile])
        return true;
    seen->modified[profile] = modified;

    size_t size = 0;
    g_autofree uint8_t *code = (uint8_t *)file_read(path, FILE_SIZE_LIMIT, &size, error);
    if (!code)
        return false;
    uint8_t hash[MODEL_HASH_SIZE];
    code_hash(code, size, hash);
    if (is_stored(package, hash, modified, context))
        return true;

    struct build_request request = {.path = package,
                                    .release = strcmp(builds_profiles[profile], "release") == 0};
    if (!rebuild(request, hash, context, error))
        return error_prefix(error, "cannot convert %s: ", path);
    seen->converted++;
    return true;
}

bool builds_convert_new(const char *package, struct builds_seen *seen,
                        const struct launch_context *context, GError **error)
{
    bool ok = true;
    for (size_t profile = 0; profile < BUILDS_PROFILE_COUNT; profile++)
        ok = convert_profile(package, profile, seen, context, ok ? error : NULL) && ok;
    return ok;
}
