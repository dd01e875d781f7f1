#include "host/forc/files/modules.h"

#include "common/file.h"
#include "host/forc/files/manifest.h"

GPtrArray *modules_declared_in(const struct source *source)
{
    const struct sway_tokens *tokens = &source->module->tokens;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 1; i < tokens->count; i++) {
        const struct sway_token *name = &tokens->at[i];
        if (name->kind == SWAY_WORD && sway_token_is(tokens, i - 1, "mod") &&
            sway_token_is(tokens, i + 1, ";"))
            g_ptr_array_add(names, g_strndup(tokens->text + name->start, name->end - name->start));
    }
    return names;
}

// `folder` holds the modules that the file declares. A file that is gone is passed over.
static void load_tree(struct sources *sources, const char *path, const char *folder)
{
    const struct source *source = sources_load_path(sources, path, NULL);
    g_autoptr(GPtrArray) names = source ? modules_declared_in(source) : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *file = g_strconcat(inner, ".sw", NULL);
        if (g_hash_table_add(seen, names->pdata[i]))
            load_tree(sources, file, inner);
    }
}

static char *entry_of(const char *directory)
{
    g_autofree char *manifest = manifest_path(directory);
    g_autofree char *text = manifest_is_in(directory)
                                ? file_read(manifest, SOURCE_SIZE_LIMIT, &(size_t){0}, NULL)
                                : NULL;
    g_autoptr(GRegex) setting =
        g_regex_new("^\\s*entry\\s*=\\s*([\"'])(.*?)\\1", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *name = text && g_regex_match(setting, text, 0, &match)
                                ? g_match_info_fetch(match, 2)
                                : g_strdup("main.sw");
    g_autofree char *path = g_build_filename(directory, "src", name, NULL);
    return g_canonicalize_filename(path, NULL);
}

void modules_load_package(struct sources *sources, const char *directory)
{
    g_autofree char *entry = entry_of(directory);
    g_autofree char *folder = g_path_get_dirname(entry);
    load_tree(sources, entry, folder);
}

// A contract's id is no code of its package.
static bool names_package(const struct sway_tokens *tokens, const char *name)
{
    for (uint32_t i = 0; i < tokens->count; i++) {
        if (sway_token_is(tokens, i + 1, "::") && sway_token_is(tokens, i, name) &&
            !sway_token_is(tokens, i + 2, "CONTRACT_ID"))
            return true;
    }
    return false;
}

bool modules_use_package(const struct sources *sources, const char *name, const char *directory)
{
    g_autofree char *in_paths = g_strdelimit(g_strdup(name), "-", '_');
    g_autofree char *folder = g_build_filename(directory, "src/", NULL);
    for (guint i = 0; i < sources->all->len; i++) {
        const struct source *source = sources->all->pdata[i];
        if (source->file.origin == ORIGIN_USER &&
            (g_str_has_prefix(source->file.path, folder) ||
             names_package(&source->module->tokens, in_paths)))
            return true;
    }
    return g_strcmp0(directory, sources->own_directory) == 0;
}

struct model *modules_read_package(const char *directory)
{
    struct model *model = model_create();
    g_autoptr(arena) scratch = arena_create();
    struct sources *sources = sources_create(scratch, model->arena, NULL);
    modules_load_package(sources, directory);
    sources_fill_model(sources, model);
    return model;
}

bool modules_is_fetched(const char *path)
{
    return strstr(path, "/.forc/");
}
