#include "host/build/needs.h"

struct unit_needs {
    const struct forc_unit *unit;
    const struct package *package; // NULL for a library that forc fetched
    GPtrArray *uses;               // struct unit_needs
    bool is_accounted_for;         // it is a member, or a manifest names it
};

struct needs {
    struct unit_needs *nodes; // one for each unit
    guint count;
};

// A dependency without a path counts for every package of its name.
static void link_dependency(struct needs *needs, struct unit_needs *user,
                            const struct package_dependency *dependency)
{
    for (struct unit_needs *node = needs->nodes; node < user; node++) {
        if (dependency->directory ? g_strcmp0(dependency->directory, node->unit->directory) == 0
                                  : g_str_equal(dependency->name, node->unit->name)) {
            g_ptr_array_add(user->uses, node);
            node->is_accounted_for = true;
        }
    }
}

struct needs *needs_load(struct arena *arena, const struct forc_run *run, GHashTable *members,
                         GError **error)
{
    struct needs *needs = ARENA_NEW(arena, struct needs, 1);
    *needs = (struct needs){ARENA_NEW(arena, struct unit_needs, run->units->len), run->units->len};
    for (guint i = 0; i < needs->count; i++) {
        struct unit_needs *node = &needs->nodes[i];
        const struct forc_unit *unit = node->unit = run->units->pdata[i];
        node->uses = arena_pointer_array(arena);
        node->is_accounted_for = unit->directory && g_hash_table_contains(members, unit->directory);
        if (!unit->directory && !unit->is_contract)
            continue;
        struct package *package = forc_unit_load(unit, error);
        if (!package)
            return NULL;
        node->package = arena_adopt(arena, package, (GDestroyNotify)package_destroy);
        const GArray *dependencies = package_dependencies(arena, package);
        for (guint k = 0; k < dependencies->len; k++)
            link_dependency(needs, node,
                            &g_array_index(dependencies, struct package_dependency, k));
    }
    return needs;
}

// A manifest need not name the standard library, and we do not see what a fetched library names.
static bool may_serve_all(const struct unit_needs *node)
{
    return !node->is_accounted_for || g_str_equal(node->unit->name, "std") ||
           g_str_equal(node->unit->name, "core");
}

void needs_of(const struct needs *needs, guint member, GPtrArray *units, GPtrArray *packages)
{
    g_autofree bool *is_needed = g_new0(bool, member + 1);
    is_needed[member] = true;
    for (guint i = member + 1; i-- > 0;) {
        const struct unit_needs *node = &needs->nodes[i];
        is_needed[i] |= may_serve_all(node);
        for (guint k = 0; is_needed[i] && k < node->uses->len; k++)
            is_needed[(const struct unit_needs *)node->uses->pdata[k] - needs->nodes] = true;
    }
    for (guint i = 0; i < member; i++) {
        if (is_needed[i])
            g_ptr_array_add(units, (void *)needs->nodes[i].unit);
        if (is_needed[i] && needs->nodes[i].package)
            g_ptr_array_add(packages, (void *)needs->nodes[i].package);
    }
}
