#include "host/forc/files/manifest.h"

#include "common/file.h"
#include "host/model/model.h"

char *manifest_path(const char *folder)
{
    return g_build_filename(folder, MANIFEST_NAME, NULL);
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool manifest_is_in(const char *folder)
{
    return holds(folder, MANIFEST_NAME);
}

char *folder_find_upwards(const char *path, const char *name)
{
    g_autofree char *folder = g_strdup(path);
    while (!holds(folder, name)) {
        g_autofree char *below = folder;
        folder = g_path_get_dirname(below);
        if (g_str_equal(folder, below))
            return NULL;
    }
    return g_steal_pointer(&folder);
}

char *manifest_find(const char *path)
{
    return folder_find_upwards(path, MANIFEST_NAME);
}

bool manifest_names_project(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, ".sw") ||
           g_str_has_suffix(path, "/" MANIFEST_NAME);
}

char *manifest_package_name(const char *folder)
{
    g_autofree char *path = manifest_path(folder);
    size_t size = 0;
    g_autofree char *text =
        manifest_is_in(folder) ? file_read(path, SOURCE_SIZE_LIMIT, &size, NULL) : NULL;
    g_auto(GStrv) parts = g_regex_split_simple("^\\s*name\\s*=\\s*[\"']([^\"'\\n]*)", text ?: "",
                                               G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    return g_strdup(parts[0] ? parts[1] : NULL);
}
