#include "host/engine/origin.h"

#include "common/text.h"
#include "host/engine/origin_places.h"
#include "host/engine/trigger.h"
#include "host/value/internal.h"
#include "host/value/syntax.h"

struct origin_search {
    struct session *session;
    struct detour *detour;
    const char *given;  // the expression as the user wrote it
    struct frame frame; // in which it means something
    uint64_t now;
    char *value; // now, as text
    struct expression_inputs inputs;
    GArray *places; // struct edit: where a `set` would have changed it

    // Only for a variable, or a part of one.
    struct expression *expression; // with each index as the number that it is now
    const struct variable *variable;
    const char *name;
    struct frame giver; // whose statement starts its life: for a parameter, the user's caller
    GArray *births;
    bool is_birth_exact;
    GArray *assignments;
    GArray *unfinished; // the one that the frame is in the middle of, until it has been passed
    GArray *polled;     // the frame's statements, if the variable does not keep to one place

    // The result.
    uint32_t scope;
    const char *remark;
};

static void search_clear(struct origin_search *search)
{
    detour_end(search->detour);
    g_free(search->value);
    g_array_unref(search->places);
    expression_inputs_clear(&search->inputs);
    g_clear_pointer(&search->expression, expression_destroy);
    g_clear_pointer(&search->births, g_array_unref);
    g_clear_pointer(&search->assignments, g_array_unref);
    g_clear_pointer(&search->unfinished, g_array_unref);
    g_clear_pointer(&search->polled, g_array_unref);
}

// NULL if it has an error, and `*value_ret` then too. Its inputs take in all that it is made of.
static char *read_value(struct origin_search *search, const struct expression *expression,
                        struct value_context *context, struct value **value_ret, GError **error)
{
    expression_inputs_clear(&search->inputs);
    *value_ret = expression_evaluate_inputs(expression, context, &search->inputs, error);
    if (!*value_ret)
        return NULL;
    GString *text = g_string_new(NULL);
    value_format_inputs(*value_ret, &watched_style, &search->inputs, text);
    return g_string_free(text, false);
}

static bool fail_history(const struct origin_search *search, GError **error)
{
    return error_fail(error, "the history of the run does not reach back to the origin of `%s`",
                      search->given);
}

// Between the moment that the search has come to and the present. No trap fires for that.
static bool was_set_since(const struct origin_search *search)
{
    uint64_t found = session_stop(search->session)->count;
    for (guint i = 0; i < search->places->len; i++) {
        const struct edit *place = &g_array_index(search->places, struct edit, i);
        if (edits_hold(search->session, place, found + (found > 0), search->now))
            return true;
    }
    return false;
}

// From a write to the start of the user's statement that made it.
static void go_to_statement(struct origin_search *search)
{
    const struct stack *stack = session_stack(search->session, NULL);
    const struct frame *user = stack->frames;
    while (user->is_library && user + 1 < stack->frames + stack->count)
        user++;
    struct frame frame = *user;
    g_autoptr(GArray) starts = marks_of_present_statement(&frame);
    if (starts->len > 0 && marks_go_back(search->session, search->detour, &frame, starts))
        search->scope = frame.scope;
}

// Storage

static bool find_in_storage(struct origin_search *search, struct value *value,
                            const struct value_extent *extent, GError **error)
{
    struct session *session = search->session;
    if (!session_supports(session, FUELDBG_ON_SLOT_CHANGE))
        return error_fail(error, "this target cannot watch storage");
    g_autoptr(value_anchor) anchor = value_anchor_create(value, NULL);
    struct value_target target =
        session_value_frame(session, &search->frame, session->snapshot.arena).target;
    GArray *keys = g_array_set_size(search->inputs.slots,
                                    search->inputs.has_content ? search->inputs.slots->len : 0);
    for (uint32_t i = 0; i < extent->slot_count; i++) {
        struct b256 key;
        storage_slot_after(extent->first_slot, i, key.bytes);
        g_array_append_val(keys, key);
    }
    for (guint i = 0; i < keys->len; i++) {
        struct edit place = {EDIT_SLOT, .contract = b256_load(extent->contract),
                             .key = g_array_index(keys, struct b256, i)};
        g_array_append_val(search->places, place);
    }
    // A slot can change while the field in it does not.
    g_autoptr(GString) before = g_string_new(search->value);
    while (g_str_equal(before->str, search->value)) {
        link_set_trap(session->link, &(struct link_trap){.id = TRAP_PAST,
                                                         .trigger = FUELDBG_ON_SLOT_CHANGE,
                                                         .code = extent->contract,
                                                         .keys = (const uint8_t *)keys->data,
                                                         .key_count = keys->len});
        enum detour_result result = detour_back_to_trap(search->detour);
        if (result == DETOUR_NEVER && was_set_since(search))
            return error_fail(error,
                              "the program has not changed `%s`: it has been %s since the start, "
                              "or since a `set`",
                              search->given, search->value);
        if (result == DETOUR_NEVER)
            return error_fail(error, "nothing in this run has changed `%s`: it was %s at the start",
                              search->given, search->value);
        if (result == DETOUR_GAVE_UP)
            return fail_history(search, error);
        if (session_take_interrupt(session))
            return error_fail(error, "interrupted");
        value_anchor_format(anchor, &target, &watched_style, g_string_truncate(before, 0));
    }
    go_to_statement(search);
    return true;
}

// Variables

static bool is_step_into_part(const struct expression_node *node)
{
    return node->kind == NODE_FIELD || node->kind == NODE_INDEX || node->kind == NODE_METHOD ||
           node->kind == NODE_DEREFERENCE;
}

// `prices[i]` means the element that it is now, whatever `i` was before.
static char *fix_indexes(const struct expression *expression, struct value_context *context)
{
    GString *text = g_string_new(expression->text);
    for (const struct expression_node *node = expression->root; is_step_into_part(node);
         node = node->left) {
        const struct expression_node *index = node->kind == NODE_METHOD ? node->items : node->right;
        g_autofree char *written =
            index ? g_strndup(expression->text + index->start, index->end - index->start) : NULL;
        struct value *value = written ? value_evaluate(context, written, NULL) : NULL;
        uint64_t word;
        if (!value || !value_to_word(value, &word, NULL))
            continue;
        g_autofree char *number = g_strdup_printf("%" PRIu64, word);
        g_string_erase(text, index->start, index->end - index->start);
        g_string_insert(text, index->start, number);
    }
    return g_string_free(text, false);
}

static void find_births(struct origin_search *search, size_t index)
{
    const struct stack *stack = session_stack(search->session, NULL);
    search->giver = search->frame;
    if (search->variable->kind == VARIABLE_LOCAL) {
        search->births =
            origin_find_births(&search->frame, search->variable, &search->is_birth_exact);
        return;
    }
    while (++index < stack->count && stack->frames[index].is_library)
        continue;
    search->births =
        index < stack->count ? marks_of_present_statement(&stack->frames[index]) : ranges_create();
    search->is_birth_exact = search->births->len > 0;
    if (search->is_birth_exact)
        search->giver = stack->frames[index];
    else
        ranges_add(search->births, search->frame.code->model->scopes[search->frame.scope].low);
}

static void find_changes(struct origin_search *search, const struct value *value)
{
    const struct frame *frame = &search->frame;
    bool is_mutable = origin_is_mutable(frame, search->variable, search->name);
    search->assignments =
        is_mutable ? origin_find_assignments(frame, search->expression->text) : ranges_create();
    search->unfinished = marks_of_present_statement(frame);
    if (marks_are_next(search->session, frame, search->unfinished))
        g_array_set_size(search->unfinished, 0);
    search->polled = ranges_create();
    bool is_in_memory = value_address(value, &(uint64_t){0});
    g_autoptr(GArray) marks = marks_of_frame(frame);
    for (guint i = 0; is_mutable && (search->inputs.may_move || !is_in_memory) && i < marks->len;
         i++)
        ranges_add(search->polled, g_array_index(marks, struct mark, i).offset);
}

static void trap_ranges(struct session *session, const struct frame *frame, const GArray *ranges)
{
    trap_instructions(session, TRAP_PAST, frame->code, (struct link_range *)ranges->data,
                      ranges->len, frame);
}

// The memory that the value was last read from.
static GArray *find_memory(const struct origin_search *search, struct value *value)
{
    GArray *ranges = ranges_create();
    struct value_extent extent;
    if (value_extent(value, &extent, NULL))
        g_array_append_vals(search->inputs.spans,
                            &(struct memory_span){extent.address, extent.size}, 1);
    for (guint i = 0; i < search->inputs.spans->len; i++) {
        struct memory_span span = g_array_index(search->inputs.spans, struct memory_span, i);
        g_array_append_vals(
            ranges,
            &(struct link_range){(uint32_t)span.address, (uint32_t)(span.address + span.size)}, 1);
    }
    return ranges;
}

static void set_traps(const struct origin_search *search, const GArray *memory)
{
    struct session *session = search->session;
    trap_ranges(session, &search->giver, search->births);
    trap_ranges(session, &search->frame, search->assignments);
    trap_ranges(session, &search->frame, search->polled);
    if (memory->len > 0 && session_supports(session, FUELDBG_ON_MEMORY_CHANGE))
        link_set_trap(session->link,
                      &(struct link_trap){.id = TRAP_PAST,
                                          .trigger = FUELDBG_ON_MEMORY_CHANGE,
                                          .ranges = (struct link_range *)memory->data,
                                          .range_count = memory->len});
}

enum origin_finding { FOUND_NOTHING, FOUND_BIRTH, FOUND_STATEMENT, FOUND_WRITE };

// What the moment that the search has come to tells. Brings `*memory` up to date.
static enum origin_finding examine(struct origin_search *search, GArray **memory)
{
    struct session *session = search->session;
    size_t index;
    if (marks_are_next(session, &search->giver, search->births) ||
        !session_find_frame(session, &search->frame, &index))
        return FOUND_BIRTH;
    struct value_context *context = session_values(session, index, NULL);
    const struct value_site *site = &context->frame.site;
    const struct location *location;
    if (!variable_location_at(site->table, search->variable, site->address))
        return FOUND_BIRTH;
    if (context_find(context, search->name, &location) != search->variable)
        return FOUND_NOTHING; // it is shadowed
    bool is_unfinished = marks_are_next(session, &search->frame, search->unfinished);
    if (is_unfinished)
        g_array_set_size(search->unfinished, 0);
    if (!is_unfinished && marks_are_next(session, &search->frame, search->assignments))
        return FOUND_STATEMENT;
    struct value *value;
    g_autofree char *before = read_value(search, search->expression, context, &value, NULL);
    if (value && !value_is_known(value))
        return FOUND_NOTHING;
    if (g_strcmp0(before, search->value) == 0) {
        g_array_unref(*memory);
        *memory = find_memory(search, value);
        return FOUND_NOTHING;
    }
    if (!marks_are_next(session, &search->frame, search->polled))
        return FOUND_WRITE;
    if (!origin_is_mentioned(session_frame(session, index, NULL), search->name))
        search->remark = "just after this statement, in one that has no code of its own";
    return FOUND_STATEMENT;
}

static bool go_to_birth(struct origin_search *search, GError **error)
{
    if (!marks_go_back(search->session, search->detour, &search->giver, search->births))
        return fail_history(search, error);
    search->scope = search->giver.scope;
    if (search->variable->kind == VARIABLE_PARAMETER)
        search->remark = search->is_birth_exact ? "from the call in this statement"
                                                : "from a caller that has no source";
    else if (!search->is_birth_exact)
        search->remark = arena_printf(search->session->arena,
                                      "after this, on line %u, which has no code of its own",
                                      search->variable->line);
    return true;
}

// A variable that lies in a register, or that moves, is known only as a whole.
static void note_places(struct origin_search *search, const struct value *value,
                        const GArray *memory)
{
    for (guint i = 0; i < memory->len; i++) {
        struct edit place = {EDIT_MEMORY, .memory = g_array_index(memory, struct link_range, i)};
        g_array_append_val(search->places, place);
    }
    struct edit whole = {EDIT_VARIABLE, .variable = search->variable,
                         .fp = search->frame.registers.values[REG_FP]};
    if (search->inputs.may_move || !value_address(value, &(uint64_t){0}))
        g_array_append_val(search->places, whole);
}

static bool find_in_frame(struct origin_search *search, struct value *value, GError **error)
{
    struct session *session = search->session;
    g_autoptr(GArray) memory = find_memory(search, value);
    note_places(search, value, memory);
    // An inlined call may begin with the very instruction that its statement does.
    enum origin_finding finding = search->variable->kind == VARIABLE_PARAMETER &&
                                          marks_are_next(session, &search->giver, search->births)
                                      ? FOUND_BIRTH
                                      : FOUND_NOTHING;
    while (finding == FOUND_NOTHING) {
        set_traps(search, memory);
        if (detour_back_to_trap(search->detour) != DETOUR_ARRIVED)
            return fail_history(search, error);
        if (session_take_interrupt(session))
            return error_fail(error, "interrupted");
        finding = examine(search, &memory);
    }
    if (finding == FOUND_WRITE)
        go_to_statement(search);
    else if (finding == FOUND_STATEMENT)
        search->scope = search->frame.scope;
    return finding != FOUND_BIRTH || go_to_birth(search, error);
}

static bool find_origin(struct origin_search *search, size_t index, GError **error)
{
    struct value_context *context = session_values(search->session, index, error);
    g_autoptr(expression) given = context ? expression_parse_query(search->given, error) : NULL;
    struct value *value = NULL;
    search->value = given ? read_value(search, given, context, &value, error) : NULL;
    if (!value)
        return false;
    search->frame = *session_frame(search->session, index, NULL);
    struct value_extent extent;
    if (value->place.kind == PLACE_STORAGE)
        return value_extent(value, &extent, error) &&
               find_in_storage(search, value, &extent, error);

    const struct expression_node *root = given->root;
    while (is_step_into_part(root))
        root = root->left;
    const struct location *location = NULL;
    search->variable =
        root->kind == NODE_NAME ? context_find(context, root->name, &location) : NULL;
    if (!search->variable || search->variable->scope == MODEL_NONE)
        return error_fail(error,
                          "`%s` has no origin in the run: name a variable, a part of one, or "
                          "a place in storage",
                          search->given);
    if (!location)
        return error_fail(error, "`%s` has no origin: it is %s", search->given, search->value);
    search->name = arena_strdup(search->session->snapshot.arena, root->name);
    g_autofree char *fixed = fix_indexes(given, context);
    search->expression = expression_parse_query(fixed, error);
    if (!search->expression)
        return false;
    g_free(read_value(search, search->expression, context, &value, NULL));
    find_births(search, index);
    find_changes(search, value);
    if (!value_is_known(value) && search->polled->len > 0)
        return error_fail(error, "cannot follow `%s`: it is %s", search->given, search->value);
    return find_in_frame(search, value, error);
}

bool session_go_to_origin(struct session *session, size_t frame, const char *expression,
                          GError **error)
{
    if (!session_check_stopped(session, error))
        return false;
    struct origin_search search = {session,
                                   detour_begin(session),
                                   expression,
                                   .now = session_stop(session)->count,
                                   .places = g_array_new(false, false, sizeof(struct edit)),
                                   .scope = MODEL_NONE};
    bool is_found = search.detour ? find_origin(&search, frame, error)
                                  : error_fail(error, "this target cannot run backwards");
    if (is_found) {
        g_autofree char *label = text_one_line(expression);
        g_autofree char *text = g_strdup_printf(
            "%s got its value %s%s: %s", label, search.remark ?: "in this statement",
            was_set_since(&search) ? ", or from a later `set`" : "", search.value);
        detour_stay(g_steal_pointer(&search.detour));
        run_report_jump(session, search.scope, text);
    }
    search_clear(&search);
    return is_found;
}
