#include "host/object/store.h"

#include <errno.h>
#include <string.h>

#include "common/text.h"
#include "host/object/object.h"

#define SUFFIX ".debug"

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

char *store_path(const char *folder, const uint8_t hash[MODEL_HASH_SIZE])
{
    g_autofree char *name = text_hex(hash, MODEL_HASH_SIZE);
    return g_strconcat(folder, "/", name, SUFFIX, NULL);
}

bool store_add(const char *folder, const struct model *model, GError **error)
{
    if (!model->has_frames) {
        g_autoptr(model) stored = store_find(folder, model->code_hash, NULL);
        if (stored && stored->has_frames)
            return true;
    }
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return error_fail(error, "cannot create %s: %s", folder, g_strerror(errno));
    g_autofree char *path = store_path(folder, model->code_hash);
    return object_write(model, path, error);
}

struct model *store_find(const char *folder, const uint8_t hash[MODEL_HASH_SIZE], GError **error)
{
    g_autofree char *path = store_path(folder, hash);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autoptr(model) model = object_load(path, error);
    if (model && memcmp(model->code_hash, hash, MODEL_HASH_SIZE) != 0)
        return error_null(error, "%s is the object of other code than its name says", path);
    return g_steal_pointer(&model);
}

GPtrArray *store_list(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (g_str_has_suffix(name, SUFFIX))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, text_compare_elements);
    return paths;
}
