#include "host/report/profile.h"

#include <string.h>

#include "common/hash.h"
#include "host/model/code.h"
#include "host/model/twins.h"

// A stack that also knows the line of each of its frames. It lasts for one run, and several may be
// alike.
struct lined_stack {
    uint32_t parent, first_child, next_sibling; // 0 for none
    uint32_t stack;
    uint32_t line; // an index into the lines, or MODEL_NONE
    struct cost self, total;
};

// Where the frames of a context go.
struct anchor {
    uint32_t place;
    bool in_function; // whether a frame was kept since this code was entered
};

// An array whose elements are found by two numbers.
struct interned {
    GArray *items;
    GHashTable *indexes;
};

// Neighbouring instructions share most of their frames, so a recent result is usually wanted again.
enum { RECENT_COUNT = 256 };

struct recent {
    const struct report_program *program;
    uint32_t context, scope, file, line;
    struct anchor result;
};

struct profile_builder {
    struct profile public;
    struct arena *arena;
    bool library_depth;
    GStringChunk *names;
    GArray *functions;
    GHashTable *functions_by_name;  // struct profile_entry, to its index
    GHashTable *functions_by_model; // struct model_function, to the same
    struct interned lines, stacks;

    // Of the run in hand.
    GArray *places;
    struct anchor *anchors; // by context
    struct recent recent[RECENT_COUNT];
};

static guint function_hash(const void *key)
{
    const struct profile_entry *function = key;
    return g_direct_hash(function->name) + function->line;
}

// The names are from one string chunk.
static gboolean function_equal(const void *left, const void *right)
{
    const struct profile_entry *a = left, *b = right;
    return a->name == b->name && a->file == b->file && a->line == b->line;
}

static uint32_t intern_function(struct profile_builder *builder, const char *name, uint32_t file,
                                uint32_t line)
{
    struct profile_entry entry = {g_string_chunk_insert_const(builder->names, name), file,
                                  .line = line};
    void *known = NULL;
    if (g_hash_table_lookup_extended(builder->functions_by_name, &entry, NULL, &known))
        return GPOINTER_TO_UINT(known);
    g_hash_table_insert(builder->functions_by_name,
                        arena_copy(builder->arena, &entry, sizeof entry),
                        GUINT_TO_POINTER(builder->functions->len));
    return g_array_append_val(builder->functions, entry)->len - 1;
}

static uint32_t function_of(struct profile_builder *builder, const struct report_program *program,
                            uint32_t scope)
{
    const struct model_function *function = model_function_of(program->model, scope);
    void *known = NULL;
    if (g_hash_table_lookup_extended(builder->functions_by_model, function, NULL, &known))
        return GPOINTER_TO_UINT(known);
    uint32_t index = intern_function(builder, function->name,
                                     report_file_of(program, function->declaration.file),
                                     function->declaration.line);
    g_hash_table_insert(builder->functions_by_model, (void *)function, GUINT_TO_POINTER(index));
    return index;
}

static uint32_t intern(struct profile_builder *builder, struct interned *table, uint32_t first,
                       uint32_t second, const void *item)
{
    uint64_t key = (uint64_t)first << 32 | second;
    void *known = NULL;
    if (g_hash_table_lookup_extended(table->indexes, &key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    g_hash_table_insert(table->indexes, arena_copy(builder->arena, &key, sizeof key),
                        GUINT_TO_POINTER(table->items->len));
    return g_array_append_vals(table->items, item, 1)->len - 1;
}

static struct lined_stack *place_at(const struct profile_builder *builder, uint32_t place)
{
    return &g_array_index(builder->places, struct lined_stack, place);
}

// A place below `parent` that is at `line` of `file` in `function`.
static uint32_t push(struct profile_builder *builder, uint32_t parent, uint32_t function,
                     uint32_t file, uint32_t line)
{
    struct lined_stack *outer = place_at(builder, parent);
    struct profile_stack stack = {.parent = outer->stack, .function = function};
    struct profile_entry entry = {
        g_array_index(builder->functions, struct profile_entry, function).name, file, .line = line};
    struct lined_stack place = {
        .parent = parent,
        .next_sibling = outer->first_child,
        .stack = intern(builder, &builder->stacks, stack.parent, function, &stack),
        .line = file == MODEL_NONE || line == 0
                    ? MODEL_NONE
                    : intern(builder, &builder->lines, file, line, &entry),
    };
    outer->first_child = builder->places->len;
    return g_array_append_val(builder->places, place)->len - 1;
}

static struct anchor push_frame(struct profile_builder *builder, struct anchor anchor,
                                const struct report_program *program, uint32_t scope,
                                const struct model_position *position)
{
    uint32_t place = push(builder, anchor.place, function_of(builder, program, scope),
                          report_file_of(program, position->file), position->line);
    return (struct anchor){place, true};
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
    g_autofree char *name = g_strconcat("<", program->name, has_frames ? " entry>" : ">", NULL);
    uint32_t function = intern_function(builder, name, MODEL_NONE, 0);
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
    uint32_t function = intern_function(builder, name, MODEL_NONE, 0);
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

// `open` counts, for each entry, how often it is on the stack.
static void charge(struct profile_entry *entries, uint32_t *open, uint32_t entry,
                   const struct lined_stack *place)
{
    if (entry == MODEL_NONE)
        return;
    add_cost(&entries[entry].self, place->self);
    if (open[entry]++ == 0)
        add_cost(&entries[entry].total, place->total);
}

static void add_up(struct profile *profile, struct lined_stack *places, size_t place_count)
{
    for (size_t i = place_count; i-- > 0;) {
        struct profile_stack *stack = &profile->stacks[places[i].stack];
        add_cost(&places[i].total, places[i].self);
        add_cost(&stack->self, places[i].self);
        add_cost(&stack->total, places[i].total);
        if (i > 0)
            add_cost(&places[places[i].parent].total, places[i].total);
    }
    profile->whole = profile->stacks[0].total;
    g_autofree uint32_t *open_functions = g_new0(uint32_t, profile->function_count);
    g_autofree uint32_t *open_lines = g_new0(uint32_t, profile->line_count);
    for (uint32_t at = places[0].first_child, next; at != 0; at = next) {
        charge(profile->functions, open_functions, profile->stacks[places[at].stack].function,
               &places[at]);
        charge(profile->lines, open_lines, places[at].line, &places[at]);
        for (next = places[at].first_child; next == 0 && at != 0; at = places[at].parent) {
            open_functions[profile->stacks[places[at].stack].function]--;
            if (places[at].line != MODEL_NONE)
                open_lines[places[at].line]--;
            next = places[at].next_sibling;
        }
    }
}

static void publish(struct profile_builder *builder)
{
    struct profile *profile = &builder->public;
    profile->functions = (struct profile_entry *)builder->functions->data;
    profile->function_count = builder->functions->len;
    profile->lines = (struct profile_entry *)builder->lines.items->data;
    profile->line_count = builder->lines.items->len;
    profile->stacks = (struct profile_stack *)builder->stacks.items->data;
    profile->stack_count = builder->stacks.items->len;
}

void profile_add_run(struct profile *profile, const struct report *report)
{
    struct profile_builder *builder = (struct profile_builder *)profile;
    g_autofree struct anchor *anchors = g_new0(struct anchor, report->contexts->len);
    builder->anchors = anchors;
    memset(builder->recent, 0, sizeof builder->recent);
    g_array_append_vals(g_array_set_size(builder->places, 0),
                        &(struct lined_stack){.line = MODEL_NONE}, 1);
    place_samples(builder, report);
    publish(builder);
    add_up(profile, place_at(builder, 0), builder->places->len);
}

static struct interned interned_create(struct arena *arena, guint element_size)
{
    return (struct interned){arena_array(arena, element_size),
                             arena_table(arena, hash_u64, g_int64_equal)};
}

struct profile *profile_create(bool library_depth)
{
    struct arena *arena = arena_create();
    struct profile_builder *builder = ARENA_NEW(arena, struct profile_builder, 1);
    *builder = (struct profile_builder){
        .arena = arena,
        .library_depth = library_depth,
        .names = arena_adopt(arena, g_string_chunk_new(4096), (GDestroyNotify)g_string_chunk_free),
        .functions = arena_array(arena, sizeof(struct profile_entry)),
        .functions_by_name = arena_table(arena, function_hash, function_equal),
        .functions_by_model = arena_table(arena, NULL, NULL),
        .lines = interned_create(arena, sizeof(struct profile_entry)),
        .stacks = interned_create(arena, sizeof(struct profile_stack)),
        .places = arena_array(arena, sizeof(struct lined_stack)),
    };
    struct profile_stack whole = {.parent = MODEL_NONE, .function = MODEL_NONE};
    g_array_append_val(builder->stacks.items, whole);
    publish(builder);
    return &builder->public;
}

void profile_destroy(struct profile *profile)
{
    if (profile)
        arena_destroy(((struct profile_builder *)profile)->arena);
}
