#include "host/dap/sources.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/lines.h"
#include "common/text.h"
#include "host/dap/columns.h"
#include "host/engine/index.h"
#include "host/engine/stack.h"

// One version of a file. It outlives its model, as the editor's references do.
struct source_version {
    guint reference;
    const char *path;
    const char *text;   // NULL if the object does not have it
    struct lines lines; // none if there is no text
    bool is_on_disk;
};

// Two names for one folder: a symbolic link, or a project that was built elsewhere.
struct folder_alias {
    char *compiled, *editor;
};

struct dap_sources {
    struct arena *arena;
    GPtrArray *all;      // struct source_version, by reference less one
    GHashTable *by_file; // struct model_file to struct source_version
    GArray *aliases;
};

static struct source_version *source_create(struct arena *arena, const struct model_file *file,
                                            guint reference)
{
    struct source_version *source = ARENA_NEW(arena, struct source_version, 1);
    *source =
        (struct source_version){.reference = reference, .path = arena_strdup(arena, file->path)};
    if (file->text) {
        source->text = arena_copy(arena, file->text, file->size);
        source->lines = lines_find(arena, source->text, file->size);
    }
    return source;
}

static void alias_clear(void *data)
{
    struct folder_alias *alias = data;
    g_free(alias->compiled);
    g_free(alias->editor);
}

struct dap_sources *dap_sources_create(void)
{
    struct dap_sources *sources = g_new(struct dap_sources, 1);
    sources->arena = arena_create();
    sources->all = g_ptr_array_new();
    sources->by_file = g_hash_table_new(NULL, NULL);
    sources->aliases = g_array_new(false, false, sizeof(struct folder_alias));
    g_array_set_clear_func(sources->aliases, alias_clear);
    return sources;
}

void dap_sources_destroy(struct dap_sources *sources)
{
    g_ptr_array_unref(sources->all);
    g_hash_table_unref(sources->by_file);
    g_array_unref(sources->aliases);
    arena_destroy(sources->arena);
    g_free(sources);
}

void dap_sources_forget_models(struct dap_sources *sources)
{
    g_hash_table_remove_all(sources->by_file);
}

static bool has_text(const struct model_file *file, const char *text, size_t size)
{
    return text && file->text && file->size == size && memcmp(file->text, text, size) == 0;
}

// The path may come from a stranger's object, and reading a pipe or a device could block.
static bool is_saved_at(const struct model_file *file, const char *path)
{
    if (file->origin == ORIGIN_GENERATED || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    size_t size = 0;
    g_autofree char *text = file->text ? file_read(path, file->size, &size, NULL) : NULL;
    return !file->text || has_text(file, text, size);
}

static char *replace_folder(const char *path, const char *from, const char *to)
{
    if (!g_str_has_prefix(path, from) || (path[strlen(from)] != '/' && path[strlen(from)]))
        return NULL;
    return g_strconcat(to, path + strlen(from), NULL);
}

static void add_alias(struct dap_sources *sources, const char *compiled, const char *editor)
{
    // The last components that the two share are the path within the folder.
    size_t compiled_end = strlen(compiled), editor_end = strlen(editor);
    for (size_t c = compiled_end, e = editor_end; c && e && compiled[--c] == editor[--e];) {
        if (compiled[c] == '/') {
            compiled_end = c;
            editor_end = e;
        }
    }
    struct folder_alias alias = {g_strndup(compiled, compiled_end), g_strndup(editor, editor_end)};
    bool is_new = strcmp(compiled, editor) != 0;
    for (guint i = 0; is_new && i < sources->aliases->len; i++)
        is_new = strcmp(g_array_index(sources->aliases, struct folder_alias, i).compiled,
                        alias.compiled);
    if (!is_new) {
        alias_clear(&alias);
        return;
    }
    g_array_append_val(sources->aliases, alias);
    dap_sources_forget_models(sources);
}

void dap_sources_learn_path(struct dap_sources *sources, const char *editor_path)
{
    g_autofree char *real = realpath(editor_path, NULL);
    if (real)
        add_alias(sources, real, editor_path);
}

char *dap_editor_path(struct dap_adapter *adapter, const struct model_file *file)
{
    GArray *aliases = adapter->sources->aliases;
    for (guint i = 0; i < aliases->len; i++) {
        const struct folder_alias *alias = &g_array_index(aliases, struct folder_alias, i);
        g_autofree char *path = replace_folder(file->path, alias->compiled, alias->editor);
        if (path && g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return g_strdup(file->path);
}

static gboolean is_version_of(const void *element, const void *data)
{
    const struct source_version *source = element;
    const struct model_file *file = data;
    return strcmp(source->path, file->path) == 0 &&
           (source->text ? has_text(file, source->text, source->lines.text_size) : !file->text);
}

static const struct source_version *source_of(struct dap_adapter *adapter,
                                              const struct model_file *file)
{
    struct dap_sources *sources = adapter->sources;
    struct source_version *source = g_hash_table_lookup(sources->by_file, file);
    if (source)
        return source;
    guint index = 0;
    if (!g_ptr_array_find_with_equal_func(sources->all, file, is_version_of, &index)) {
        index = sources->all->len;
        g_ptr_array_add(sources->all, source_create(sources->arena, file, index + 1));
    }
    source = sources->all->pdata[index];
    g_autofree char *path = dap_editor_path(adapter, file);
    source->is_on_disk = is_saved_at(file, path);
    g_hash_table_insert(sources->by_file, (void *)file, source);
    return source;
}

// The files of all of the session's models. Free the array with g_ptr_array_unref.
static GPtrArray *list_files(const struct dap_adapter *adapter)
{
    GPtrArray *files = g_ptr_array_new();
    size_t count = 0;
    const struct model *const *models =
        adapter->session ? session_models(adapter->session, &count) : NULL;
    for (size_t m = 0; m < count; m++) {
        for (uint32_t f = 0; f < models[m]->file_count; f++)
            g_ptr_array_add(files, &models[m]->files[f]);
    }
    return files;
}

const struct model_file *dap_find_file(struct dap_adapter *adapter, const char *compiled_path)
{
    size_t count = 0;
    const struct model *const *models =
        adapter->session ? session_models(adapter->session, &count) : NULL;
    for (size_t m = 0; m < count; m++) {
        const GArray *named = index_files_named(models[m], compiled_path);
        for (guint i = 0; i < named->len; i++) {
            const struct model_file *file = &models[m]->files[g_array_index(named, uint32_t, i)];
            if (strcmp(file->path, compiled_path) == 0)
                return file;
        }
    }
    return NULL;
}

// A file that was compiled on another machine, and of which the editor has a true copy.
static const struct model_file *find_moved_file(struct dap_adapter *adapter, const char *path)
{
    g_autoptr(GPtrArray) files = list_files(adapter);
    const char *name = strrchr(path, '/');
    for (guint i = 0; name && i < files->len; i++) {
        const struct model_file *file = files->pdata[i];
        if (file->text && g_str_has_suffix(file->path, name) &&
            !g_file_test(file->path, G_FILE_TEST_EXISTS) && is_saved_at(file, path))
            return file;
    }
    return NULL;
}

char *dap_compiled_path(struct dap_adapter *adapter, const char *editor_path)
{
    g_autofree char *real = realpath(editor_path, NULL);
    if (!real || dap_find_file(adapter, editor_path))
        return g_strdup(editor_path);
    const struct model_file *moved =
        dap_find_file(adapter, real) ? NULL : find_moved_file(adapter, editor_path);
    char *compiled = g_strdup(moved ? moved->path : real);
    add_alias(adapter->sources, compiled, editor_path);
    return compiled;
}

static const struct source_version *referenced(const struct dap_adapter *adapter,
                                               const struct json *object)
{
    GPtrArray *all = adapter->sources->all;
    int64_t reference = dap_integer(object, "sourceReference", 0);
    return reference >= 1 && reference <= all->len ? all->pdata[reference - 1] : NULL;
}

char *dap_source_path(struct dap_adapter *adapter, const struct json *source, GError **error)
{
    const struct source_version *known = referenced(adapter, source);
    if (known)
        return g_strdup(known->path);
    const char *path = dap_text(source, "path");
    if (!path)
        return error_null(error, "the source has no path");
    return g_str_has_prefix(path, "file://") ? g_filename_from_uri(path, NULL, error)
                                             : g_strdup(path);
}

static uint32_t read_number(const struct json *object, const char *key, uint32_t first)
{
    int64_t number = dap_integer(object, key, -1);
    return number < first ? 0 : (uint32_t)MIN(number - first, G_MAXINT32 - 1) + 1;
}

uint32_t dap_read_line(const struct dap_adapter *adapter, const struct json *object,
                       const char *key)
{
    return read_number(object, key, adapter->client.first_line);
}

uint32_t dap_read_column(const struct dap_adapter *adapter, const struct json *object,
                         const char *key)
{
    return read_number(object, key, adapter->client.first_column);
}

// From the start of a line to the end of its file.
struct line_onwards {
    const char *text; // NULL if unknown
    size_t size;
    size_t hidden; // bytes before `text` that forc counts and editors do not
};

static struct line_onwards find_line(struct dap_adapter *adapter, const struct model_file *file,
                                     uint32_t number)
{
    const struct source_version *source = file ? source_of(adapter, file) : NULL;
    if (!source || number < 1 || number > source->lines.count)
        return (struct line_onwards){0};
    size_t hidden = number == 1 ? text_byte_order_mark(source->text, source->lines.text_size) : 0;
    size_t start = lines_start(&source->lines, number) + hidden;
    return (struct line_onwards){source->text + start, source->lines.text_size - start, hidden};
}

uint32_t dap_byte_column(struct dap_adapter *adapter, const struct model_file *file, uint32_t line,
                         uint32_t column)
{
    struct line_onwards found = column ? find_line(adapter, file, line) : (struct line_onwards){0};
    if (!found.text)
        return column;
    return (uint32_t)(found.hidden + dap_bytes_in(found.text, found.size, column - 1) + 1);
}

void dap_put_position(struct dap_adapter *adapter, struct json_writer *json,
                      const struct model_file *file, uint32_t line, uint32_t column)
{
    json_put_u64(json, "line", MAX(line, 1) - 1 + adapter->client.first_line);
    if (column == 0)
        return;
    size_t before = column - 1;
    struct line_onwards found = find_line(adapter, file, line);
    if (found.text)
        before = dap_units_in(found.text, MIN(before - MIN(before, found.hidden), found.size));
    json_put_u64(json, "column", before + adapter->client.first_column);
}

static const char *describe_origin(const struct model_file *file,
                                   const struct source_version *source)
{
    if (file->origin == ORIGIN_GENERATED)
        return "generated by the compiler";
    if (!source->is_on_disk && source->text)
        return "as it was compiled";
    return file->origin == ORIGIN_STANDARD_LIBRARY ? "standard library" : NULL;
}

void dap_put_source(struct dap_adapter *adapter, struct json_writer *json, const char *key,
                    const struct model_file *file, bool is_dimmed)
{
    const struct source_version *source = source_of(adapter, file);
    g_autofree char *path = dap_editor_path(adapter, file);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *uri = adapter->client.uses_uris ? g_filename_to_uri(path, NULL, NULL) : NULL;
    const char *origin = describe_origin(file, source);

    json_begin_object(json, key);
    json_put_string(json, "name", name);
    json_put_string(json, "path", uri ? uri : path);
    if (!source->is_on_disk && source->text)
        json_put_u64(json, "sourceReference", source->reference);
    if (origin)
        json_put_string(json, "origin", origin);
    if (is_dimmed)
        json_put_string(json, "presentationHint", "deemphasize");
    json_end_object(json);
}

DAP_HANDLER(dap_source)
{
    const struct json *wanted = json_get(arguments, "source");
    const struct source_version *source = referenced(adapter, wanted);
    if (!source)
        source = referenced(adapter, arguments);
    if (!source) {
        g_autofree char *path = dap_source_path(adapter, wanted, NULL);
        const struct model_file *file = path ? dap_find_file(adapter, path) : NULL;
        source = file ? source_of(adapter, file) : NULL;
    }
    if (!source || !source->text)
        return error_fail(error, "no debug object holds the text of that source");
    json_put_text(body, "content", source->text, source->lines.text_size);
    return true;
}

DAP_HANDLER(dap_loaded_sources)
{
    g_autoptr(GPtrArray) files = list_files(adapter);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    json_begin_array(body, "sources");
    for (guint i = 0; i < files->len; i++) {
        const struct model_file *file = files->pdata[i];
        if (file->origin != ORIGIN_GENERATED && g_hash_table_add(listed, (void *)file->path))
            dap_put_source(adapter, body, NULL, file, false);
    }
    json_end_array(body);
    return true;
}
