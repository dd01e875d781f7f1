#include "host/model/call_site.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "host/model/cache.h"
#include "host/model/tree.h"

// The copies of a generic function share a name, so their children count as siblings.
struct site_key {
    uint32_t inlined_parent; // MODEL_NONE if the parent is a compiled function
    uint32_t low, scope;
    struct call_site site;
};

static struct call_site plain_site(const struct model *model, uint32_t scope)
{
    const struct model_position *call = &model->scopes[scope].call;
    const struct model_function *caller = model_function_of(model, model->scopes[scope].parent);
    int64_t line = call->line ? (int64_t)call->line - caller->declaration.line : 0;
    return (struct call_site){caller->name, line, call->column, 0};
}

static int compare_sites(const struct site_key *a, const struct site_key *b)
{
    if (a->inlined_parent != b->inlined_parent)
        return a->inlined_parent < b->inlined_parent ? -1 : 1;
    if (a->site.line != b->site.line)
        return a->site.line < b->site.line ? -1 : 1;
    if (a->site.column != b->site.column)
        return a->site.column < b->site.column ? -1 : 1;
    return strcmp(a->site.caller, b->site.caller);
}

static int compare_keys(const void *left, const void *right)
{
    const struct site_key *a = left, *b = right;
    int order = compare_sites(a, b);
    return order ?: (a->low > b->low) - (a->low < b->low) ?: (a->scope > b->scope) - (a->scope < b->scope);
}

static const uint32_t *find_discriminators(const struct model *model)
{
    const struct model_tree *tree = model_tree(model);
    g_autofree struct site_key *keys = g_new(struct site_key, tree->count_with_twins + 1);
    size_t count = 0;
    for (uint32_t i = 0; i < tree->count_with_twins; i++) {
        uint32_t scope = tree->order[i], depth = tree->nodes[scope].depth;
        const struct model_scope *copy = &model->scopes[scope];
        if (depth > 0)
            keys[count++] = (struct site_key){depth > 1 ? copy->parent : MODEL_NONE, copy->low,
                                              scope, plain_site(model, scope)};
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    uint32_t *discriminators = ARENA_NEW(model->arena, uint32_t, model->scope_count);
    for (size_t i = 1; i < count; i++) {
        if (compare_sites(&keys[i - 1], &keys[i]) == 0)
            discriminators[keys[i].scope] = discriminators[keys[i - 1].scope] + 1;
    }
    return discriminators;
}

struct call_site call_site_of(const struct model *model, uint32_t scope)
{
    LOCK_CACHE(model);
    if (!model->cache->site_discriminators)
        model->cache->site_discriminators = find_discriminators(model);
    struct call_site site = plain_site(model, scope);
    site.discriminator = model->cache->site_discriminators[scope];
    return site;
}

static void append_part(GString *out, struct call_site site)
{
    g_string_append(out, site.caller);
    g_string_append_printf(out, ":%" PRId64 ":%u", site.line, site.column);
    if (site.discriminator)
        g_string_append_printf(out, ".%u", site.discriminator);
}

void call_site_append(GString *out, const struct model *model, uint32_t scope)
{
    for (uint32_t it = scope; model->scopes[it].parent != MODEL_NONE;
         it = model->scopes[it].parent) {
        if (it != scope)
            g_string_append(out, " @ ");
        append_part(out, call_site_of(model, it));
    }
    g_string_append_c(out, ';');
}

// The parts with no blanks around them, and without the semicolon.
static char **split_parts(const char *text)
{
    g_autofree char *whole = g_strstrip(g_strdup(text));
    if (g_str_has_suffix(whole, ";"))
        whole[strlen(whole) - 1] = '\0';
    char **parts = g_strsplit(whole, "@", -1);
    for (char **part = parts; *part; part++)
        g_strstrip(*part);
    return parts;
}

bool call_site_is_one(const char *text)
{
    // No function's name holds a dot or a slash, and each file's does.
    if (strcspn(text, ":") >= strcspn(text, "./"))
        return false;
    g_auto(GStrv) parts = split_parts(text);
    for (char **part = parts; *part; part++) {
        if (!g_regex_match_simple("^[^./]+:-?[0-9]+:[0-9]+(\\.[0-9]+)?$", *part, G_REGEX_RAW, 0))
            return false;
    }
    return parts[0] != NULL;
}

static bool has_parts(const struct model *model, uint32_t scope, char **parts, GString *scratch)
{
    for (; *parts; parts++, scope = model->scopes[scope].parent) {
        struct call_site site = call_site_of(model, scope);
        if (!g_str_has_prefix(*parts, site.caller))
            return false;
        append_part(g_string_truncate(scratch, 0), site);
        if (strcmp(scratch->str, *parts) != 0)
            return false;
    }
    return true;
}

uint32_t call_site_find(const struct model *model, const char *text)
{
    g_auto(GStrv) parts = split_parts(text);
    g_autoptr(GString) scratch = g_string_new(NULL);
    const struct model_tree *tree = model_tree(model);
    uint32_t depth = g_strv_length(parts);
    for (uint32_t i = 0; depth && i < tree->count_with_twins; i++) {
        uint32_t scope = tree->order[i];
        if (tree->nodes[scope].depth == depth && has_parts(model, scope, parts, scratch))
            return scope;
    }
    return MODEL_NONE;
}
