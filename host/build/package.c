#include "host/build/package.h"

#include <errno.h>
#include <stdlib.h>

#include "common/file.h"
#include "common/text.h"
#include "host/forc/syntax/lexer.h"

static GArray *read_manifest(const char *directory, GError **error)
{
    g_autofree char *path = manifest_path(directory);
    return toml_read(path, error);
}

// A program's first statement is its kind, though attributes may come before it.
static enum program_kind read_kind(const char *entry)
{
    static const char *const keywords[] = {
        [PROGRAM_SCRIPT] = "script",
        [PROGRAM_CONTRACT] = "contract",
        [PROGRAM_PREDICATE] = "predicate",
        [PROGRAM_LIBRARY] = "library",
    };
    size_t size = 0;
    g_autofree char *text = file_read(entry, SOURCE_SIZE_LIMIT, &size, NULL);
    if (!text)
        return PROGRAM_UNKNOWN;
    g_autoptr(arena) scratch = arena_create();
    struct sway_tokens tokens = sway_tokenize(scratch, text, size);
    uint32_t end = 0;
    while (end < tokens.count && !sway_token_is(&tokens, end, ";"))
        end = tokens.at[end].partner + 1;
    enum program_kind kind = PROGRAM_UNKNOWN;
    for (size_t i = PROGRAM_SCRIPT; end > 0 && i < G_N_ELEMENTS(keywords); i++)
        if (sway_token_is(&tokens, end - 1, keywords[i]))
            kind = (enum program_kind)i;

    return kind;
}

// The name becomes part of a path.
static bool is_package_name(const char *name)
{
    return name && *name && name[0] != '.' && !strchr(name, '/');
}

struct package *package_load(const char *directory, GError **error)
{
    g_autoptr(package) loaded = g_new0(struct package, 1);
    loaded->manifest = read_manifest(directory, error);
    if (!loaded->manifest)
        return NULL;
    loaded->name = g_strdup(toml_get(loaded->manifest, "project.name"));
    if (!is_package_name(loaded->name))
        return error_null(error, "%s/%s has no [project] with a valid name", directory,
                          MANIFEST_NAME);
    loaded->directory = realpath(directory, NULL);
    if (!loaded->directory)
        return error_null(error, "cannot read %s", directory);
    const char *entry = toml_get(loaded->manifest, "project.entry");
    loaded->entry = g_build_filename(loaded->directory, "src", entry ? entry : "main.sw", NULL);
    loaded->kind = read_kind(loaded->entry);
    return g_steal_pointer(&loaded);
}

void package_destroy(struct package *package)
{
    if (!package)
        return;
    g_free(package->name);
    g_free(package->directory);
    g_free(package->entry);
    g_clear_pointer(&package->manifest, g_array_unref);
    g_free(package);
}

char *package_find_root(const char *path, GError **error)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return error_null(error, "cannot read %s: %s", path, g_strerror(errno));
    char *root = manifest_find(real);
    return root ? root
                : error_null(error, "no " MANIFEST_NAME " in %s or in a folder above it", path);
}

GPtrArray *package_member_directories(const char *root, GError **error)
{
    g_autoptr(GArray) manifest = read_manifest(root, error);
    if (!manifest)
        return NULL;
    GPtrArray *directories = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < manifest->len; i++) {
        const struct toml_entry *entry = &g_array_index(manifest, struct toml_entry, i);
        if (entry->value && g_str_equal(entry->key, "workspace.members"))
            g_ptr_array_add(directories, g_canonicalize_filename(entry->value, root));
    }
    if (directories->len == 0)
        g_ptr_array_add(directories, g_strdup(root));
    return directories;
}

static bool has_member(const char *root, const char *directory)
{
    g_autoptr(GPtrArray) members = package_member_directories(root, NULL);
    for (guint i = 0; members && i < members->len; i++) {
        g_autofree char *real = realpath(members->pdata[i], NULL);
        if (g_strcmp0(real, directory) == 0)
            return true;
    }
    return false;
}

char *package_find_workspace(const char *directory)
{
    g_autofree char *folder = g_strdup(directory);
    while (folder && !g_str_equal(folder, "/")) {
        g_autofree char *parent = g_path_get_dirname(folder);
        g_free(folder);
        folder = manifest_find(parent);
        if (folder && has_member(folder, directory))
            return g_steal_pointer(&folder);
    }
    return g_strdup(directory);
}

GArray *package_read_workspace(const struct package *package)
{
    g_autofree char *workspace = package_find_workspace(package->directory);
    return read_manifest(workspace, NULL);
}

bool package_entry_is_path(const struct toml_entry *entry)
{
    return entry->value && g_str_has_suffix(entry->key, ".path") &&
           g_regex_match_simple("^(dependencies|contract-dependencies|patch)\\.[^.]+\\.",
                                entry->key, G_REGEX_RAW, 0);
}

GPtrArray *package_load_members(const char *root, const char *only, GError **error)
{
    g_autoptr(GPtrArray) directories = package_member_directories(root, error);
    if (!directories)
        return NULL;
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)package_destroy);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < directories->len; i++) {
        g_autoptr(package) member = package_load(directories->pdata[i], error);
        if (!member)
            return NULL;
        g_string_append_printf(names, "%s%s", i ? ", " : "", member->name);
        if (!only || g_str_equal(member->name, only))
            g_ptr_array_add(members, g_steal_pointer(&member));
    }
    if (members->len == 0)
        return error_null(error, "%s has no package named %s, only %s", root, only, names->str);
    return g_steal_pointer(&members);
}

GArray *package_dependencies(struct arena *arena, const struct package *package)
{
    GArray *dependencies = arena_array(arena, sizeof(struct package_dependency));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < package->manifest->len; i++) {
        const struct toml_entry *entry = &g_array_index(package->manifest, struct toml_entry, i);
        g_auto(GStrv) key = g_strsplit(entry->key, ".", 3);
        bool is_contract = g_strcmp0(key[0], "contract-dependencies") == 0;
        if ((!is_contract && g_strcmp0(key[0], "dependencies") != 0) || !key[1] ||
            !g_hash_table_add(seen, g_strjoin(".", key[0], key[1], NULL)))
            continue;
        const char *renamed =
            toml_get(package->manifest, arena_printf(arena, "%s.%s.package", key[0], key[1]));
        const char *path =
            toml_get(package->manifest, arena_printf(arena, "%s.%s.path", key[0], key[1]));
        g_autofree char *joined =
            path ? g_build_filename(*path == '/' ? "/" : package->directory, path, NULL) : NULL;
        g_autofree char *real = joined ? realpath(joined, NULL) : NULL;
        struct package_dependency dependency = {
            .name = arena_strdup(arena, renamed ?: key[1]),
            .directory = real ? arena_strdup(arena, real) : NULL,
            .is_contract = is_contract,
        };
        g_array_append_val(dependencies, dependency);
    }
    return dependencies;
}

bool package_file_has_tests(const char *path)
{
    g_autofree char *text = file_read(path, SOURCE_SIZE_LIMIT, &(size_t){0}, NULL);
    return text && g_regex_match_simple("^\\s*#\\[([^]]*,)?\\s*test\\b", text,
                                        G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

bool package_read_salt(const struct package *package, const char *name, struct b256 *salt,
                       GError **error)
{
    for (guint i = 0; i < package->manifest->len; i++) {
        const struct toml_entry *entry = &g_array_index(package->manifest, struct toml_entry, i);
        g_auto(GStrv) key = g_strsplit(entry->key, ".", -1);
        if (g_strv_length(key) != 3 || !g_str_equal(key[0], "contract-dependencies") ||
            !g_str_equal(key[2], "salt") || !entry->value)
            continue;
        g_autofree char *rename_key = g_strjoin(".", key[0], key[1], "package", NULL);
        const char *renamed = toml_get(package->manifest, rename_key);
        if (g_str_equal(renamed ? renamed : key[1], name) &&
            !text_parse_hex_exact(entry->value, salt->bytes, sizeof salt->bytes))
            return error_fail(error, "%s/%s: the salt of %s is not 32 bytes in hex",
                              package->directory, MANIFEST_NAME, key[1]);
    }
    return true;
}
