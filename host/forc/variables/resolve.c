// What a name means in a module.
#include "host/forc/variables/declarations.h"

struct item *declarations_named(const struct declarations *declarations, const char *name)
{
    return g_hash_table_lookup(declarations->by_name, name);
}

static bool is_in_space(const struct item *item, enum name_space space)
{
    if (space == NAMES_OF_TYPES)
        return !item->owner && item->kind <= ITEM_TRAIT;
    return item->kind == ITEM_MEMBER ||
           (!item->owner && item->kind >= ITEM_FUNCTION && item->kind <= ITEM_CONFIGURABLE);
}

// How well a path, or the path of a `use`, describes where an item is.
static unsigned score_path(const struct module *from, const struct syntax *path,
                           const struct item *item)
{
    const char *holder = item->owner ? item->owner->name : item->module->stem;
    bool names_package = path->root && g_str_equal(path->root, item->module->package);
    bool is_local = g_str_equal(from->package, item->module->package);
    if (path->qualifier && g_str_equal(path->qualifier, holder))
        return names_package || is_local ? 4 : 3;
    if (item->owner)
        return 0;
    if (names_package)
        return 2;
    return is_local && !path->qualifier;
}

// Sway's own rules, short of following re-exports: the module's own declarations, then what it
// imports by name, then by `*`, then the prelude.
static unsigned score_item(const struct module *from, const struct syntax *path, bool is_explicit,
                           const struct item *item)
{
    if (is_explicit)
        return 10 * score_path(from, path, item) + !item->owner;
    if (item->module == from && !item->owner)
        return 100;
    unsigned score = 0;
    ITEM_FOR_EACH (import, from->imports) {
        if (*import->name == '*')
            score = MAX(score, 10 * score_path(from, import->type, item));
    }
    bool is_in_prelude =
        item->module->is_standard && (!item->owner || g_str_equal(item->owner->name, "Option") ||
                                      g_str_equal(item->owner->name, "Result"));
    return score + (is_in_prelude ? 2 : !item->owner);
}

static struct item *resolve(const struct declarations *declarations, const struct module *module,
                            const struct syntax *path, enum name_space space)
{
    bool is_explicit = path->qualifier;
    for (const struct item *import = module->imports; import && !is_explicit;
         import = import->next) {
        is_explicit = g_str_equal(import->name, path->name);
        path = is_explicit ? import->type : path;
    }
    // A name that nothing declares may be one that other modules export an item under.
    enum { RENAMING_LIMIT = 8 };
    for (int i = 0; i < RENAMING_LIMIT && !declarations_named(declarations, path->name); i++) {
        const struct item *import = g_hash_table_lookup(declarations->renamed, path->name);
        if (!import)
            return NULL;
        module = import->module;
        path = import->type;
        is_explicit = true;
    }
    struct item *best = NULL;
    unsigned best_score = 0;
    for (struct item *item = declarations_named(declarations, path->name); item;
         item = item->namesake) {
        unsigned score = is_in_space(item, space) ? score_item(module, path, is_explicit, item) : 0;
        if (score > best_score) {
            best = item;
            best_score = score;
        } else if (score == best_score && best &&
                   (best->module != item->module || space == NAMES_OF_TYPES)) {
            best = NULL;
        }
    }
    return best;
}

struct item *declarations_resolve(const struct declarations *declarations,
                                  const struct module *module, const struct syntax *path,
                                  enum name_space space)
{
    // Nodes are aligned, so a node and a space make one key.
    void *key = (char *)path + space, *item;
    if (!g_hash_table_lookup_extended(declarations->resolved, key, NULL, &item)) {
        item = resolve(declarations, module, path, space);
        g_hash_table_insert(declarations->resolved, key, item);
    }
    return item;
}

// A listing may hold a workspace's other contracts too.
struct item *declarations_contract_method(const struct declarations *declarations, const char *name)
{
    struct item *best = NULL;
    int best_score = 0;
    for (struct item *item = declarations_named(declarations, name); item; item = item->namesake) {
        if (!item_is_contract_method(item))
            continue;
        int score = item->owner->kind == ITEM_TRAIT ? 2 : item->module->is_own ? 3 : 1;
        if (score > best_score) {
            best = item;
            best_score = score;
        }
    }
    return best;
}

struct item *declarations_standard(const struct declarations *declarations, const char *name)
{
    struct item *item = declarations_named(declarations, name);
    while (item && !(item->module->is_standard && is_in_space(item, NAMES_OF_TYPES)))
        item = item->namesake;
    return item;
}
