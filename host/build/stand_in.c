#include "host/build/stand_in.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/file.h"
#include "host/build/inputs.h"

// Appends the entries whose keys match `wanted`, with their paths made absolute.
static void copy_entries(GString *out, const GArray *manifest, const char *directory,
                         const char *wanted)
{
    for (guint i = 0; manifest && i < manifest->len; i++) {
        struct toml_entry entry = g_array_index(manifest, struct toml_entry, i);
        if (!entry.value || !g_regex_match_simple(wanted, entry.key, G_REGEX_RAW, 0))
            continue;
        g_autofree char *path = package_entry_is_path(&entry) && !g_path_is_absolute(entry.value)
                                    ? g_build_filename(directory, entry.value, NULL)
                                    : NULL;
        entry.value = path ?: entry.value;
        toml_append(out, &entry);
    }
}

static bool write_manifest(const struct package *package, const char *profile, const char *folder,
                           GError **error)
{
    g_autoptr(GString) text = g_string_new(profile);
    copy_entries(text, package->manifest, package->directory,
                 "^(dependencies|contract-dependencies|project\\."
                 "(name|version|entry|license|implicit-std|experimental|force-dbg-in-release))\\b");
    g_autoptr(GArray) patches = package_read_workspace(package);
    copy_entries(text, patches, package->directory, "^patch\\.");
    g_autofree char *path = manifest_path(folder);
    return file_write_cache(path, text->str, text->len, error);
}

// forc wants the sources below the manifest, and not behind a link.
static bool copy_sources(const struct package *package, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    inputs_add_package(paths, package);
    for (guint i = 0; i < paths->len; i++) {
        const char *original = paths->pdata[i];
        g_autofree char *path =
            g_build_filename(folder, original + strlen(package->directory), NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        g_mkdir_with_parents(parent, 0700);
        size_t size = 0;
        g_autofree char *text = file_read(original, SOURCE_SIZE_LIMIT, &size, error);
        if (!text || !file_write_cache(path, text, size, error))
            return false;
    }
    return true;
}

char *stand_in_write(const struct package *package, const char *profile, const char *folder,
                     GError **error)
{
    g_autofree char *made = g_build_filename(folder, package->name, NULL);
    g_autofree char *real = mkdir(made, 0700) == 0 ? realpath(made, NULL) : NULL;
    if (!real)
        return error_null(error, "cannot create %s: %s", made, g_strerror(errno));
    return copy_sources(package, real, error) && write_manifest(package, profile, real, error)
               ? g_steal_pointer(&real)
               : NULL;
}
