#include "host/engine/location.h"

#include "common/literal.h"
#include "common/path.h"
#include "common/text.h"
#include "host/engine/index.h"
#include "host/engine/line_sites.h"
#include "host/engine/scope.h"
#include "host/model/call_site.h"
#include "host/model/twins.h"

static bool ends_in_components(const char *path, const char *tail)
{
    if (!g_str_has_suffix(path, tail))
        return false;
    size_t start = strlen(path) - strlen(tail);
    return start == 0 || path[start - 1] == '/';
}

bool location_names_file(const struct model_file *file, const char *name)
{
    while (g_str_has_prefix(name, "./"))
        name += 2;
    return name[0] && (ends_in_components(file->path, name) || g_str_equal(file->short_path, name));
}

const struct model_file *location_find_file(const struct model *const *models, size_t model_count,
                                            const char *name, GError **error)
{
    const struct model_file *found = NULL;
    const char *nearest = NULL;
    unsigned best_origin = G_MAXUINT;
    for (size_t m = 0; m < model_count; m++) {
        const GArray *named = index_files_named(models[m], name);
        for (guint i = 0; i < named->len; i++) {
            const struct model_file *file = &models[m]->files[g_array_index(named, uint32_t, i)];
            if (file->origin < best_origin && location_names_file(file, name)) {
                found = file;
                best_origin = file->origin;
            }
        }
    }
    if (found)
        return found;
    for (size_t m = 0; m < model_count; m++) {
        for (uint32_t i = 0; i < models[m]->file_count; i++)
            text_keep_nearest(path_last_part(name), path_last_part(models[m]->files[i].path),
                              &nearest);
    }
    if (model_count == 0)
        return error_null(error, "no debug object is loaded, so there is no source file %s", name);
    if (nearest)
        return error_null(error, "no source file is named %s; did you mean %s?", name, nearest);
    return error_null(error, "no source file is named %s", name);
}

// `Vec<T>::push` gives `Vec::push`.
static char *without_generics(const char *name)
{
    GString *plain = g_string_new(NULL);
    for (int depth = 0; *name; name++) {
        depth += *name == '<';
        if (depth == 0 && *name != ' ')
            g_string_append_c(plain, *name);
        depth -= *name == '>' && depth > 0;
    }
    return g_string_free(plain, false);
}

// A contract's methods have no type in their names, but their `impl ABI for Contract` is above
// them.
static bool implements_abi(const struct model *model, const struct model_function *function,
                           const char *abi)
{
    struct model_position at = function->declaration;
    const char *text = model->files[at.file].text;
    const char *block = text && at.column > 1 ? g_strrstr_len(text, at.start, "\nimpl ") : NULL;
    g_autofree char *head = g_strdup_printf("\nimpl %s for Contract", abi);
    return block && strncmp(block, head, MIN(strlen(head), (size_t)(text + at.start - block))) == 0;
}

// Whether `name` is the function's, with or without its type, generic arguments and module.
static bool is_name_of(const struct model *model, const struct model_function *function,
                       const char *name)
{
    if (strcmp(index_last_name(function->name), index_last_name(name)) != 0)
        return false;
    if (name == index_last_name(name))
        return true;
    g_autofree char *wanted = without_generics(name), *own = without_generics(function->name);
    if (strcmp(wanted, own) == 0)
        return true;
    // The module is named after its file, and the package's root module after the package.
    const char *separator = strstr(wanted, "::");
    if (!separator || function->declaration.file == MODEL_NONE ||
        (strcmp(separator + 2, own) != 0 && strcmp(separator + 2, index_last_name(own)) != 0))
        return false;
    g_autofree char *module = g_strndup(wanted, separator - wanted);
    g_autofree char *file = g_strconcat(module, ".sw", NULL);
    return location_names_file(&model->files[function->declaration.file], file) ||
           g_strcmp0(model->name, module) == 0 || implements_abi(model, function, module);
}

// A copy that may be of several functions goes by each of their names.
bool location_names_function(const struct model *model, const struct model_function *function,
                             const char *name)
{
    if (!strstr(function->name, MODEL_NAME_CHOICE))
        return is_name_of(model, function, name);
    g_auto(GStrv) names = g_strsplit(function->name, MODEL_NAME_CHOICE, -1);
    struct model_function one = *function;
    for (size_t i = 0; (one.name = names[i]); i++) {
        if (is_name_of(model, &one, name))
            return true;
    }
    return false;
}

static void add_site(GArray *sites, const struct model *model, uint32_t offset, uint32_t scope)
{
    g_array_append_vals(sites, &(struct site){model, offset, scope, SITE_ALWAYS}, 1);
}

static bool resolve_line(const struct model *const *models, size_t model_count,
                         const struct break_location *location, struct resolution *resolution,
                         GError **error)
{
    const struct model_file *file = location_find_file(models, model_count, location->name, error);
    if (!file)
        return false;
    resolution->line =
        line_find_sites(models, model_count, location, file->origin, resolution->sites);
    return resolution->line ||
           error_fail(error, "%s has no code on or after line %u", location->name, location->line);
}

// At the copy's first statement, or else at the first of its instructions after the prologue.
static void add_entry_site(GArray *sites, const struct model *model, uint32_t scope)
{
    const struct model_scope *copy = &model->scopes[scope];
    uint32_t fallback = MODEL_NONE;
    for (uint32_t offset = copy->low; offset < copy->high; offset += INSTRUCTION_SIZE) {
        const struct model_row *row = model_row_in(model, scope, offset);
        if (row_starts_statement_in(model, row, scope)) {
            add_site(sites, model, offset, scope);
            return;
        }
        if (fallback == MODEL_NONE && row->kind != ROW_PROLOGUE &&
            model_scope_holds(model, scope, row->scope))
            fallback = offset;
    }
    if (fallback != MODEL_NONE)
        add_site(sites, model, fallback, scope);
}

static bool is_wanted(const struct model *model, const struct model_function *function,
                      const struct break_location *location, bool only_users)
{
    uint32_t file = function->declaration.file;
    return !(only_users && model_file_is_library(model, function->declaration.file)) &&
           location_names_function(model, function, location->name) &&
           (!location->file ||
            (file != MODEL_NONE && location_names_file(&model->files[file], location->file)));
}

static void add_function_sites(const struct model *model, const struct break_location *location,
                               bool only_users, GArray *sites)
{
    const GArray *scopes = index_scopes_named(model, index_last_name(location->name));
    for (guint i = 0; scopes && i < scopes->len; i++) {
        uint32_t scope = g_array_index(scopes, uint32_t, i);
        if (is_wanted(model, model_function_of(model, scope), location, only_users))
            add_entry_site(sites, model, scope);
    }
}

static bool fail_function(const struct model *const *models, size_t model_count, const char *name,
                          GError **error)
{
    const char *nearest = NULL, *namesake = NULL;
    bool has_frames = false;
    for (size_t m = 0; m < model_count; m++) {
        has_frames |= models[m]->has_frames;
        for (uint32_t i = 0; i < models[m]->function_count; i++) {
            const char *own = models[m]->functions[i].name;
            text_keep_nearest(name, name == index_last_name(name) ? index_last_name(own) : own,
                              &nearest);
            if (strcmp(index_last_name(name), index_last_name(own)) == 0)
                namesake = own;
        }
    }
    if (!has_frames)
        return error_fail(error, "no debug object names any function, so %s is not known", name);
    nearest = nearest ?: namesake;
    if (nearest && strcmp(nearest, name) != 0)
        return error_fail(error, "no function with code is named %s; did you mean %s?", name,
                          nearest);
    return error_fail(error, "no function with code is named %s", name);
}

static bool resolve_function(const struct model *const *models, size_t model_count,
                             const struct break_location *location, struct resolution *resolution,
                             GError **error)
{
    GArray *sites = resolution->sites;
    g_autofree char *name = literal_bare_names(location->name);
    struct break_location bare = *location;
    bare.name = name;
    // The user's own `new` or `get` is meant, not every one of the standard library.
    for (int only_users = 1; only_users >= 0 && sites->len == 0; only_users--) {
        for (size_t m = 0; m < model_count; m++)
            add_function_sites(models[m], &bare, only_users, sites);
    }
    if (sites->len == 0)
        return fail_function(models, model_count, name, error);
    struct site first = g_array_index(sites, struct site, 0);
    const struct model_function *function = model_function_of(first.model, first.scope);
    struct model_position declaration = function->declaration;
    if (location->line == 0 || declaration.file == MODEL_NONE)
        return true;
    if ((uint64_t)declaration.line + location->line > function->last_line)
        return error_fail(error, "that is past the end of %s, which ends %u lines after its `fn`",
                          function->name, function->last_line - declaration.line);
    g_array_set_size(sites, 0);
    struct break_location line = {.kind = BREAK_AT_LINE,
                                  .name = first.model->files[declaration.file].path,
                                  .line = declaration.line + location->line};
    return resolve_line(models, model_count, &line, resolution, error);
}

static bool resolve_call_site(const struct model *const *models, size_t model_count,
                              const char *text, GArray *sites, GError **error)
{
    for (size_t m = 0; m < model_count; m++) {
        uint32_t scope = call_site_find(models[m], text);
        if (scope != MODEL_NONE)
            add_entry_site(sites, models[m], scope);
    }
    return sites->len > 0 || error_fail(error, "no call is inlined at %s", text);
}

static bool resolve_instruction(const struct break_location *location, GArray *sites,
                                GError **error)
{
    const struct code *code = location->code;
    if (location->offset % INSTRUCTION_SIZE != 0 || location->offset >= code->size)
        return error_fail(error, "no instruction of %s starts at 0x%x", code->name,
                          location->offset);
    const struct model_row *row = code->model ? model_row_at(code->model, location->offset) : NULL;
    add_site(sites, code->model, location->offset, row ? row->scope : MODEL_NONE);
    for (uint32_t i = 1; row && (row = model_nth_row(code->model, location->offset, i)); i++)
        add_site(sites, code->model, location->offset, row->scope);
    return true;
}

bool location_resolve(const struct model *const *models, size_t model_count,
                      const struct break_location *location, struct resolution *resolution_ret,
                      GError **error)
{
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(struct site));
    struct resolution resolution = {.sites = sites};
    bool resolved = false;
    switch (location->kind) {
    case BREAK_AT_LINE:
        resolved = resolve_line(models, model_count, location, &resolution, error);
        break;
    case BREAK_AT_FUNCTION:
        resolved = resolve_function(models, model_count, location, &resolution, error);
        break;
    case BREAK_AT_CALL_SITE:
        resolved = resolve_call_site(models, model_count, location->name, sites, error);
        break;
    case BREAK_AT_INSTRUCTION:
        resolved = resolve_instruction(location, sites, error);
        break;
    }
    if (resolved)
        *resolution_ret = (struct resolution){g_steal_pointer(&sites), resolution.line};
    return resolved;
}
