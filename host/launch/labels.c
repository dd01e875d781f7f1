#include "host/launch/labels.h"

#include "common/literal.h"
#include "common/text.h"
#include "host/build/toml.h"
#include "host/forc/files/manifest.h"

static char *find_near(const char *path, const struct launch_context *context)
{
    g_autofree char *start = launch_absolute_path(context, path);
    g_autofree char *folder = g_file_test(start, G_FILE_TEST_EXISTS)
                                  ? folder_find_upwards(start, LABELS_FILE_NAME)
                                  : NULL;
    return folder ? g_build_filename(folder, LABELS_FILE_NAME, NULL) : NULL;
}

// Whether an expression would read it as one name.
static bool is_name(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (!literal_is_word_byte(*at) && *at != '-')
            return false;
    }
    return *text && *text != '-' && !g_ascii_isdigit(*text);
}

static bool add_label(struct id_names *names, const struct toml_entry *entry, GError **error)
{
    static const struct {
        const char *prefix;
        enum id_kind kind;
    } tables[] = {
        {"contracts.", ID_CONTRACT}, {"assets.", ID_ASSET}, {"addresses.", ID_ANY}, {"", ID_ANY}};
    size_t table = 0;
    while (!g_str_has_prefix(entry->key, tables[table].prefix))
        table++;
    const char *name = entry->key + strlen(tables[table].prefix);
    struct b256 id;
    if (g_strv_contains((const char *[]){"true", "false", "storage", BASE_ASSET_NAME, NULL}, name))
        return error_fail(error, "this name has a meaning already");
    if (!is_name(name))
        return error_fail(error, "expected a name like a variable's, at the top of the file or "
                                 "under [addresses], [contracts] or [assets]");
    if (!text_parse_hex_exact(entry->value, &id, sizeof id))
        return error_fail(error, "expected an id, which is 64 hex digits");
    return id_names_add(names, tables[table].kind, &id, name) ||
           error_fail(error, "the name is given twice");
}

bool labels_load(struct id_names *names, const char *program, const struct launch_context *context,
                 GError **error)
{
    const char *given = launch_getenv(context, LABELS_VARIABLE);
    g_autofree char *path = given ? launch_absolute_path(context, given)
                                  : find_near(program ?: ".", context) ?: find_near(".", context);
    if (!path)
        return true;
    g_autoptr(GArray) entries = toml_read(path, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const struct toml_entry *entry = &g_array_index(entries, struct toml_entry, i);
        if (entry->value && !add_label(names, entry, error)) {
            g_autofree char *key = text_one_line(entry->key);
            return error_prefix(error, "%s: %s: ", path, key);
        }
    }
    return entries != NULL;
}
