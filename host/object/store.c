#include "host/object/store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#include "common/file.h"
#include "common/text.h"
#include "common/tx/b256.h"
#include "host/object/object.h"

#define SUFFIX ".debug"

enum { KEY_SIZE = 8 };

char *store_folder(char **environment)
{
    g_auto(GStrv) own = environment ? NULL : g_get_environ();
    char **variables = environment ? environment : own;
    const char *cache = g_environ_getenv(variables, "XDG_CACHE_HOME");
    if (cache && g_path_is_absolute(cache))
        return g_build_filename(cache, "fueldbg", "objects", NULL);
    const char *home = g_environ_getenv(variables, "HOME");
    return g_build_filename(home && *home ? home : g_get_home_dir(), ".cache", "fueldbg", "objects",
                            NULL);
}

char *store_package_of(const struct model *model)
{
    for (uint32_t i = 0; i < model->file_count; i++) {
        const struct model_file *file = &model->files[i];
        // The short paths of other packages start with the name of their folder.
        if (file->origin != ORIGIN_GENERATED && g_str_has_prefix(file->short_path, "src/") &&
            g_str_has_suffix(file->path, file->short_path)) {
            g_autofree char *folder =
                g_strndup(file->path, strlen(file->path) - strlen(file->short_path));
            return g_canonicalize_filename(folder, "/");
        }
    }
    return NULL;
}

// The whole bytecode counts, since the hash of an older compiler's code leaves out its constants.
static char *key_of(const struct model *model)
{
    g_autofree char *package = store_package_of(model) ?: g_strdup(model->name ?: "");
    struct b256 hash =
        b256_sha256_pair(package, strlen(package) + 1, model->bytecode, model->bytecode_size);
    return text_hex(hash.bytes, KEY_SIZE);
}

static struct model *load(const char *path, const uint8_t hash[MODEL_HASH_SIZE], GError **error)
{
    g_autoptr(model) model = object_load(path, error);
    if (model && memcmp(model->code_hash, hash, MODEL_HASH_SIZE) != 0)
        return error_null(error, "%s is the object of other code than its name says", path);
    return g_steal_pointer(&model);
}

char *store_path_for(const char *folder, const struct model *model)
{
    g_autofree char *name = text_hex(model->code_hash, MODEL_HASH_SIZE);
    g_autofree char *key = key_of(model);
    g_autofree char *own = g_strconcat(folder, "/", name, "-", key, SUFFIX, NULL);
    if (g_file_test(own, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&own);
    g_autofree char *first = g_strconcat(folder, "/", name, SUFFIX, NULL);
    g_autoptr(model) holder = object_peek(first);
    bool is_held = holder && memcmp(holder->code_hash, model->code_hash, MODEL_HASH_SIZE) == 0;
    g_autofree char *holders_key = is_held ? key_of(holder) : NULL;
    return is_held && !g_str_equal(holders_key, key) ? g_steal_pointer(&own)
                                                     : g_steal_pointer(&first);
}

char *store_add(const char *folder, const struct model *model, GError **error)
{
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return error_null(error, "cannot create %s: %s", folder, g_strerror(errno));
    // Two packages must not both take the first place.
    AUTO_CLOSE int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    g_autofree char *path = store_path_for(folder, model);
    g_autoptr(model) stored = model->has_frames ? NULL : load(path, model->code_hash, NULL);
    return (stored && stored->has_frames) || object_write(model, path, error)
               ? g_steal_pointer(&path)
               : NULL;
}

static GPtrArray *list(const char *folder, const char *prefix)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (g_str_has_prefix(name, prefix) && g_str_has_suffix(name, SUFFIX))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, text_compare_elements);
    return paths;
}

GPtrArray *store_find(const char *folder, const uint8_t hash[MODEL_HASH_SIZE], GError **error)
{
    g_autofree char *name = text_hex(hash, MODEL_HASH_SIZE);
    g_autoptr(GPtrArray) paths = list(folder, name);
    g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func((GDestroyNotify)model_destroy);
    g_autoptr(GError) failure = NULL;
    for (guint i = 0; i < paths->len; i++) {
        struct model *model = load(paths->pdata[i], hash, failure ? NULL : &failure);
        if (model)
            g_ptr_array_add(models, model);
    }
    return failure && models->len == 0 ? error_null(error, "%s", failure->message)
                                       : g_steal_pointer(&models);
}

GPtrArray *store_list(const char *folder)
{
    return list(folder, "");
}
