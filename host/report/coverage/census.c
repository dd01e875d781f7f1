#include "host/report/coverage/census.h"

#include "host/forc/variables/callees.h"
#include "host/model/code.h"
#include "host/model/twins.h"
#include "host/report/coverage/evidence.h"
#include "host/report/coverage/frameless.h"

// One copy of a function that ran: a scope, or a call of which the compiler left no instruction.
struct copy {
    const struct sway_function *function; // NULL if its source is not known
    struct copy *caller;                  // if it is inlined or has only one call,
    const struct syntax *call;            // and where that calls it, if that is known
    unsigned call_count;                  // the places that call a compiled copy
    uint64_t calls;
    struct instance *types; // NULL until they are needed
    GArray *sightings;
    unsigned depth; // how many callers in a row have no instructions, with itself
};

struct taker {
    const struct census *census;
    const struct report_program *program;
    struct declarations *declarations;
    GHashTable *by_item;   // the struct sway_function of each
    GHashTable *doubted;   // the functions that may have been called any number of times
    GHashTable *mentioned; // the capitalized words of the compiled functions
    struct copy *copies;   // by scope
    GPtrArray *strays;     // the functions that the current scope calls from no known place
    unsigned budget;
};

// What the instructions of a scope show at a place.
enum trace { TRACE_NONE, TRACE_INSTRUCTION, TRACE_CALL };

struct counted_function *census_function(const struct census *census,
                                         const struct sway_function *function)
{
    struct counted_function *counted = g_hash_table_lookup(census->functions, function);
    if (counted)
        return counted;
    counted = ARENA_NEW(census->arena, struct counted_function, 1);
    counted->routes = routes_create(census->arena, function);
    counted->counts = ARENA_NEW(census->arena, struct count, counted->routes->network.edge_count);
    g_hash_table_insert(census->functions, (void *)function, counted);
    return counted;
}

static const struct source *source_of(const struct taker *taker, uint32_t file)
{
    return taker->census->sources->all->pdata[taker->program->files[file]];
}

static const struct sway_function *function_of(const struct taker *taker, uint32_t scope)
{
    struct model_position at = model_function_of(taker->program->model, scope)->declaration;
    const struct sway_function *function =
        at.file == MODEL_NONE ? NULL
                              : sway_function_at(&source_of(taker, at.file)->outline, at.start);
    return function && function->end == at.end ? function : NULL;
}

static void add_counts(struct counted_function *counted, const uint64_t *counts)
{
    for (uint32_t i = 0; i < counted->routes->network.edge_count; i++) {
        if (counts[i] == COUNT_UNKNOWN)
            counted->counts[i].may_be_more = true;
        else
            counted->counts[i].known += counts[i];
    }
}

static struct instance *types_of(struct taker *taker, struct copy *copy)
{
    if (copy->types)
        return copy->types;
    // The call is taken away, so that a damaged object cannot lead round in a circle.
    const struct syntax *call = g_steal_pointer(&copy->call);
    struct instance *caller = call && copy->call_count <= 1 ? types_of(taker, copy->caller) : NULL;
    return copy->types = callees_infer(taker->declarations, copy->function->item, caller, call);
}

static void note_mentions(struct taker *taker, const struct item *function)
{
    const struct sway_tokens *tokens = &function->module->tokens;
    for (uint32_t i = function->token; i < function->end; i++) {
        const struct sway_token *word = &tokens->at[i];
        if (g_ascii_isupper(tokens->text[word->start]))
            g_hash_table_add(taker->mentioned,
                             g_strndup(tokens->text + word->start, word->end - word->start));
    }
    if (function->owner && function->owner->type && function->owner->type->name)
        g_hash_table_add(taker->mentioned, g_strdup(function->owner->type->name));
}

// False for a method of a type that no compiled function names, and so none can have made.
static bool may_have_receiver(const struct taker *taker, const struct item *function)
{
    const struct item *owner = function->owner;
    const char *type = owner && owner->type ? owner->type->name : NULL;
    if (!type || !g_ascii_isupper(*type) || g_hash_table_contains(taker->mentioned, type))
        return true;
    ITEM_FOR_EACH (generic, owner->generics) {
        if (g_str_equal(generic->name, type))
            return true;
    }
    return g_str_equal(type, "Contract");
}

// Whether a call with no known place stands for one of `callee`. A guess settles for its name.
static bool take_stray(struct taker *taker, const struct sway_function *callee, bool is_certain)
{
    for (guint i = 0; i < taker->strays->len; i++) {
        const struct sway_function *stray = taker->strays->pdata[i];
        if (is_certain ? stray == callee : stray->name == callee->name)
            return g_ptr_array_remove_index(taker->strays, i);
    }
    return false;
}

static void count_vanished_calls(struct taker *taker, struct copy *copy, const uint64_t *counts,
                                 const uint8_t *traces);

static void count_vanished(struct taker *taker, struct copy *copy)
{
    // Sway has no recursion, but a wrong guess at a callee, or a damaged object, may.
    enum { DEPTH_LIMIT = 64 };
    if (copy->depth > DEPTH_LIMIT || taker->budget == 0)
        copy->calls = COUNT_UNKNOWN;
    else
        taker->budget--;
    if (copy->calls == COUNT_UNKNOWN) {
        if (!g_hash_table_add(taker->doubted, (void *)copy->function))
            return;
        copy->call = NULL;
    }
    struct counted_function *counted = census_function(taker->census, copy->function);
    g_autofree uint64_t *counts = evidence_count(counted->routes, NULL, copy->calls);
    add_counts(counted, counts);
    if (copy->depth <= DEPTH_LIMIT)
        count_vanished_calls(taker, copy, counts, NULL);
}

// A function that only returns a constant leaves no instruction, and in a release build neither
// does much that is called with constants. It ran as often as its call was reached.
static void count_vanished_calls(struct taker *taker, struct copy *copy, const uint64_t *counts,
                                 const uint8_t *traces)
{
    const GArray *places = census_function(taker->census, copy->function)->routes->places;
    for (guint i = 0; i < places->len; i++) {
        const struct route_place *place = &g_array_index(places, struct route_place, i);
        enum trace trace = traces ? traces[i] : TRACE_NONE;
        if (place->call == ROUTE_NONE || counts[place->call] == 0 || trace == TRACE_CALL)
            continue;
        bool is_certain;
        g_autoptr(GPtrArray) callees =
            callees_find(taker->declarations, types_of(taker, copy), place->node, &is_certain);
        // An operator with an instruction and no frame is that of a number.
        bool is_operator = place->node->kind != SYNTAX_CALL && place->node->kind != SYNTAX_METHOD;
        for (guint k = 0; k < callees->len && (is_certain || !is_operator || !trace); k++) {
            struct copy callee = {g_hash_table_lookup(taker->by_item, callees->pdata[k]), copy,
                                  place->node,
                                  .calls = is_certain ? counts[place->call] : COUNT_UNKNOWN,
                                  .depth = copy->depth + 1};
            if (callee.function && (is_certain || may_have_receiver(taker, callees->pdata[k])) &&
                !take_stray(taker, callee.function, is_certain))
                count_vanished(taker, &callee);
        }
    }
}

// The scope that is entered at this instruction, or MODEL_NONE.
static uint32_t entered_at(const struct taker *taker, const struct sighting *sighting)
{
    const struct model *model = taker->program->model;
    if (sighting->inner != MODEL_NONE) {
        const GArray *inner = taker->copies[sighting->inner].sightings;
        return g_array_index(inner, struct sighting, 0).row == sighting->row ? sighting->inner
                                                                             : MODEL_NONE;
    }
    const struct model_row *row = &model->rows[sighting->row];
    uint32_t target;
    if (!(row->flags & ROW_CALL) ||
        !model_call_target(model, model_row_address(model, sighting->row), &target))
        return MODEL_NONE;
    const struct model_row *first = model_row_after_call(model, row, target);
    return first ? model_root_of(model, first->scope) : MODEL_NONE;
}

static bool is_generic(const struct item *function)
{
    const struct item *owner = function->owner;
    return function->generics || (owner && (owner->generics || owner->kind == ITEM_TRAIT));
}

static bool is_call_of(const struct route_place *place, const struct sway_function *callee)
{
    return callee && place && place->call != ROUTE_NONE && place->node->callee == callee->name;
}

// A compiled copy of a generic function has the types of its call. Copies for several types may
// have been merged, so more calls than one tell nothing.
static void link_generic_callees(struct taker *taker, struct copy *copy)
{
    const struct routes *routes = census_function(taker->census, copy->function)->routes;
    for (guint i = 0; i < copy->sightings->len; i++) {
        const struct sighting *sighting = &g_array_index(copy->sightings, struct sighting, i);
        uint32_t scope = sighting->inner == MODEL_NONE ? entered_at(taker, sighting) : MODEL_NONE;
        if (scope == MODEL_NONE || !taker->program->tallies[sighting->row].count)
            continue;
        struct copy *callee = &taker->copies[scope];
        const struct model_position *at = sighting_position(taker->program->model, sighting);
        const struct route_place *place = routes_find(routes, at->start, at->end, &(bool){0});
        callee->call_count++;
        if (is_call_of(place, callee->function) && is_generic(callee->function->item)) {
            callee->caller = copy;
            callee->call = place->node;
        }
    }
}

// An inlined function that only calls one of its own name, as the `eq` of a wrapper does, may have
// no frame. The types then show that the call is not to the function that has one.
static bool count_hidden_callee(struct taker *taker, struct copy *copy, const struct syntax *call,
                                const struct sway_function *framed, uint64_t calls)
{
    if (!calls || !framed->item->owner ||
        (copy->function->item->module->is_standard && framed->item->module->is_standard))
        return false;
    bool is_certain;
    g_autoptr(GPtrArray) callees =
        callees_find(taker->declarations, types_of(taker, copy), call, &is_certain);
    if (!is_certain || callees->len != 1 || callees->pdata[0] == framed->item)
        return false;
    struct copy hidden = {g_hash_table_lookup(taker->by_item, callees->pdata[0]), copy, call,
                          .calls = calls, .depth = 1};
    if (!hidden.function)
        return false;
    guint stray_count = taker->strays->len;
    g_ptr_array_add(taker->strays, (void *)framed);
    count_vanished(taker, &hidden);
    g_ptr_array_set_size(taker->strays, (gint)MIN(stray_count, taker->strays->len));
    return true;
}

// By place. Tells each inlined copy of its call on the way.
static uint8_t *find_traces(struct taker *taker, struct copy *copy, const struct routes *routes,
                            const uint64_t *counts)
{
    const struct route_place *places = (const void *)routes->places->data;
    uint8_t *traces = g_new0(uint8_t, routes->places->len);
    g_ptr_array_set_size(taker->strays, 0);
    for (guint i = 0; i < copy->sightings->len; i++) {
        const struct sighting *sighting = &g_array_index(copy->sightings, struct sighting, i);
        uint32_t scope = entered_at(taker, sighting);
        if (scope == MODEL_NONE && sighting->inner != MODEL_NONE)
            continue;
        const struct model_position *at = sighting_position(taker->program->model, sighting);
        const struct route_place *place = routes_find(routes, at->start, at->end, &(bool){0});
        const struct sway_function *callee = scope == MODEL_NONE ? NULL : function_of(taker, scope);
        uint8_t *trace = place ? &traces[place - places] : NULL;
        if (is_call_of(place, callee) && *trace != TRACE_CALL) {
            *trace = TRACE_CALL;
            if (scope == sighting->inner &&
                !count_hidden_callee(taker, copy, place->node, callee, counts[place->call])) {
                taker->copies[scope].call = place->node;
                taker->copies[scope].calls = counts[place->call];
            }
        } else if (callee) {
            g_ptr_array_add(taker->strays, (void *)callee);
        } else if (place && *trace == TRACE_NONE) {
            *trace = TRACE_INSTRUCTION;
        }
    }
    return traces;
}

static void count_scope(struct taker *taker, const struct instruction_traffic *traffic,
                        uint32_t scope)
{
    struct copy *copy = &taker->copies[scope];
    struct counted_function *counted = census_function(taker->census, copy->function);
    struct coverage_evidence evidence = {taker->program, traffic, scope, copy->sightings};
    g_autofree uint64_t *counts = evidence_count(counted->routes, &evidence, copy->calls);
    g_autofree uint8_t *traces = find_traces(taker, copy, counted->routes, counts);
    add_counts(counted, counts);
    count_vanished_calls(taker, copy, counts, traces);
}

// Gives each copy its instructions, if the function that they were compiled into ran.
static void gather_sightings(struct taker *taker, struct arena *arena)
{
    const struct model *model = taker->program->model;
    g_autofree bool *has_run = g_new0(bool, model->scope_count + 1);
    for (uint32_t row = 0; row < model_all_rows(model); row++) {
        if (taker->program->tallies[row].count && model->rows[row].scope != MODEL_NONE)
            has_run[model_root_of(model, model->rows[row].scope)] = true;
    }
    for (uint32_t row = 0; row < model_all_rows(model); row++) {
        uint32_t scope = model->rows[row].scope;
        if (scope == MODEL_NONE || !has_run[model_root_of(model, scope)])
            continue;
        for (uint32_t inner = MODEL_NONE; scope != MODEL_NONE;
             scope = model->scopes[scope].parent) {
            GArray **sightings = &taker->copies[scope].sightings;
            *sightings = *sightings ?: arena_array(arena, sizeof(struct sighting));
            g_array_append_vals(*sightings, &(struct sighting){row, inner}, 1);
            inner = scope;
        }
    }
}

// A package's name is taken to be that of its folder.
static void declare_files(struct taker *taker)
{
    const struct model *model = taker->program->model;
    struct arena *arena = taker->census->arena;
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < model->file_count; i++) {
        const struct source *source = source_of(taker, i);
        const struct model_file *file = &model->files[i];
        if (!g_hash_table_add(added, (void *)source))
            continue;
        char *folder = arena_copy(arena, file->short_path, strcspn(file->short_path, "/"));
        declarations_add(taker->declarations, source->module, file->path,
                         file->origin == ORIGIN_STANDARD_LIBRARY ? "std"
                         : file->origin == ORIGIN_GENERATED      ? "src"
                                                                 : g_strdelimit(folder, "-", '_'));
        for (uint32_t k = 0; k < source->outline.function_count; k++) {
            struct sway_function *function = &source->outline.functions[k];
            g_hash_table_insert(taker->by_item, function->item, function);
        }
    }
}

// Code that several functions share ran, and the calls that led there do not tell as which.
static void doubt_twins(struct taker *taker)
{
    const struct model *model = taker->program->model;
    for (uint32_t i = 0; i < model->row_count; i++) {
        if (!taker->program->ran_unowned[i])
            continue;
        const struct model_row *row;
        for (uint32_t k = 0; (row = model_nth_row(model, model_row_address(model, i), k)); k++) {
            for (uint32_t it = row->scope; it != MODEL_NONE; it = model->scopes[it].parent) {
                struct copy copy = {taker->copies[it].function, .calls = COUNT_UNKNOWN};
                if (copy.function)
                    count_vanished(taker, &copy);
            }
        }
    }
}

static void count_program(const struct census *census, const struct report_program *program)
{
    // Enough for every call that a compiler can have inlined, and no more.
    enum { LEAST_BUDGET = 1 << 16, BUDGET_PER_ROW = 16 };
    const struct model *model = program->model;
    g_autoptr(arena) arena = arena_create();
    g_autoptr(GHashTable) mentioned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) compiled = g_hash_table_new(NULL, NULL);
    struct taker taker = {
        .census = census,
        .program = program,
        .declarations = declarations_create(census->arena),
        .by_item = arena_table(arena, NULL, NULL),
        .doubted = arena_table(arena, NULL, NULL),
        .mentioned = mentioned,
        .copies = ARENA_NEW(arena, struct copy, model->scope_count),
        .strays = arena_pointer_array(arena),
        .budget = LEAST_BUDGET + BUDGET_PER_ROW * model->row_count,
    };
    declare_files(&taker);
    for (uint32_t scope = 0; scope < model->scope_count; scope++) {
        uint32_t parent = model->scopes[scope].parent;
        struct copy *copy = &taker.copies[scope];
        *copy = (struct copy){function_of(&taker, scope),
                              parent == MODEL_NONE ? NULL : &taker.copies[parent],
                              .calls = COUNT_UNKNOWN};
        if (copy->function && g_hash_table_add(compiled, (void *)copy->function)) {
            g_hash_table_add(census->compiled, (void *)copy->function);
            note_mentions(&taker, copy->function->item);
        }
    }
    gather_sightings(&taker, arena);
    g_autofree struct instruction_traffic *traffic = traffic_count(program);
    for (uint32_t scope = 0; scope < model->scope_count; scope++) {
        if (taker.copies[scope].function && taker.copies[scope].sightings)
            link_generic_callees(&taker, &taker.copies[scope]);
    }
    // A parent comes before its children.
    for (uint32_t scope = 0; scope < model->scope_count; scope++) {
        if (taker.copies[scope].function && taker.copies[scope].sightings)
            count_scope(&taker, traffic, scope);
    }
    g_ptr_array_set_size(taker.strays, 0);
    doubt_twins(&taker);
}

// Frames that were read from DWARF alone have only lines and columns.
static bool has_ranges(const struct model *model)
{
    return model->function_count > 0 && model->functions[0].declaration.end > 0;
}

struct census *census_take(struct arena *arena, const struct report *report)
{
    struct census *census = ARENA_NEW(arena, struct census, 1);
    *census = (struct census){arena, sources_create(arena, arena, NULL),
                              arena_table(arena, NULL, NULL), arena_table(arena, NULL, NULL)};
    for (guint i = 0; i < report->files->len; i++) {
        struct model_file file = *report_file_at(report, i)->source;
        if (!file.text)
            file = (struct model_file){file.path, file.short_path, "", 0, file.origin};
        sources_add(census->sources, file);
    }
    for (guint i = 0; i < report->programs->len; i++) {
        const struct report_program *program = report->programs->pdata[i];
        if (program->model && has_ranges(program->model))
            count_program(census, program);
        else if (program->model)
            frameless_count(census, program);
    }
    return census;
}
