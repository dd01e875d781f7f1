#include "host/launch/build/stand_in.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/file.h"
#include "host/launch/build/profile.h"

// A tag, a commit or a version means the same with any lock file.
static bool pins_a_branch(const char *lock)
{
    g_autofree char *text = file_read(lock, TOML_MAX_SIZE, &(size_t){0}, NULL);
    return text && (strstr(text, "?branch=") || strstr(text, "?default-branch"));
}

struct stand_in stand_in_choose(struct arena *arena, const struct package *package,
                                const char *workspace, const char *profile, const char *definition)
{
    g_autofree char *own_workspace = package_find_workspace(package->directory);
    if (g_str_equal(own_workspace, workspace))
        return (struct stand_in){0};
    const char *lock = arena_printf(arena, "%s/" LOCK_NAME, workspace);
    if (pins_a_branch(lock))
        return (struct stand_in){definition, lock};
    g_autofree char *own_definition = profile_definition(own_workspace, profile);
    return (struct stand_in){g_str_equal(own_definition, definition) ? NULL : definition, NULL};
}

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
    toml_append(text, &(struct toml_entry){"project.entry", package->entry, true});
    copy_entries(text, package->manifest, package->directory,
                 "^(dependencies|contract-dependencies|project\\."
                 "(name|license|implicit-std|experimental|force-dbg-in-release))\\b");
    g_autoptr(GArray) patches = package_read_workspace(package);
    copy_entries(text, patches, package->directory, "^patch\\.");
    g_autofree char *path = manifest_path(folder);
    return file_write_cache(path, text->str, text->len, error);
}

// forc keeps the pins of all that a member depends on, and drops the rest.
static bool write_lock(const struct package *package, const char *original, const char *folder,
                       GError **error)
{
    g_autofree char *text = file_read(original, TOML_MAX_SIZE, &(size_t){0}, error);
    if (!text)
        return false;
    g_autofree char *name = g_regex_escape_string(package->name, -1);
    g_autofree char *pattern =
        g_strdup_printf("^name = \"%s\"\\s+(version = .*\\s+)?\\Ksource = \".*\"", name);
    g_autoptr(GRegex) source = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *changed =
        g_regex_replace_literal(source, text, -1, 0, "source = \"member\"", 0, error);
    g_autofree char *path = g_build_filename(folder, LOCK_NAME, NULL);
    return changed && file_write_cache(path, changed, strlen(changed), error);
}

char *stand_in_write(const struct stand_in *stand_in, const struct package *package,
                     const char *folder, GError **error)
{
    g_autofree char *made = g_build_filename(folder, package->name, NULL);
    g_autofree char *real = mkdir(made, 0700) == 0 ? realpath(made, NULL) : NULL;
    if (!real)
        return error_null(error, "cannot create %s: %s", made, g_strerror(errno));
    if (!write_manifest(package, stand_in->profile, real, error) ||
        (stand_in->lock && !write_lock(package, stand_in->lock, real, error)))
        return NULL;
    return g_steal_pointer(&real);
}
