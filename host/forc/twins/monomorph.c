#include "host/forc/twins/monomorph.h"

#include "common/hash.h"
#include "host/forc/join/merged.h"
#include "host/forc/join/route.h"
#include "host/forc/syntax/likeness.h"
#include "host/forc/twins/dispatch.h"
#include "host/forc/twins/stated.h"
#include "host/model/twins.h"

enum { RIVALS_NAMED = 3 };

struct monomorphs {
    struct join *join;
    struct declarations *declarations;
    struct recovery recovery; // just enough of one to infer types
    GHashTable *by_key;
    struct monomorph *last_asked; // the resolver is mostly asked about one function many times
    GHashTable *resolved;         // remembers the resolver's answers, by node
    GHashTable *lists;            // those answers, by their content
    GHashTable *unused_types;     // remembers is_for_unused_type
    GHashTable
        *answers; // struct resolved_callee, for the same call is met in each copy of its function
};

struct resolved_callee {
    const struct monomorph *caller;
    const struct syntax *node;
    const struct sway_function *stated;
    uintptr_t is_in_twin;
    struct monomorph *callee; // NULL if the source rules out the stated function
};

static guint hash_answer(const void *data)
{
    const struct resolved_callee *it = data;
    return hash_u64(
        &(uint64_t){(uintptr_t)it->caller * 31 + (uintptr_t)it->node * 7 + (uintptr_t)it->stated});
}

static gboolean is_same_question(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct resolved_callee, callee)) == 0;
}

static void append_term(GString *key, struct term *term, int *budget)
{
    term = term_resolve(term);
    // A literal with no suffix is a u64 unless something says otherwise.
    struct term head = term->kind == TERM_INTEGER_HOLE
                           ? (struct term){.kind = TERM_PRIMITIVE, .number = PRIMITIVE_U64}
                           : *term;
    const uint64_t words[] = {head.kind, head.access, head.number, (uintptr_t)head.item};
    g_string_append_len(g_string_append_c(key, '('), (const char *)words, sizeof words);
    for (uint32_t i = 0; i < term->count && --*budget > 0; i++)
        append_term(key, term->arguments[i], budget);
    g_string_append_c(key, ')');
}

// A copy, so that what the callee's body makes of a hole does not reach other calls.
static const struct environment *freeze(struct arena *arena, const struct environment *generics)
{
    if (!generics)
        return NULL;
    struct environment *copy = ARENA_NEW(arena, struct environment, 1);
    *copy =
        (struct environment){generics->name, term_generalize(arena, generics->term, generics->term),
                             freeze(arena, generics->outer)};
    return copy;
}

static struct monomorph *intern(struct monomorphs *all, struct monomorph wanted)
{
    struct arena *arena = all->join->arena;
    struct item *item = wanted.function->item;
    if (!function_is_generic(item))
        wanted.generics = NULL;
    else if (!wanted.generics)
        wanted.generics = type_scope_enter(all->declarations, item, NULL).environment;
    const void *const head[] = {item, wanted.choice}; // a choice is interned
    g_autoptr(GString) key = g_string_new_len((const char *)head, sizeof head);
    int budget = TERM_WALK_BUDGET;
    for (const struct environment *it = wanted.generics; it; it = it->outer)
        append_term(key, it->term, &budget);
    struct monomorph *found = g_hash_table_lookup(all->by_key, key);
    if (!found) {
        wanted.generics = freeze(arena, wanted.generics);
        found = arena_copy(arena, &wanted, sizeof wanted);
        g_hash_table_insert(all->by_key, arena_string(arena, key), found);
    }
    return found;
}

struct monomorph *monomorph_of(struct monomorphs *all, const struct source *source,
                               const struct sway_function *function)
{
    return intern(all, (struct monomorph){source, .function = function});
}

struct monomorph *monomorph_last_resort(struct monomorphs *all, const struct monomorph *kept)
{
    g_autofree char *names =
        g_strconcat(kept->function->full_name, MODEL_NAME_CHOICE "another", NULL);
    const char *choice = g_string_chunk_insert_const(all->join->sources->names, names);
    return intern(all,
                  (struct monomorph){kept->source, kept->function, choice, .is_last_resort = true});
}

static struct instance *typed(struct monomorphs *all, struct monomorph *caller)
{
    if (caller->typed)
        return caller->typed;
    struct item *item = caller->function->item;
    struct instance *instance = caller->typed = ARENA_NEW(all->join->arena, struct instance, 1);
    *instance = (struct instance){.item = item, .syntax = item->signature};
    if (caller->generics)
        instance->scope = (struct type_scope){all->declarations, item, caller->generics};
    instance_prepare(&all->recovery, instance);
    infer_types(&all->recovery, instance);
    return instance;
}

static const struct source *load(void *user, struct item *function)
{
    struct monomorphs *all = user;
    return declarations_source(all->declarations, all->join->sources, function->module);
}

// A merged function may have left no span, so that its file is not yet among the sources.
static bool define(struct monomorphs *all, struct item *item, struct monomorph *ret)
{
    struct definition found = route_define(all->join, item);
    if (!found.function)
        return false;
    ret->source = found.source;
    ret->function = found.function;
    return true;
}

static bool is_for(const struct item *function, const char *type)
{
    return function->owner && function->owner->kind == ITEM_IMPL &&
           syntax_is(function->owner->type, type);
}

static enum item_condition condition_of(const struct item *function)
{
    return MAX(function->condition, function->owner ? function->owner->condition : ITEM_ALWAYS);
}

// One function is often written twice, for different `cfg` attributes.
static bool is_variant_of(const struct item *a, const struct item *b)
{
    return a->module == b->module && condition_of(a) != ITEM_ALWAYS &&
           condition_of(b) != ITEM_ALWAYS &&
           (a->owner == b->owner || !b->owner || !b->owner->type || !b->owner->type->name ||
            is_for(a, b->owner->type->name));
}

static int likelihood(const struct monomorphs *all, const struct item *variant)
{
    return 2 * g_hash_table_contains(all->join->traced, variant) +
           (condition_of(variant) != ITEM_UNUSUALLY);
}

// The functions that the types allow, with one variant of each.
static GPtrArray *find_suited(struct monomorphs *all, const struct instance *caller,
                              const struct syntax *node, const char *name)
{
    GPtrArray *suited = infer_callees(&all->recovery, caller, node, name);
    for (guint i = 0; i < suited->len; i++) {
        for (guint other = suited->len;
             condition_of(suited->pdata[i]) != ITEM_ALWAYS && --other > i;) {
            if (!is_variant_of(suited->pdata[i], suited->pdata[other]))
                continue;
            struct item *variant = g_ptr_array_remove_index(suited, other);
            if (likelihood(all, variant) > likelihood(all, suited->pdata[i]))
                suited->pdata[i] = variant;
        }
    }
    return suited;
}

struct monomorph *monomorph_written(struct monomorphs *all, struct monomorph *caller,
                                    const struct syntax *node)
{
    struct instance *instance = typed(all, caller);
    g_autoptr(GPtrArray) suited = find_suited(all, instance, node, node->callee);
    struct monomorph callee = {0};
    if (suited->len != 1 || !define(all, suited->pdata[0], &callee))
        return NULL;
    callee.generics = infer_generics(&all->recovery, instance, node, suited->pdata[0]);
    return intern(all, callee);
}

// PRIMITIVE_COUNT unless it is a method of a primitive type. Some of those share a layout.
static enum primitive layout_of_self(const struct item *function)
{
    enum primitive kind = 0;
    while (kind < PRIMITIVE_COUNT && !is_for(function, primitive_names[kind]))
        kind++;
    if (kind == PRIMITIVE_STR)
        return PRIMITIVE_RAW_SLICE;
    return kind == PRIMITIVE_U16 || kind == PRIMITIVE_U32 ? PRIMITIVE_U64 : kind;
}

// The library has one function for each size of tuple, array or string, and they read alike.
static bool is_for_a_size(const struct item *function)
{
    return function->owner && function->owner->type &&
           function->owner->type->kind != SYNTAX_NAMED_TYPE;
}

// The primitive types have many methods that read alike.
static bool differ_in_layout(const struct item *a, const struct item *b)
{
    enum primitive left = layout_of_self(a), right = layout_of_self(b);
    return left != right && (left != PRIMITIVE_COUNT || is_for_a_size(a)) &&
           (right != PRIMITIVE_COUNT || is_for_a_size(b));
}

// The standard library has methods for many types that a program never uses.
static bool is_for_unused_type(struct monomorphs *all, const struct item *function)
{
    const struct item *owner = function->owner;
    if (!function->module->is_standard || !owner || !owner->type || !owner->type->name)
        return false;
    void *known;
    if (g_hash_table_lookup_extended(all->unused_types, owner->type->name, NULL, &known))
        return known;
    bool is_used = false;
    for (guint i = 0; i < all->declarations->modules->len && !is_used; i++) {
        const struct module *module = all->declarations->modules->pdata[i];
        for (uint32_t token = 0; !module->is_standard && token < module->tokens.count && !is_used;
             token++)
            is_used = sway_token_is(&module->tokens, token, owner->type->name);
    }
    g_hash_table_insert(all->unused_types, (void *)owner->type->name, GINT_TO_POINTER(!is_used));
    return !is_used;
}

// Keeps those of several functions that may have the code of `stated`, with that one first.
static void keep_possible(struct monomorphs *all, GPtrArray *suited, struct item *stated)
{
    g_autoptr(GPtrArray) others = g_ptr_array_copy(suited, NULL, NULL);
    bool has_stated = g_ptr_array_remove(others, stated);
    g_ptr_array_set_size(suited, 0);
    if (has_stated)
        g_ptr_array_add(suited, stated);
    for (guint i = 0; i < others->len; i++) {
        struct item *item = others->pdata[i];
        if (merged_may_be_in(all->join, item, stated) &&
            layout_of_self(item) == layout_of_self(stated) && !is_for_a_size(item) &&
            !(has_stated && (is_for_a_size(stated) || is_for_unused_type(all, item))))
            g_ptr_array_add(suited, item);
    }
}

// NULL if there is only the first.
static const char *name_choice(struct monomorphs *all, const struct sway_function *first,
                               const GPtrArray *suited)
{
    if (suited->len == 1)
        return NULL;
    g_autoptr(GString) names = g_string_new(first->full_name);
    for (guint i = 1; i < MIN(suited->len, RIVALS_NAMED + 1); i++) {
        struct monomorph other;
        if (define(all, suited->pdata[i], &other))
            g_string_append_printf(names, MODEL_NAME_CHOICE "%s", other.function->full_name);
    }
    if (suited->len > RIVALS_NAMED + 1)
        g_string_append(names, MODEL_NAME_CHOICE "another");
    return g_string_chunk_insert_const(all->join->sources->names, names->str);
}

static bool calls_by_name(const struct sway_function *function, const char *name)
{
    for (uint32_t i = 0; i < function->call_count; i++) {
        if (function->calls[i].callee == name)
            return true;
    }
    return false;
}

// Whether the one function that suits the call can have the code of `stated`. If it is rather a
// caller of that, it was inlined and has left no frame. In a twin, even a callee that has code
// elsewhere may have gone with it.
static bool may_stand_for(struct monomorphs *all, const struct monomorph *callee,
                          const struct sway_function *stated, bool is_in_twin)
{
    struct item *item = callee->function->item;
    if ((!is_in_twin && !merged_may_be_gone(all->join, item)) ||
        differ_in_layout(item, stated->item))
        return false;
    return functions_look_alike(all->join->arena, item, stated->item) ||
           (item->signature->parameter_count == stated->item->signature->parameter_count &&
            !calls_by_name(callee->function, stated->name));
}

static bool has_plain_literal(struct instance *instance, const struct syntax *node)
{
    return node && node->child && node->kind != SYNTAX_CALL &&
           term_resolve(meaning_of(instance, node->child)->type)->kind == TERM_INTEGER_HOLE;
}

// The name in a call that the source does not spell. A `for` makes three.
static const char *inserted_name(const struct syntax *node, const struct sway_function *stated)
{
    const struct syntax_function *signature = stated->item->signature;
    if (!node || node->kind != SYNTAX_FOR || signature->parameter_count != 1)
        return stated->name;
    if (syntax_variable(signature, 0)->is_reference)
        return "next";
    return signature->result && syntax_is(signature->result, "bool") ? "is_none" : "unwrap";
}

// Those of an Option, or else all of that name.
static GPtrArray *find_inserted(struct monomorphs *all, const struct instance *caller,
                                const struct syntax *node, const char *name)
{
    bool is_in_loop = node && node->kind == SYNTAX_FOR;
    if (is_in_loop && g_str_equal(name, "next"))
        return find_suited(all, caller, node, name);
    GPtrArray *suited = find_suited(all, NULL, NULL, name);
    for (guint i = suited->len; is_in_loop && i-- > 0;) {
        if (!is_for(suited->pdata[i], "Option"))
            g_ptr_array_remove_index(suited, i);
    }
    return suited;
}

static struct monomorph *find_callee(struct monomorphs *all, struct monomorph *caller,
                                     const struct syntax *node, const struct join_copy *stated,
                                     bool is_in_twin)
{
    struct item *stated_item = stated->function->item;
    struct monomorph callee = {stated->source, .function = stated->function};
    struct instance *instance = node ? typed(all, caller) : NULL;
    bool is_written = node && node->callee && !g_str_equal(stated_item->name, STATED_CONTRACT_CALL);
    const char *written = is_written ? node->callee : NULL;
    // What stands in the braces of a contract call is no part of the tree, and has no types.
    if (node && !meaning_of(instance, node)->type)
        node = NULL;
    g_autoptr(GPtrArray) suited =
        is_written ? find_suited(all, instance, node, written)
                   : find_inserted(all, instance, node, inserted_name(node, stated->function));
    // What only the stated function tells must not be learned for the caller's other copies.
    bool is_told_by_types = suited->len == 1;
    // Generated code has no text to compare with that of the others.
    if (suited->len > 1 && stated->source->file.origin == ORIGIN_GENERATED)
        return NULL;
    if (suited->len > 1)
        keep_possible(all, suited, stated_item);
    for (guint i = 0; i < suited->len && has_plain_literal(instance, node); i++) {
        if (is_for(suited->pdata[i], "u64")) {
            suited->pdata[0] = suited->pdata[i];
            g_ptr_array_set_size(suited, 1);
        }
    }
    if (suited->len == 0)
        return NULL;
    struct item *chosen = suited->pdata[0];
    if (chosen != stated_item && (!define(all, chosen, &callee) ||
                                  !may_stand_for(all, &callee, stated->function, is_in_twin)))
        return NULL;
    callee.choice = name_choice(all, callee.function, suited);
    if (node && is_told_by_types)
        callee.generics = infer_generics(&all->recovery, instance, node, chosen);
    return intern(all, callee);
}

struct monomorph *monomorph_dispatched(struct monomorphs *all, uint32_t instruction,
                                       const struct join_copy *stated)
{
    struct item *method = dispatch_method_at(all->join, all->declarations, instruction);
    struct monomorph callee = {stated->source, .function = stated->function};
    if (method && !g_str_equal(method->name, stated->function->name) &&
        merged_may_be_gone(all->join, method))
        define(all, method, &callee);
    return intern(all, callee);
}

static struct monomorph *remembered_callee(struct monomorphs *all, struct monomorph *caller,
                                           const struct syntax *node,
                                           const struct join_copy *stated, bool is_in_twin)
{
    struct resolved_callee asked = {caller, node, stated->function, is_in_twin, NULL};
    const struct resolved_callee *known = g_hash_table_lookup(all->answers, &asked);
    if (known)
        return known->callee;
    asked.callee = find_callee(all, caller, node, stated, is_in_twin);
    g_hash_table_add(all->answers, arena_copy(all->join->arena, &asked, sizeof asked));
    return asked.callee;
}

struct monomorph *monomorph_called(struct monomorphs *all, struct monomorph *caller,
                                   const struct syntax *node, const struct join_copy *stated,
                                   bool is_in_twin)
{
    return remembered_callee(all, caller, node, stated, is_in_twin)
               ?: monomorph_of(all, stated->source, stated->function);
}

bool monomorph_may_call(struct monomorphs *all, struct monomorph *caller, const struct syntax *node,
                        const struct join_copy *stated, bool is_in_twin)
{
    return remembered_callee(all, caller, node, stated, is_in_twin) != NULL;
}

// Equal answers are one array, so that what the join learns of one call serves the others.
static GPtrArray *intern_list(struct monomorphs *all, GPtrArray *list)
{
    g_autoptr(GBytes) key = g_bytes_new(list->pdata, list->len * sizeof *list->pdata);
    GPtrArray *known = g_hash_table_lookup(all->lists, key);
    if (!known)
        g_hash_table_insert(all->lists, g_steal_pointer(&key), known = g_ptr_array_ref(list));
    return known;
}

static const GPtrArray *resolve(void *user, const struct source *source,
                                const struct sway_function *function, uint32_t at)
{
    struct monomorphs *all = user;
    const struct syntax *node = item_node_at(function->item, at);
    void *known = NULL;
    if (!node || !node->callee || g_hash_table_lookup_extended(all->resolved, node, NULL, &known))
        return known;
    if (!all->last_asked || all->last_asked->function != function)
        all->last_asked = monomorph_of(all, source, function);
    struct instance *instance = typed(all, all->last_asked);
    g_autoptr(GPtrArray) suited =
        meaning_of(instance, node)->type ? find_suited(all, instance, node, node->callee) : NULL;
    // Another contract's method is reached through the library, never by its namesake here.
    if (suited && node->kind == SYNTAX_METHOD &&
        term_is_abi(meaning_of(instance, node->child)->type)) {
        g_ptr_array_unref(suited);
        suited = find_suited(all, NULL, NULL, STATED_CONTRACT_CALL);
    }
    // What only a trait declares, the compiler has generated.
    if (suited && suited->len > 0 && ((struct item *)suited->pdata[0])->body != SWAY_NO_TOKEN)
        known = intern_list(all, suited);
    g_hash_table_insert(all->resolved, (void *)node, known);
    return known;
}

struct monomorphs *monomorphs_create(struct join *join, struct declarations *declarations)
{
    struct arena *arena = join->arena;
    struct monomorphs *all = ARENA_NEW(arena, struct monomorphs, 1);
    *all = (struct monomorphs){
        .join = join,
        .declarations = declarations,
        .recovery = {.join = join, .arena = arena, .scratch = arena, .declarations = declarations},
        .by_key = arena_table(arena, hash_string, (GEqualFunc)g_string_equal),
        .unused_types = arena_table(arena, g_str_hash, g_str_equal),
        .resolved = arena_table(arena, NULL, NULL),
        .lists = arena_adopt(arena,
                             g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                   (GDestroyNotify)g_bytes_unref,
                                                   (GDestroyNotify)g_ptr_array_unref),
                             (GDestroyNotify)g_hash_table_unref),
        .answers = arena_table(arena, hash_answer, is_same_question),
    };
    join->resolver = (struct join_resolver){resolve, load, all};
    return all;
}
