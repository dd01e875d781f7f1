// The names of storage fields: `storage.field`, `storage::space.field` and `amm::storage.field`.
#include <string.h>

#include "common/text.h"
#include "host/value/evaluator.h"
#include "host/value/id_names.h"
#include "host/value/storage.h"

#define STORAGE "storage"

static bool starts_with_storage(const char *path)
{
    return strcmp(path, STORAGE) == 0 || g_str_has_prefix(path, STORAGE "::");
}

// Where `storage` stands in the path, as its first or its second part. NULL if it is neither.
static const char *find_keyword(const char *path)
{
    const char *separator = strstr(path, "::");
    if (starts_with_storage(path))
        return path;
    return separator && starts_with_storage(separator + 2) ? separator + 2 : NULL;
}

bool names_storage(const struct evaluator *evaluator, const struct expression_node *node)
{
    const struct location *location;
    return node->kind == NODE_NAME && find_keyword(node->name) &&
           !context_find(evaluator->context, node->name, &location);
}

const struct variable *storage_declares(const struct variable_table *table, const char *name)
{
    size_t count;
    const struct variable *globals = variable_table_in_scope(table, MODEL_NONE, &count);
    for (size_t i = 0; i < count; i++) {
        if (globals[i].kind == VARIABLE_STORAGE &&
            strcmp(variable_table_name(table, globals[i].name), name) == 0)
            return &globals[i];
    }
    return NULL;
}

// An array of struct storage_home. A proxy has one for its own code and one for its target's.
static GArray *find_homes(struct evaluator *evaluator, const struct expression_node *node)
{
    struct value_context *context = evaluator->context;
    const struct value_frame *frame = &context->frame;
    GArray *homes = arena_array(context->arena, sizeof(struct storage_home));
    if (starts_with_storage(node->name)) {
        struct storage_home own = context_storage_home(context);
        return g_array_append_val(homes, own);
    }
    g_autofree char *name = g_strndup(node->name, strcspn(node->name, ":"));
    const struct named_id *contract = id_names_find(frame->site.names, name);
    if (!contract || !frame->target.surroundings)
        return evaluator_fail(evaluator, node,
                              "no contract `%s` is known: name its package, or give it a label",
                              name);
    frame->target.surroundings->find_homes(frame->target.data, contract, homes);
    return homes->len > 0
               ? homes
               : evaluator_fail(evaluator, node, "no debug object matches the code of `%s`", name);
}

// How the object starts the names of the fields after this node: "" or `space::`.
static const char *space_prefix(struct evaluator *evaluator, const struct expression_node *node)
{
    const char *space = strchr(find_keyword(node->name), ':');
    return space ? arena_printf(evaluator->context->arena, "%s::", space + 2) : "";
}

static void collect_fields(const GArray *homes, GPtrArray *names)
{
    for (guint h = 0; homes && h < homes->len; h++) {
        const struct variable_table *table = g_array_index(homes, struct storage_home, h).table;
        size_t count;
        const struct variable *globals = variable_table_in_scope(table, MODEL_NONE, &count);
        for (size_t i = 0; i < count; i++) {
            if (globals[i].kind == VARIABLE_STORAGE)
                g_ptr_array_add(names, (void *)variable_table_name(table, globals[i].name));
        }
    }
}

void collect_storage_fields(struct evaluator *evaluator, const struct expression_node *node,
                            GPtrArray *names)
{
    const char *prefix = space_prefix(evaluator, node);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    collect_fields(find_homes(evaluator, node), all);
    for (guint i = 0; i < all->len; i++) {
        char *name = all->pdata[i];
        if (g_str_has_prefix(name, prefix) && !strchr(name + strlen(prefix), ':'))
            g_ptr_array_add(names, name + strlen(prefix));
    }
}

struct value *evaluate_storage_field(struct evaluator *evaluator,
                                     const struct expression_node *node)
{
    struct value_context *context = evaluator->context;
    bool is_own = starts_with_storage(node->left->name);
    // A condition is checked when it is set, and the contract may be met only later.
    if (!is_own && !context->has_target)
        return value_of_unknown_type(context, "not running");
    GArray *homes = find_homes(evaluator, node->left);
    if (!homes)
        return NULL;
    g_autofree char *name = g_strconcat(space_prefix(evaluator, node->left), node->name, NULL);
    for (guint i = 0; i < homes->len; i++) {
        const struct storage_home *home = &g_array_index(homes, struct storage_home, i);
        const struct variable *field = storage_declares(home->table, name);
        if (field)
            return is_own ? storage_own_field(context, field) : storage_field(context, home, field);
    }

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    collect_fields(homes, names);
    if (names->len == 0)
        return evaluator_fail(evaluator, node, "%s has no storage fields",
                              is_own ? "this code" : "that contract");
    const char *nearest = NULL;
    for (guint i = 0; i < names->len; i++)
        text_keep_nearest(name, names->pdata[i], &nearest);
    return evaluator_fail_suggesting(evaluator, node, nearest, "storage has no field `%s`", name);
}
