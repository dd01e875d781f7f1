#include "host/forc/files/manifest.h"

#include <glib.h>

char *manifest_path(const char *folder)
{
    return g_build_filename(folder, MANIFEST_NAME, NULL);
}

bool manifest_is_in(const char *folder)
{
    g_autofree char *manifest = manifest_path(folder);
    return g_file_test(manifest, G_FILE_TEST_IS_REGULAR);
}

char *manifest_find(const char *path)
{
    g_autofree char *folder = g_strdup(path);
    while (!manifest_is_in(folder)) {
        g_autofree char *below = folder;
        folder = g_path_get_dirname(below);
        if (g_str_equal(folder, below))
            return NULL;
    }
    return g_steal_pointer(&folder);
}

bool manifest_names_project(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, ".sw") ||
           g_str_has_suffix(path, "/" MANIFEST_NAME);
}
