#include "host/forc/join/route.h"

#include "host/forc/join/merged.h"
#include "host/forc/syntax/likeness.h"

enum { MOST_NAMESAKES = 64 };

struct written_call written_at(const struct placer *placer, struct definition caller, uint32_t at,
                               const char *name)
{
    const struct join *join = placer->join;
    bool asks = caller.function && name;
    return (struct written_call){
        name,
        asks ? join->resolver.find(join->resolver.user, caller.source, caller.function, at) : NULL};
}

struct written_call written_call(const struct placer *placer, struct definition caller,
                                 const struct sway_call *call)
{
    return call->form == SWAY_CALL_IMPLIED
               ? (struct written_call){call->callee, NULL}
               : written_at(placer, caller, call->name_start, call->callee);
}

static struct key key_of(struct written_call call, struct definition callee, unsigned longest)
{
    return (struct key){
        {(uintptr_t)call.name, (uintptr_t)call.callees, (uintptr_t)callee.function, longest}};
}

static bool has_vanished_as(const struct join *join, struct item *function,
                            const struct sway_function *callee)
{
    return join->is_optimized && !g_hash_table_contains(join->traced, function) &&
           !function_wraps(function, callee->name) &&
           item_signature(join->arena, function)->parameter_count ==
               callee->item->signature->parameter_count;
}

static enum identity typed_identity(const struct join *join, struct written_call call,
                                    const struct sway_function *callee)
{
    if (g_ptr_array_find((GPtrArray *)call.callees, callee->item, NULL))
        return IDENTITY_SAME;
    for (guint i = 0; i < call.callees->len; i++) {
        if (merged_may_be_in(join, call.callees->pdata[i], callee->item))
            return IDENTITY_TWIN;
    }
    if (call.callees->len == 1 && has_vanished_as(join, call.callees->pdata[0], callee))
        return IDENTITY_VANISHED;
    return call.name == callee->name ? IDENTITY_NAMESAKE : IDENTITY_NONE;
}

static enum identity guess_identity(const struct placer *placer, const char *name,
                                    const struct sway_function *callee)
{
    const GArray *named = placer_definitions(placer, name);
    for (uint32_t i = 0; named && i < MIN(named->len, MOST_NAMESAKES); i++) {
        if (merged_may_be_in(placer->join,
                             g_array_index(named, struct definition, i).function->item,
                             callee->item))
            return IDENTITY_GUESSED;
    }
    return IDENTITY_NONE;
}

enum identity written_identity(struct placer *placer, struct written_call call,
                               struct definition callee)
{
    bool is_generated = callee.source->file.origin == ORIGIN_GENERATED;
    if (call.name == callee.function->name && (!call.callees || is_generated))
        return IDENTITY_SAME;
    if (is_generated)
        return IDENTITY_NONE;
    struct key key = key_of(call, callee, 0);
    void *known;
    if (g_hash_table_lookup_extended(placer->identities, &key, NULL, &known))
        return GPOINTER_TO_INT(known);
    enum identity found = call.callees ? typed_identity(placer->join, call, callee.function)
                                       : guess_identity(placer, call.name, callee.function);
    placer_insert(placer->join->arena, placer->identities, key, GINT_TO_POINTER(found));
    return found;
}

// Among namesakes, the likeliest to call `callee` is a method of the same type.
static int kinship(const struct placer *placer, struct definition caller, struct definition callee)
{
    return (caller.function->owner == callee.function->owner) + (caller.source == callee.source) +
           placer_is_compiled(placer, caller.function);
}

static void try_via(struct placer *placer, struct route *route, struct definition via,
                    struct definition callee, unsigned longest)
{
    // If the function may itself be the callee's twin, that is likelier than one of its helpers.
    enum identity least = has_vanished_as(placer->join, via.function->item, callee.function) &&
                                  !function_is_generic(via.function->item)
                              ? IDENTITY_SAME
                              : IDENTITY_TWIN;
    for (uint32_t i = 0; i < MIN(via.function->call_count, ROUTE_FIRST_CALLS); i++) {
        struct written_call inner = written_call(placer, via, &via.function->calls[i]);
        unsigned length = written_identity(placer, inner, callee) >= least;
        if (!length && longest > 1) {
            unsigned rest = route_find(placer, inner, callee, longest - 1)->length;
            length = rest ? rest + 1 : 0;
        }
        if (length && (!route->length || length < route->length ||
                       (length == route->length &&
                        kinship(placer, via, callee) > kinship(placer, route->via, callee))))
            *route = (struct route){via, &via.function->calls[i], length};
    }
}

struct definition route_define(const struct join *join, struct item *function)
{
    const struct source *source = join->resolver.load(join->resolver.user, function);
    const struct sway_function *found = sway_function_at(&source->outline, function->start);
    return found && found->item == function ? (struct definition){source, found}
                                            : (struct definition){0};
}

// A file that no span names is loaded only for a function that plainly leads to the callee.
static struct definition define(const struct join *join, struct item *function,
                                struct definition callee)
{
    bool is_encoder = g_str_equal(callee.function->name, join->sources->log_encoder);
    // Such as `into`, whose one call depends on its types.
    bool hands_on = function_is_generic(function) && function_is_short(function);
    if (function->module->file == MODEL_NONE && !hands_on &&
        !function_wraps(function, callee.function->name) &&
        !(is_encoder && function_wraps(function, "__log")))
        return (struct definition){0};
    return route_define(join, function);
}

const struct route *route_find(struct placer *placer, struct written_call call,
                               struct definition callee, unsigned longest)
{
    struct key key = key_of(call, callee, longest);
    struct route *route = g_hash_table_lookup(placer->routes, &key);
    if (route)
        return route;
    route = ARENA_NEW(placer->join->arena, struct route, 1);
    placer_insert(placer->join->arena, placer->routes, key, route);
    const GArray *named = placer_definitions(placer, call.name);
    struct definition only = call.callees && call.callees->len == 1
                                 ? define(placer->join, call.callees->pdata[0], callee)
                                 : (struct definition){0};
    if (only.function && only.function != callee.function) {
        try_via(placer, route, only, callee, longest);
        return route;
    }
    for (uint32_t i = 0, tried = 0; named && i < named->len && tried < MOST_NAMESAKES; i++) {
        struct definition via = g_array_index(named, struct definition, i);
        if (call.callees && !g_ptr_array_find((GPtrArray *)call.callees, via.function->item, NULL))
            continue;
        tried++;
        if (via.function != callee.function)
            try_via(placer, route, via, callee, longest);
    }
    return route;
}
