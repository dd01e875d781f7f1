// The tree of copies, as it grows.
#include <string.h>

#include "common/hash.h"
#include "host/forc/join/placer.h"

static guint hash_key(const void *data)
{
    const struct key *key = data;
    guint hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(key->words); i++)
        hash = hash_u64(&(uint64_t){hash ^ key->words[i]});
    return hash;
}

static gboolean is_same_key(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct key)) == 0;
}

static void index_definitions(struct placer *placer, const struct source *source)
{
    for (uint32_t i = 0; i < source->outline.function_count; i++) {
        struct definition definition = {source, &source->outline.functions[i]};
        GArray *named = g_hash_table_lookup(placer->definitions, definition.function->name);
        if (!named) {
            named = g_array_new(false, false, sizeof definition);
            g_hash_table_insert(placer->definitions, (void *)definition.function->name, named);
        }
        g_array_append_val(named, definition);
    }
}

void placer_init(struct placer *placer, struct join *join)
{
    struct arena *arena = join->arena;
    *placer = (struct placer){
        .join = join,
        .module = join->module,
        .homes = ARENA_NEW(arena, struct span_home, join->module->span_count),
        .copies = arena_array(arena, sizeof(struct join_copy)),
        .loops = arena_array(arena, sizeof(struct join_loop)),
        .routes = arena_table(arena, hash_key, is_same_key),
        .identities = arena_table(arena, hash_key, is_same_key),
        .definitions = arena_adopt(
            arena, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
            (GDestroyNotify)g_hash_table_unref),
        .placeholders = arena_table(arena, NULL, NULL),
        .rooted = arena_table(arena, NULL, NULL),
        .run_orders = arena_table(arena, NULL, NULL),
        .opens_copy = ARENA_NEW(arena, bool, join->module->instruction_count),
        .block_ends = ARENA_NEW(arena, struct join_place, join->module->block_count),
        .declarations = ARENA_NEW(arena, const struct ir_span *, join->module->instruction_count),
    };
    for (uint32_t i = 0; i < join->sources->all->len; i++)
        index_definitions(placer, g_ptr_array_index(join->sources->all, i));
}

void placer_begin(struct placer *placer, struct arena *findings)
{
    placer->findings = findings;
    placer->last_site = NULL;
    placer->children = arena_table(findings, hash_key, is_same_key);
    placer->claims = arena_table(findings, hash_key, is_same_key);
    placer->sites = arena_table(findings, hash_key, is_same_key);
    placer->openers = arena_table(findings, NULL, NULL);
}

void placer_insert(struct arena *arena, GHashTable *table, struct key key, void *value)
{
    g_hash_table_insert(table, arena_copy(arena, &key, sizeof key), value);
}

static uint32_t add_copy(struct placer *placer, struct join_copy copy)
{
    copy.scope = MODEL_NONE;
    g_array_append_val(placer->copies, copy);
    placer->join->copies = (struct join_copy *)placer->copies->data;
    return placer->join->copy_count++;
}

uint32_t placer_add_root(struct placer *placer, uint32_t ir_function, struct definition definition)
{
    g_hash_table_add(placer->rooted, (void *)definition.function);
    return add_copy(placer, (struct join_copy){.source = definition.source,
                                               .function = definition.function,
                                               .parent = IR_NONE,
                                               .ir_function = ir_function});
}

uint32_t placer_child(struct placer *placer, struct join_place call, struct definition callee,
                      bool is_inferred)
{
    struct key key = {{(uint64_t)call.callee << 32 | call.copy, call.at, call.range.end,
                       (uintptr_t)callee.function}};
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(placer->children, &key));
    if (known)
        return known - 1;
    const struct join_copy *parent = placer_copy(placer, call.copy);
    if (parent->depth >= MODEL_DEPTH_LIMIT) {
        placer->is_too_deep = true;
        return call.copy;
    }
    uint32_t copy = add_copy(placer, (struct join_copy){.source = callee.source,
                                                        .function = callee.function,
                                                        .parent = call.copy,
                                                        .depth = parent->depth + 1,
                                                        .ir_function = parent->ir_function,
                                                        .call = call.range,
                                                        .name_start = call.at,
                                                        .stated_name_start = call.at,
                                                        .is_inferred = is_inferred});
    placer_insert(placer->findings, placer->children, key, GUINT_TO_POINTER(copy + 1));
    return copy;
}

struct definition placer_placeholder(struct placer *placer, const char *name)
{
    const struct source *source = g_hash_table_lookup(placer->placeholders, name);
    if (!source) {
        g_autofree char *word =
            g_strcanon(g_strdup(name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
        g_autofree char *text =
            g_strdup_printf("// The compiler generated this function, and does not list its text.\n"
                            "fn %s%s() { .. }\n",
                            g_ascii_isalpha(*word) || *word == '_' ? "" : "_", word);
        source = sources_add_generated(placer->join->sources, text, strlen(text));
        g_hash_table_insert(placer->placeholders, (void *)name, (void *)source);
        g_hash_table_insert(placer->placeholders, source->outline.functions, (void *)source);
    }
    return (struct definition){source, source->outline.functions};
}

bool placer_is_placeholder(const struct placer *placer, const struct sway_function *function)
{
    return g_hash_table_contains(placer->placeholders, function);
}

const GArray *placer_definitions(const struct placer *placer, const char *name)
{
    return g_hash_table_lookup(placer->definitions, name);
}

bool join_project(const struct join *join, struct join_place place, uint32_t copy,
                  struct join_place *place_ret)
{
    if (place.copy == IR_NONE)
        return false;
    while (join->copies[place.copy].depth > join->copies[copy].depth) {
        const struct join_copy *inner = &join->copies[place.copy];
        place = place_at(inner->parent, inner->call, inner->name_start, JOIN_CALL);
    }
    if (place.copy == copy)
        *place_ret = place;
    return place.copy == copy;
}

bool placer_holds(const struct placer *placer, uint32_t outer, uint32_t inner)
{
    struct join_place place = {.copy = inner};
    return join_project(placer->join, place, outer, &place);
}

uint32_t placer_common_copy(const struct placer *placer, uint32_t left, uint32_t right)
{
    while (left != right) {
        if (placer_copy(placer, left)->depth > placer_copy(placer, right)->depth)
            left = placer_copy(placer, left)->parent;
        else
            right = placer_copy(placer, right)->parent;
    }
    return left;
}

uint32_t placer_find_on_stack(const struct placer *placer, uint32_t copy, uint32_t stop,
                              const struct sway_function *function)
{
    for (; copy != stop && copy != IR_NONE; copy = placer_copy(placer, copy)->parent)
        if (placer_copy(placer, copy)->function == function)
            return copy;
    return IR_NONE;
}

bool placer_goes_back(const struct placer *placer, struct join_place before,
                      struct join_place place)
{
    if (place.copy == IR_NONE || !place_has_range(&place) ||
        !join_project(placer->join, before, place.copy, &before) ||
        place.range.end > before.range.start)
        return false;
    const struct sway_statement *statement =
        sway_statement_at(placer_copy(placer, place.copy)->function, before.at);
    return statement && place.range.end <= statement->start;
}

struct join_place placer_opening(const struct placer *placer, uint32_t copy)
{
    const struct sway_function *function = placer_copy(placer, copy)->function;
    struct join_range range = function->statement_count > 0
                                  ? statement_range(&function->statements[0])
                                  : (struct join_range){function->body_start, function->end};
    return place_at(copy, range, range.start, JOIN_INFERRED);
}

struct join_place placer_landmark(const struct placer *placer, uint32_t index)
{
    struct join_place place = placer->join->places[index];
    return place_has_range(&place) ? place : placer_opening(placer, place.copy);
}

void placer_claim(struct placer *placer, uint32_t copy, uint32_t offset, const char *callee)
{
    if (!placer_is_claimed(placer, copy, offset, callee))
        placer_insert(placer->findings, placer->claims,
                      (struct key){{copy, offset, (uintptr_t)callee}}, placer);
}

bool placer_is_claimed(const struct placer *placer, uint32_t copy, uint32_t offset,
                       const char *callee)
{
    return g_hash_table_contains(placer->claims, &(struct key){{copy, offset, (uintptr_t)callee}});
}
