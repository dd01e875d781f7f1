#include "host/find/below.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/text.h"

static bool is_worth_entering(const char *name, const char *path)
{
    static const char *const generated[] = {"node_modules", "target", "out", NULL};
    struct stat status;
    return *name != '.' && !g_strv_contains(generated, name) && lstat(path, &status) == 0 &&
           S_ISDIR(status.st_mode);
}

static void add_children(GPtrArray *folders, const char *folder)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_worth_entering(name, path))
            g_ptr_array_add(children, g_steal_pointer(&path));
    }
    g_ptr_array_sort(children, text_compare_elements);
    g_ptr_array_extend(folders, children, NULL, NULL);
}

GPtrArray *packages_find_below(const char *directory)
{
    GPtrArray *packages = g_ptr_array_new_with_free_func((GDestroyNotify)package_destroy);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *real = realpath(directory, NULL);
    if (real)
        add_children(folders, real);
    for (guint i = 0; i < MIN(folders->len, BELOW_MAX_FOLDERS); i++) {
        const char *folder = folders->pdata[i];
        g_autofree char *manifest = g_build_filename(folder, MANIFEST_NAME, NULL);
        struct package *package =
            g_file_test(manifest, G_FILE_TEST_IS_REGULAR) ? package_load(folder, NULL) : NULL;
        if (package)
            g_ptr_array_add(packages, package);
        add_children(folders, folder);
    }
    return packages;
}
