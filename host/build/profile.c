#include "host/build/profile.h"

#define TABLE "build-profile."

// The manifests of the package in `directory` and of the other members of its workspace.
static GPtrArray *read_members(const char *directory)
{
    g_autofree char *workspace = package_find_workspace(directory);
    g_autoptr(GPtrArray) members = package_member_directories(workspace, NULL);
    GPtrArray *manifests = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; members && i < members->len; i++) {
        g_autofree char *path = manifest_path(members->pdata[i]);
        GArray *manifest = toml_read(path, NULL);
        if (manifest)
            g_ptr_array_add(manifests, manifest);
    }
    return manifests;
}

// The profile that an entry belongs to, or NULL.
static char *profile_of(const struct toml_entry *entry)
{
    if (!g_str_has_prefix(entry->key, TABLE))
        return NULL;
    const char *name = entry->key + strlen(TABLE);
    return *name == '"' ? g_strndup(name + 1, strcspn(name + 1, "\""))
                        : g_strndup(name, strcspn(name, "."));
}

GStrv profile_names(const char *directory)
{
    g_autoptr(GPtrArray) manifests = read_members(directory);
    GPtrArray *names = g_ptr_array_new_null_terminated(0, NULL, true);
    g_ptr_array_add(names, g_strdup(PROFILE_RELEASE));
    g_ptr_array_add(names, g_strdup(PROFILE_DEBUG));
    for (guint m = 0; m < manifests->len; m++) {
        const GArray *manifest = manifests->pdata[m];
        for (guint i = 0; i < manifest->len; i++) {
            g_autofree char *name = profile_of(&g_array_index(manifest, struct toml_entry, i));
            if (name && !g_strv_contains((const char *const *)names->pdata, name))
                g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
    return (GStrv)g_ptr_array_free(names, false);
}

// Recent releases of forc insist on a table `dump` in each profile, which is mostly empty.
static bool is_empty_table(const GArray *manifest, const struct toml_entry *table)
{
    g_autofree char *prefix = g_strconcat(table->key, ".", NULL);
    for (guint i = 0; i < manifest->len; i++)
        if (g_str_has_prefix(g_array_index(manifest, struct toml_entry, i).key, prefix))
            return false;
    return true;
}

char *profile_definition(const char *directory, const char *name)
{
    g_autoptr(GPtrArray) manifests = read_members(directory);
    GString *lines = g_string_new(NULL);
    // Of the members that define it, the last one counts.
    for (guint m = manifests->len; m-- > 0 && lines->len == 0;) {
        const GArray *manifest = manifests->pdata[m];
        for (guint i = 0; i < manifest->len; i++) {
            const struct toml_entry *entry = &g_array_index(manifest, struct toml_entry, i);
            g_autofree char *owner = profile_of(entry);
            if (g_strcmp0(owner, name) != 0)
                continue;
            if (entry->value)
                toml_append(lines, entry);
            else if (is_empty_table(manifest, entry))
                g_string_append_printf(lines, "%s = {}\n", entry->key);
        }
    }
    return g_string_free(lines, false);
}
