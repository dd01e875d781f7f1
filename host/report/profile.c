#include "host/report/profile.h"

#include <string.h>

#include "host/model/code.h"
#include "host/model/twins.h"

// A stack that also knows the line of each of its frames.
struct lined_stack {
    uint32_t parent;
    uint32_t stack;
    uint32_t line; // an index into the lines, or MODEL_NONE
    struct cost self;
};

// Where the frames of a context go.
struct anchor {
    uint32_t place;
    bool in_function; // whether a frame was kept since this code was entered
};

// An array whose elements are found by a key of three numbers.
struct interned {
    GArray *items;
    GHashTable *indexes;
};

struct interning_key {
    uint64_t parts[3];
};

// Neighbouring instructions share most of their frames, so a recent result is usually wanted again.
enum { RECENT_COUNT = 256 };

struct recent {
    const struct report_program *program;
    uint32_t context, scope, file, line;
    struct anchor result;
};

struct profile_builder {
    bool library_depth;
    GStringChunk *names;
    struct interned functions, lines, stacks, places;
    struct anchor *anchors; // by context
    struct recent recent[RECENT_COUNT];
};

static guint key_hash(const void *key)
{
    const uint64_t *parts = ((const struct interning_key *)key)->parts;
    return (guint)((parts[0] * 1000003 + parts[1]) * 1000003 + parts[2]);
}

static gboolean key_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct interning_key)) == 0;
}

static struct interned interned_create(guint element_size)
{
    return (struct interned){g_array_new(false, false, element_size),
                             g_hash_table_new_full(key_hash, key_equal, g_free, NULL)};
}

static void *interned_finish(struct interned *table, struct arena *arena, size_t *count_ret)
{
    g_hash_table_unref(table->indexes);
    *count_ret = table->items->len;
    return arena_adopt_array(arena, table->items);
}

static uint32_t intern(struct interned *table, struct interning_key key, const void *item)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(table->indexes, &key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    g_hash_table_insert(table->indexes, g_memdup2(&key, sizeof key),
                        GUINT_TO_POINTER(table->items->len));
    return g_array_append_vals(table->items, item, 1)->len - 1;
}

static struct lined_stack *place_at(const struct profile_builder *builder, uint32_t place)
{
    return &g_array_index(builder->places.items, struct lined_stack, place);
}

// The place below `parent` that is at `line` of `file` in `function`.
static uint32_t push(struct profile_builder *builder, uint32_t parent,
                     struct profile_entry function, uint32_t file, uint32_t line)
{
    function.name = g_string_chunk_insert_const(builder->names, function.name);
    struct interning_key function_key = {{(uintptr_t)function.name, function.file, function.line}};
    struct profile_stack stack = {
        .parent = place_at(builder, parent)->stack,
        .function = intern(&builder->functions, function_key, &function),
    };
    struct profile_entry entry = {.name = function.name, .file = file, .line = line};
    struct lined_stack place = {
        .parent = parent,
        .stack = intern(&builder->stacks, (struct interning_key){{stack.parent, stack.function}},
                        &stack),
        .line = file == MODEL_NONE || line == 0
                    ? MODEL_NONE
                    : intern(&builder->lines, (struct interning_key){{file, line}}, &entry),
    };
    return intern(&builder->places, (struct interning_key){{parent, place.stack, place.line}},
                  &place);
}

static struct anchor push_frame(struct profile_builder *builder, struct anchor anchor,
                                const struct report_program *program, uint32_t scope,
                                const struct model_position *position)
{
    const struct model_function *function = model_function_of(program->model, scope);
    struct profile_entry entry = {
        .name = function->name,
        .file = report_file_of(program, function->declaration.file),
        .line = function->declaration.line,
    };
    uint32_t file = report_file_of(program, position->file);
    return (struct anchor){push(builder, anchor.place, entry, file, position->line), true};
}

// The frames of the site's context, and then those from its compiled function down to `scope`.
static struct anchor push_frames(struct profile_builder *builder, const struct report_site *site,
                                 uint32_t scope, const struct model_position *position)
{
    if (scope == MODEL_NONE)
        return builder->anchors[site->context];
    const struct model *model = site->program->model;
    const struct model_scope *copy = &model->scopes[scope];
    if (!builder->library_depth && model_scope_is_library(model, scope))
        return push_frames(builder, site, copy->parent, &copy->call);
    struct recent *recent = &builder->recent[scope % RECENT_COUNT];
    if (recent->program != site->program || recent->context != site->context ||
        recent->scope != scope || recent->file != position->file ||
        recent->line != position->line) {
        struct anchor outer = push_frames(builder, site, copy->parent, &copy->call);
        struct anchor inner = push_frame(builder, outer, site->program, scope, position);
        *recent = (struct recent){site->program,  site->context,  scope,
                                  position->file, position->line, inner};
    }
    return recent->result;
}

// Gives a frame to code that has none to show.
static uint32_t place_of(struct profile_builder *builder, struct anchor anchor,
                         const struct report_program *program, const struct model_row *row)
{
    if (anchor.in_function)
        return anchor.place;
    bool has_frames = program->model && program->model->has_frames;
    g_autofree char *name = g_strdup_printf(has_frames ? "<%s entry>" : "<%s>", program->name);
    struct profile_entry function = {.name = name, .file = MODEL_NONE};
    if (!row || has_frames)
        return push(builder, anchor.place, function, MODEL_NONE, 0);
    return push(builder, anchor.place, function, report_file_of(program, row->position.file),
                row->position.line);
}

// Shared code whose caller does not tell which function it is counts for none of them alone.
static struct anchor enter_any_twin(struct profile_builder *builder, const struct report_site *site)
{
    const struct model *model = site->program->model;
    struct anchor outer = builder->anchors[site->context];
    bool is_shown = builder->library_depth;
    const struct model_row *row;
    for (uint32_t i = 0; (row = model_nth_row(model, site->address, i)); i++)
        is_shown |= row->scope != MODEL_NONE &&
                    !model_scope_is_library(model, model_root_of(model, row->scope));
    if (!is_shown)
        return outer;
    g_autofree char *name = model_name_choice(model, site->address);
    struct profile_entry function = {.name = name, .file = MODEL_NONE};
    return (struct anchor){push(builder, outer.place, function, MODEL_NONE, 0), true};
}

static struct anchor enter(struct profile_builder *builder, const struct report_site *site)
{
    if (site->row)
        return push_frames(builder, site, site->row->scope, &site->row->position);
    if (site->program->model && model_is_shared(site->program->model, site->address))
        return enter_any_twin(builder, site);
    // Code with no object is one frame of its own, whoever called it.
    return (struct anchor){builder->anchors[site->context].place, false};
}

static bool enters_other_code(const struct report_site *site)
{
    struct instruction instruction;
    return site->program->model &&
           model_instruction_at(site->program->model, site->address, &instruction) &&
           (instruction.opcode == OP_CALL || instruction.opcode == OP_LDC);
}

static void add_cost(struct cost *sum, struct cost cost)
{
    sum->gas += cost.gas;
    sum->instructions += cost.instructions;
}

static void place_samples(struct profile_builder *builder, const struct report *report)
{
    const struct report_site *calls = &g_array_index(report->contexts, struct report_site, 0);
    struct anchor *anchors = builder->anchors;
    for (guint i = 1; i < report->contexts->len; i++) {
        anchors[i] = enter(builder, &calls[i]);
        if (enters_other_code(&calls[i])) {
            uint32_t caller = place_of(builder, anchors[i], calls[i].program, calls[i].row);
            anchors[i] = (struct anchor){caller, false};
        }
    }
    for (guint i = 0; i < report->samples->len; i++) {
        const struct report_site *sample = &g_array_index(report->samples, struct report_site, i);
        struct anchor anchor = enter(builder, sample);
        uint32_t place = place_of(builder, anchor, sample->program, sample->row);
        add_cost(&place_at(builder, place)->self,
                 (struct cost){sample->tally.gas, sample->tally.count});
    }
}

// `seen` holds, for each entry, the last leaf that was charged to it.
static void charge(struct profile_entry *entries, uint32_t *seen, uint32_t entry, uint32_t leaf,
                   struct cost cost, bool is_own)
{
    if (entry == MODEL_NONE || seen[entry] == leaf)
        return;
    seen[entry] = leaf;
    add_cost(&entries[entry].total, cost);
    if (is_own)
        add_cost(&entries[entry].self, cost);
}

static void add_up(struct profile *profile, const struct lined_stack *places, size_t place_count)
{
    g_autofree uint32_t *seen_functions = g_new0(uint32_t, profile->function_count);
    g_autofree uint32_t *seen_lines = g_new0(uint32_t, profile->line_count);
    for (uint32_t leaf = 1; leaf < place_count; leaf++) {
        struct cost cost = places[leaf].self;
        add_cost(&profile->whole, cost);
        add_cost(&profile->stacks[places[leaf].stack].self, cost);
        for (uint32_t at = leaf; at != 0; at = places[at].parent) {
            struct profile_stack *stack = &profile->stacks[places[at].stack];
            add_cost(&stack->total, cost);
            charge(profile->functions, seen_functions, stack->function, leaf, cost, at == leaf);
            charge(profile->lines, seen_lines, places[at].line, leaf, cost, at == leaf);
        }
    }
    profile->stacks[0].total = profile->whole;
}

struct profile *profile_create(const struct report *report, bool library_depth)
{
    struct arena *arena = arena_create();
    struct profile_builder builder = {
        .library_depth = library_depth,
        .names = arena_adopt(arena, g_string_chunk_new(4096), (GDestroyNotify)g_string_chunk_free),
        .functions = interned_create(sizeof(struct profile_entry)),
        .lines = interned_create(sizeof(struct profile_entry)),
        .stacks = interned_create(sizeof(struct profile_stack)),
        .places = interned_create(sizeof(struct lined_stack)),
        .anchors = ARENA_NEW(arena, struct anchor, report->contexts->len),
    };
    struct profile_stack whole = {.parent = MODEL_NONE, .function = MODEL_NONE};
    struct lined_stack outermost = {.parent = MODEL_NONE, .line = MODEL_NONE};
    g_array_append_val(builder.stacks.items, whole);
    g_array_append_val(builder.places.items, outermost);
    place_samples(&builder, report);

    struct profile *profile = ARENA_NEW(arena, struct profile, 1);
    profile->arena = arena;
    profile->functions = interned_finish(&builder.functions, arena, &profile->function_count);
    profile->lines = interned_finish(&builder.lines, arena, &profile->line_count);
    profile->stacks = interned_finish(&builder.stacks, arena, &profile->stack_count);
    size_t place_count = 0;
    const struct lined_stack *places = interned_finish(&builder.places, arena, &place_count);
    add_up(profile, places, place_count);
    return profile;
}

void profile_destroy(struct profile *profile)
{
    if (profile)
        arena_destroy(profile->arena);
}
