// Loads the declarations of every package of a build.
#include "host/forc/variables/declarations.h"

#include <string.h>

#include "common/text.h"
#include "host/forc/files/manifest.h"

enum { FOLDER_DEPTH_LIMIT = 16 };

struct loader {
    const struct join *join;
    struct declarations *declarations;
    GHashTable *packages; // from a folder to the package's name
    size_t size;
};

static void index_items(struct declarations *declarations, struct item *first)
{
    ITEM_FOR_EACH (item, first) {
        item->namesake = g_hash_table_lookup(declarations->by_name, item->name);
        g_hash_table_insert(declarations->by_name, (void *)item->name, item);
        if (item->kind != ITEM_STRUCT)
            index_items(declarations, item->children);
    }
}

static void index_renamings(struct declarations *declarations, struct item *imports)
{
    ITEM_FOR_EACH (import, imports) {
        if (syntax_is(import->type, import->name))
            continue;
        const struct item *known = g_hash_table_lookup(declarations->renamed, import->name);
        bool agrees = known ? syntax_is(known->type, import->type->name)
                            : !g_hash_table_contains(declarations->renamed, import->name);
        g_hash_table_insert(declarations->renamed, (void *)import->name, agrees ? import : NULL);
    }
}

struct declarations *declarations_create(struct arena *arena)
{
    struct declarations *declarations = ARENA_NEW(arena, struct declarations, 1);
    *declarations = (struct declarations){
        .arena = arena,
        .modules = arena_pointer_array(arena),
        .by_name = arena_table(arena, g_str_hash, g_str_equal),
        .renamed = arena_table(arena, g_str_hash, g_str_equal),
        .resolved = arena_table(arena, NULL, NULL),
        .unlisted = arena_table(arena, NULL, NULL),
    };
    return declarations;
}

void declarations_add(struct declarations *declarations, struct module *module, const char *path,
                      const char *package)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    module->stem = arena_copy(declarations->arena, name, strcspn(name, "."));
    module->package = package;
    module->is_standard = g_str_equal(package, "std") || g_str_equal(package, "core");
    index_items(declarations, module->items);
    index_renamings(declarations, module->imports);
    g_ptr_array_add(declarations->modules, module);
}

static void add_module(struct loader *loader, struct module *module, const char *path,
                       const char *folder, uint32_t file)
{
    const char *own = loader->join->sources->own_directory;
    module->is_own = folder && own && g_str_equal(folder, own);
    module->file = file;
    declarations_add(loader->declarations, module, path,
                     folder ? g_hash_table_lookup(loader->packages, folder) : "");
}

static void add_package(struct loader *loader, const char *folder, const char *name)
{
    struct arena *arena = loader->declarations->arena;
    if (!g_hash_table_contains(loader->packages, folder))
        g_hash_table_insert(loader->packages, arena_strdup(arena, folder),
                            g_strdelimit(arena_strdup(arena, name), "-", '_'));
}

// The listing gives no folder for a package from git or a registry, so its files must show it.
static const char *package_folder(struct loader *loader, const struct source *source)
{
    g_autofree char *folder = g_strdup(source->file.path);
    for (char *slash; (slash = strrchr(folder, '/')) && slash != folder;) {
        *slash = '\0';
        if (!g_hash_table_contains(loader->packages, folder) && !manifest_is_in(folder))
            continue;
        add_package(loader, folder,
                    source->file.origin == ORIGIN_STANDARD_LIBRARY ? "std"
                                                                   : strrchr(folder, '/') + 1);
        return arena_strdup(loader->declarations->arena, folder);
    }
    return NULL;
}

static void load_file(struct loader *loader, const char *path, const char *package)
{
    struct arena *arena = loader->declarations->arena;
    const struct sway_tokens *tokens = source_texts_read(loader->join->sources->texts, path, NULL);
    if (!tokens)
        return;
    loader->size += sway_tokens_size(tokens);
    struct module *module = module_read(arena, *tokens);
    g_hash_table_insert(loader->declarations->unlisted, module, arena_strdup(arena, path));
    add_module(loader, module, path, package, MODEL_NONE);
}

const struct source *declarations_source(struct declarations *declarations, struct sources *sources,
                                         struct module *module)
{
    if (module->file == MODEL_NONE) {
        const char *path = g_hash_table_lookup(declarations->unlisted, module);
        module->file = sources_adopt(sources, path, module)->index;
    }
    return sources->all->pdata[module->file];
}

// Types are often declared in files that have no code, which nothing in the compiler's output
// names.
static void load_folder(struct loader *loader, const char *folder, const char *package,
                        GHashTable *loaded, unsigned depth)
{
    g_autoptr(GDir) listing = depth < FOLDER_DEPTH_LIMIT ? g_dir_open(folder, 0, NULL) : NULL;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, text_compare_elements);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (loader->declarations->modules->len >= DECLARATIONS_FILE_LIMIT ||
            loader->size >= DECLARATIONS_SIZE_LIMIT)
            return;
        if (!g_str_has_suffix(path, ".sw")) {
            if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
                load_folder(loader, path, package, loaded, depth + 1);
        } else if (!g_hash_table_contains(loaded, path) &&
                   g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            load_file(loader, path, package);
        }
    }
}

struct declarations *declarations_load(const struct join *join)
{
    struct arena *arena = join->arena;
    struct declarations *declarations = declarations_create(arena);
    struct loader loader = {join, declarations, arena_table(arena, g_str_hash, g_str_equal), 0};
    for (uint32_t i = 0; i < join->package_count; i++) {
        const struct listing_package *package = &join->packages[i];
        if (package->directory && package->name)
            add_package(&loader, sources_map_path(join->sources, package->directory),
                        package->name);
    }

    g_autoptr(GHashTable) loaded = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < join->sources->all->len; i++) {
        const struct source *source = join->sources->all->pdata[i];
        const char *folder =
            source->file.origin == ORIGIN_GENERATED ? NULL : package_folder(&loader, source);
        add_module(&loader, source->module, source->file.path, folder, source->index);
        g_hash_table_add(loaded, (void *)source->file.path);
    }
    guint count;
    g_autofree void **folders = g_hash_table_get_keys_as_array(loader.packages, &count);
    qsort(folders, count, sizeof *folders, text_compare_elements);
    for (guint i = 0; i < count; i++) {
        g_autofree char *sources = g_build_filename(folders[i], "src", NULL);
        load_folder(&loader, sources, folders[i], loaded, 0);
    }
    return declarations;
}
