#include "host/build/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/file.h"
#include "common/json.h"
#include "common/text.h"
#include "host/object/store.h"

// A symbolic link in each folder, to the package that it is for.
#define PACKAGE_LINK "package"

enum { PATH_HASH_SIZE = 8, OPEN_FOLDERS = 8 };

static char *builds_directory(const struct launch_context *context)
{
    g_autofree char *store = store_folder(context->environment);
    g_autofree char *cache = g_path_get_dirname(store);
    return g_build_filename(cache, "builds", NULL);
}

char *cache_folder(const struct launch_context *context, const struct package *package,
                   const char *profile, const char *variant, bool tests)
{
    g_autofree char *builds = builds_directory(context);
    struct b256 hash = b256_sha256_pair(package->directory, strlen(package->directory) + 1, variant,
                                        strlen(variant));
    g_autofree char *digits = text_hex(hash.bytes, PATH_HASH_SIZE);
    g_autofree char *safe_profile = g_uri_escape_string(profile, NULL, true);
    return g_strdup_printf("%s/%s-%s%s-%s", builds, package->name, digits, tests ? "-tests" : "",
                           safe_profile);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *position)
{
    return remove(path);
}

// Does not follow symbolic links.
static void remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

// Returns a descriptor that holds the lock, or -1 with errno set.
static int lock_folder(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0)
        file_close(&fd);
    return fd;
}

bool cache_try_lock(const char *folder, const struct package *package, struct cache_lock **lock,
                    GError **error)
{
    int fd = g_mkdir_with_parents(folder, 0700) == 0 ? lock_folder(folder) : -1;
    if (fd < 0)
        return errno == EWOULDBLOCK ||
               error_fail(error, "cannot build in %s: %s", folder, g_strerror(errno));

    // A build that was killed has left its outputs.
    g_autofree char *outputs = g_build_filename(folder, "outputs", NULL);
    remove_tree(outputs);
    if (mkdir(outputs, 0700) != 0 ||
        (symlinkat(package->directory, fd, PACKAGE_LINK) != 0 && errno != EEXIST)) {
        file_close(&fd);
        return error_fail(error, "cannot build in %s: %s", folder, g_strerror(errno));
    }
    *lock = g_new(struct cache_lock, 1);
    **lock = (struct cache_lock){.fd = fd, .outputs = g_steal_pointer(&outputs)};
    return true;
}

void cache_unlock(struct cache_lock *lock)
{
    if (!lock)
        return;
    remove_tree(lock->outputs);
    close(lock->fd);
    g_free(lock->outputs);
    g_free(lock);
}

static bool has_lost_its_package(const char *folder)
{
    g_autofree char *link = g_build_filename(folder, PACKAGE_LINK, NULL);
    return access(link, F_OK) != 0 && errno == ENOENT && g_file_test(link, G_FILE_TEST_IS_SYMLINK);
}

// Up to fueldbg 0.2.0 a stamp spelled out the FORC_* variables, forc's publishing token among them.
static void remove_telling_stamp(const char *folder)
{
    g_autoptr(arena) memory = arena_create();
    g_autofree char *path = g_build_filename(folder, CACHE_STAMP, NULL);
    const char *recipe = json_string(json_get(json_read_file(memory, path, NULL), "recipe"));
    if (recipe && strchr(recipe, ' '))
        unlink(path);
}

void cache_prune(const struct launch_context *context)
{
    g_autofree char *builds = builds_directory(context);
    g_autoptr(GDir) listing = g_dir_open(builds, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *folder = g_build_filename(builds, name, NULL);
        remove_telling_stamp(folder);
        AUTO_CLOSE int lock = has_lost_its_package(folder) ? lock_folder(folder) : -1;
        if (lock >= 0)
            remove_tree(folder);
    }
}
