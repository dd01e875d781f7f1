#include "host/forc/twins/separate.h"

#include "common/hash.h"
#include "host/forc/join/route.h"
#include "host/forc/listing/call_order.h"
#include "host/forc/twins/pairing.h"
#include "host/forc/twins/transfer.h"
#include "host/forc/twins/untraced.h"

// A compiled function as one function of the source has it. Its copies count from 0, and a call's
// `callee` is the number of a view, until all views are known.
struct view {
    uint32_t function; // in the IR
    struct monomorph *monomorph;
    uint32_t number;
    GArray *copies, *loops;
    struct join_place *places;
    struct view *next;        // of the same function
    const struct view *equal; // an earlier one that stands for it, or NULL
};

// What a copy that the compiler's output states has become in a view.
struct image {
    struct monomorph *monomorph;
    uint32_t copy;           // IR_NONE if it has none of its own
    struct pairing *pairing; // if its places are carried over to another function
    bool is_collapsed;       // all that lies in it is at `place`
    struct join_place place;
};

struct separator {
    struct join *join;
    struct arena *arena;
    struct monomorphs *monomorphs;
    struct stated_calls calls;
    uint32_t *next_copy;  // by copy: the next in its compiled function, or IR_NONE
    bool *has_span;       // by copy
    uint32_t *first_loop; // by function, and one more
    struct image *images; // by copy, in the view that is being made
    bool is_in_twin;      // that view may be of another function or instance than the one kept
    GPtrArray *views;
    struct view **first_view; // by function
    GHashTable *known;        // the views, by function and monomorph
    uint64_t budget;          // of IR instructions, for further views
};

static guint hash_view(const void *data)
{
    const struct view *view = data;
    return hash_u64(&(uint64_t){(uintptr_t)view->monomorph + view->function});
}

static gboolean is_same_view(const void *left, const void *right)
{
    const struct view *a = left, *b = right;
    return a->function == b->function && a->monomorph == b->monomorph;
}

static struct monomorph *kept_function(const struct separator *separator, uint32_t function)
{
    const struct join_copy *root = &separator->join->copies[separator->join->roots[function]];
    return monomorph_of(separator->monomorphs, root->source, root->function);
}

static struct view *find_view(struct separator *separator, uint32_t function,
                              struct monomorph *monomorph)
{
    struct view wanted = {function, monomorph, .number = separator->views->len};
    struct view *view = g_hash_table_lookup(separator->known, &wanted);
    if (view)
        return view;
    const struct ir_function *ir = &separator->join->module->functions[function];
    struct view **link = &separator->first_view[function];
    if (*link && !monomorph->is_last_resort && separator->budget < ir->end - ir->first)
        return find_view(
            separator, function,
            monomorph_last_resort(separator->monomorphs, kept_function(separator, function)));
    separator->budget -= *link ? MIN(separator->budget, ir->end - ir->first) : 0;
    while (*link)
        link = &(*link)->next;
    view = *link = arena_copy(separator->arena, &wanted, sizeof wanted);
    g_hash_table_add(separator->known, view);
    g_ptr_array_add(separator->views, view);
    return view;
}

static struct join_copy *copy_at(const struct view *view, uint32_t copy)
{
    return &g_array_index(view->copies, struct join_copy, copy);
}

static uint32_t add_copy(struct view *view, const struct monomorph *function,
                         struct join_place call, bool is_inferred)
{
    struct join_copy copy = {
        .source = function->source,
        .function = function->function,
        .parent = call.copy,
        .depth = call.copy == IR_NONE ? 0 : copy_at(view, call.copy)->depth + 1,
        .ir_function = view->function,
        .call = call.range,
        .name_start = call.at,
        .is_inferred = is_inferred,
        .scope = MODEL_NONE,
        .stated_name_start = IR_NONE,
        .choice = function->choice,
    };
    return g_array_append_val(view->copies, copy)->len - 1;
}

static uint32_t copy_of_frame(struct view *view, struct pairing_frame *frame)
{
    if (frame->copy == IR_NONE) {
        struct join_place call = {.copy = copy_of_frame(view, frame->parent)};
        transfer_to_node(frame->parent->function->function, frame->call, &call);
        frame->copy = add_copy(view, frame->function, call, true);
        copy_at(view, frame->copy)->is_carried_over = true;
    }
    return frame->copy;
}

static void move_to_head(const struct sway_function *function, struct join_place *place)
{
    place->range = (struct join_range){function->start, function->body_start};
    place->at = function->name_start;
}

static void carry_over(const struct separator *separator, struct view *view,
                       struct join_place *place)
{
    const struct image *image = &separator->images[place->copy];
    const struct sway_function *from = separator->join->copies[place->copy].function;
    const struct syntax *node = transfer_node_of(from, place);
    if (!node && image->copy != IR_NONE) {
        place->copy = image->copy;
        move_to_head(image->monomorph->function, place);
        return;
    }
    struct counterpart other =
        pairing_find(image->pairing, place->copy, node ?: from->item->signature->body);
    const struct sway_function *to = other.frame->function->function;
    place->copy = copy_of_frame(view, other.frame);
    if (node && other.is_exact) {
        transfer_place(from, node, to, other.node, place);
    } else {
        transfer_to_node(to, other.node, place);
        place->evidence = JOIN_INFERRED;
    }
}

static struct join_place translate(const struct separator *separator, struct view *view,
                                   struct join_place place)
{
    if (place.copy == IR_NONE)
        return place;
    const struct image *image = &separator->images[place.copy];
    if (image->is_collapsed) {
        struct join_place at = image->place;
        at.evidence = place.evidence == JOIN_PARAMETER ? JOIN_PARAMETER : JOIN_INFERRED;
        return at;
    }
    if (image->pairing)
        carry_over(separator, view, &place);
    else
        place.copy = image->copy;
    place.unstated_frames = MIN(place.unstated_frames, copy_at(view, place.copy)->depth);
    return place;
}

// Several stated calls may come from one such function, and follow each other closely.
static uint32_t copy_of_untraced(struct view *view, const struct monomorph *function,
                                 struct join_place call)
{
    enum { FARTHEST = 64 };
    for (uint32_t i = view->copies->len; i-- > call.copy && view->copies->len - i <= FARTHEST;) {
        const struct join_copy *copy = copy_at(view, i);
        if (copy->parent == call.copy && copy->name_start == call.at &&
            copy->function == function->function)
            return i;
    }
    return add_copy(view, function, call, true);
}

// Moves `place` from the call `node` down into any functions that lie between it and `stated`.
static struct monomorph *follow_call(const struct separator *separator, struct view *view,
                                     struct monomorph *caller, const struct syntax *node,
                                     const struct join_copy *stated, struct join_place *place)
{
    struct monomorphs *all = separator->monomorphs;
    // A copy that was found by its name alone gives way to the function that the types call for.
    bool may_differ =
        separator->is_in_twin ||
        (stated->is_inferred && !separator->has_span[stated - separator->join->copies]);
    for (unsigned depth = 0; depth < ROUTE_LONGEST; depth++) {
        struct untraced via = untraced_find(all, caller, node, stated, may_differ);
        if (!via.function)
            break;
        place->copy = copy_of_untraced(view, via.function, *place);
        place->unstated_frames += place->unstated_frames > 0;
        caller = via.function;
        node = via.call;
        transfer_to_node(caller->function, node, place);
    }
    return monomorph_called(all, caller, node, stated, may_differ);
}

// The function that a stated call of `caller` is to in the view, where it is made at `place`. NULL
// if the view has no such call.
static struct monomorph *find_callee(const struct separator *separator, struct view *view,
                                     uint32_t caller, const struct stated_call *call,
                                     struct join_place *place)
{
    const struct image *image = &separator->images[caller];
    const struct join_copy *stated = &separator->join->copies[call->callee];
    if (image->is_collapsed)
        return NULL;
    const struct join_copy *outer = &separator->join->copies[caller];
    if (!call->node && call->instruction != IR_NONE && outer->depth == 0 &&
        separator->join->module->functions[outer->ir_function].is_entry &&
        outer->source->file.origin == ORIGIN_GENERATED &&
        item_is_contract_method(stated->function->item))
        return monomorph_dispatched(separator->monomorphs, call->instruction, stated);
    if (!image->pairing || !call->node)
        return follow_call(separator, view, image->monomorph, call->node, stated, place);
    struct counterpart other = pairing_find(image->pairing, caller, call->node);
    return other.is_exact
               ? follow_call(separator, view, other.frame->function, other.node, stated, place)
               : NULL;
}

// Makes the image of a stated copy, as one of `function`.
static void add_image(struct separator *separator, struct view *view, struct arena *scratch,
                      uint32_t stated, struct monomorph *function, struct join_place call)
{
    const struct join_copy *original = &separator->join->copies[stated];
    struct image *image = &separator->images[stated];
    *image =
        (struct image){function, .copy = add_copy(view, function, call, original->is_inferred)};
    copy_at(view, image->copy)->stated_name_start = original->name_start;
    if (function->function == original->function)
        return;
    struct pairing_frame *frame = ARENA_NEW(scratch, struct pairing_frame, 1);
    *frame = (struct pairing_frame){function, .copy = image->copy};
    copy_at(view, image->copy)->is_carried_over = true;
    bool has_texts = original->source->file.origin != ORIGIN_GENERATED &&
                     function->source->file.origin != ORIGIN_GENERATED;
    image->pairing = has_texts ? pairing_create(scratch, separator->join, &separator->calls,
                                                separator->monomorphs, stated, frame)
                               : NULL;
    if (image->pairing)
        return;
    image->is_collapsed = true;
    image->place = (struct join_place){.copy = image->copy, .callee = IR_NONE};
    move_to_head(function->function, &image->place);
}

static void add_inlined(struct separator *separator, struct view *view, struct arena *scratch,
                        uint32_t stated)
{
    const struct join_copy *original = &separator->join->copies[stated];
    const struct image *outer = &separator->images[original->parent];
    if (outer->pairing && pairing_covers(outer->pairing, stated)) {
        separator->images[stated] =
            (struct image){outer->monomorph, IR_NONE, .pairing = outer->pairing};
        return;
    }
    struct join_place call =
        translate(separator, view,
                  (struct join_place){original->parent, original->call, original->name_start,
                                      JOIN_CALL, .callee = IR_NONE});
    struct monomorph *callee =
        find_callee(separator, view, original->parent, separator->calls.by_callee[stated], &call);
    if (callee)
        add_image(separator, view, scratch, stated, callee, call);
    else
        separator->images[stated] =
            (struct image){outer->monomorph, IR_NONE, .is_collapsed = true, .place = call};
}

static struct join_place place_in_view(struct separator *separator, struct view *view,
                                       uint32_t index)
{
    struct join_place stated = separator->join->places[index];
    struct join_place place = translate(separator, view, stated);
    const struct stated_call *call = separator->calls.by_instruction[index];
    if (call) {
        const struct join_copy *root = &separator->join->copies[call->callee];
        struct monomorph *callee =
            find_callee(separator, view, stated.copy, call, &place)
                ?: monomorph_called(separator->monomorphs, NULL, NULL, root, false);
        place.callee = find_view(separator, root->ir_function, callee)->number;
    } else {
        bool has_callee = place.evidence == JOIN_PASS && stated.callee != IR_NONE;
        place.callee = has_callee ? separator->images[stated.callee].copy : IR_NONE;
    }
    return place;
}

static void make_view(struct separator *separator, struct view *view)
{
    const struct join *join = separator->join;
    const struct ir_function *function = &join->module->functions[view->function];
    g_autoptr(arena) scratch = arena_create();
    view->copies = arena_array(separator->arena, sizeof(struct join_copy));
    view->loops = arena_array(join->arena, sizeof(struct join_loop));
    view->places = ARENA_NEW(separator->arena, struct join_place, function->end - function->first);
    uint32_t copy = join->roots[view->function];
    separator->is_in_twin =
        join->is_optimized &&
        (view->monomorph->generics || view->monomorph->function != join->copies[copy].function);
    add_image(separator, view, scratch, copy, view->monomorph,
              (struct join_place){.copy = IR_NONE});
    while ((copy = separator->next_copy[copy]) != IR_NONE)
        add_inlined(separator, view, scratch, copy);
    for (uint32_t i = function->first; i < function->end; i++)
        view->places[i - function->first] = place_in_view(separator, view, i);
    for (uint32_t i = separator->first_loop[view->function];
         i < separator->first_loop[view->function + 1]; i++) {
        struct join_loop loop = join->loops[i];
        struct join_place head =
            translate(separator, view,
                      (struct join_place){loop.copy, loop.keyword, loop.keyword.start, JOIN_SPAN,
                                          .callee = IR_NONE});
        if (head.evidence == JOIN_SPAN)
            g_array_append_vals(view->loops,
                                &(struct join_loop){loop.header, head.copy, head.range}, 1);
    }
}

static void index_join(struct separator *separator)
{
    const struct join *join = separator->join;
    uint32_t count = join->module->function_count;
    g_autofree uint32_t *first = g_new(uint32_t, count + 1);
    memset(first, 0xff, count * sizeof *first);
    for (uint32_t i = join->copy_count; i-- > 0;) {
        separator->next_copy[i] = first[join->copies[i].ir_function];
        first[join->copies[i].ir_function] = i;
    }
    for (uint32_t i = 0; i < join->module->instruction_count; i++) {
        if (join->places[i].evidence == JOIN_SPAN)
            separator->has_span[join->places[i].copy] = true;
    }
    for (uint32_t i = 0; i < join->loop_count; i++)
        separator->first_loop[join->module->blocks[join->loops[i].header].function + 1]++;
    for (uint32_t i = 0; i < count; i++)
        separator->first_loop[i + 1] += separator->first_loop[i];
}

// Views spread from the functions that nothing calls. Any that is left then gets one as it is.
static void make_views(struct separator *separator)
{
    const struct ir_module *module = separator->join->module;
    g_autofree bool *is_called = g_new0(bool, module->function_count + 1);
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        if (module->instructions[i].op == IR_CALL)
            is_called[module->instructions[i].target] = true;
    }
    uint32_t made = 0;
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < module->function_count; i++) {
            if (round == 0 ? !is_called[i] : !separator->first_view[i])
                find_view(separator, i, kept_function(separator, i));
            while (made < separator->views->len)
                make_view(separator, separator->views->pdata[made++]);
        }
    }
}

static uint32_t number_of(const struct separator *separator, uint32_t number)
{
    const struct view *view = separator->views->pdata[number];
    return view->equal ? view->equal->number : number;
}

// The functions that it consists of, and the views that it calls.
static GBytes *describe_view(const struct separator *separator, const struct view *view)
{
    const struct ir_module *module = separator->join->module;
    const struct ir_function *function = &module->functions[view->function];
    GByteArray *key = g_byte_array_new();
    for (uint32_t i = 0; i < view->copies->len; i++) {
        const void *name = copy_at(view, i)->choice ?: (const void *)copy_at(view, i)->function;
        g_byte_array_append(key, (const uint8_t *)&name, sizeof name);
    }
    for (uint32_t i = function->first; i < function->end; i++) {
        if (module->instructions[i].op != IR_CALL)
            continue;
        uint32_t callee = number_of(separator, view->places[i - function->first].callee);
        g_byte_array_append(key, (const uint8_t *)&callee, sizeof callee);
    }
    return g_byte_array_free_to_bytes(key);
}

// Most instances of a generic function differ in nothing but their types, and share one view.
static void drop_equal_views(const struct separator *separator)
{
    g_autoptr(GArray) order = ir_callers_first(separator->join->module);
    for (guint turn = order->len; turn-- > 0;) {
        struct view **link = &separator->first_view[g_array_index(order, uint32_t, turn)];
        if (!(*link)->next)
            continue;
        g_autoptr(GHashTable) seen =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
        for (struct view *view; (view = *link);) {
            g_autoptr(GBytes) key = describe_view(separator, view);
            view->equal = g_hash_table_lookup(seen, key);
            if (view->equal) {
                *link = view->next;
            } else {
                g_hash_table_insert(seen, g_steal_pointer(&key), view);
                link = &view->next;
            }
        }
    }
}

// The ordinary rows are those of the function that the compiler kept, if anything calls that.
static void put_kept_first(const struct separator *separator, uint32_t function)
{
    const struct sway_function *kept = kept_function(separator, function)->function;
    struct view **first = &separator->first_view[function], **link = first;
    while (*link && ((*link)->monomorph->function != kept || (*link)->monomorph->choice))
        link = &(*link)->next;
    struct view *view = *link;
    if (view && link != first) {
        *link = view->next;
        view->next = *first;
        *first = view;
    }
}

// Numbers a view's copies as the join does. `roots` has the first copy of each view.
static void renumber(const struct separator *separator, struct view *view, const uint32_t *roots,
                     struct join_copy *copies)
{
    const struct ir_module *module = separator->join->module;
    const struct ir_function *function = &module->functions[view->function];
    uint32_t root = roots[view->number];
    for (uint32_t i = 0; i < view->copies->len; i++) {
        copies[root + i] = *copy_at(view, i);
        copies[root + i].parent += i > 0 ? root : 0;
    }
    for (uint32_t i = 0; i < function->end - function->first; i++) {
        struct join_place *place = &view->places[i];
        place->copy += place->copy == IR_NONE ? 0 : root;
        if (module->instructions[function->first + i].op == IR_CALL)
            place->callee = roots[number_of(separator, place->callee)];
        else if (place->callee != IR_NONE)
            place->callee += root;
    }
    for (uint32_t i = 0; i < view->loops->len; i++)
        g_array_index(view->loops, struct join_loop, i).copy += root;
}

static void store_views(const struct separator *separator)
{
    struct join *join = separator->join;
    uint32_t function_count = join->module->function_count, copy_count = 0;
    g_autofree uint32_t *roots = g_new(uint32_t, separator->views->len + 1);
    for (uint32_t i = 0; i < function_count; i++) {
        put_kept_first(separator, i);
        for (const struct view *view = separator->first_view[i]; view; view = view->next) {
            roots[view->number] = copy_count;
            copy_count += view->copies->len;
        }
    }
    join->copies = ARENA_NEW(join->arena, struct join_copy, copy_count);
    join->copy_count = copy_count;
    GArray *loops = arena_array(join->arena, sizeof(struct join_loop));
    for (uint32_t i = 0; i < function_count; i++) {
        const struct ir_function *function = &join->module->functions[i];
        size_t size = (function->end - function->first) * sizeof(struct join_place);
        struct view *view = separator->first_view[i];
        renumber(separator, view, roots, join->copies);
        join->roots[i] = roots[view->number];
        memcpy(&join->places[function->first], view->places, size);
        g_array_append_vals(loops, view->loops->data, view->loops->len);
        for (struct join_twin **link = &join->twins[i]; (view = view->next);
             link = &(*link)->next) {
            renumber(separator, view, roots, join->copies);
            struct join_twin twin = {
                i, roots[view->number], arena_copy(join->arena, view->places, size),
                (struct join_loop *)view->loops->data, .loop_count = view->loops->len};
            *link = arena_copy(join->arena, &twin, sizeof twin);
        }
    }
    join->loops = (struct join_loop *)loops->data;
    join->loop_count = loops->len;
}

void twins_separate(struct join *join, struct monomorphs *monomorphs)
{
    g_autoptr(arena) arena = arena_create();
    uint32_t function_count = join->module->function_count;
    struct separator separator = {
        .join = join,
        .arena = arena,
        .monomorphs = monomorphs,
        .calls = stated_calls_find(join, arena),
        .next_copy = ARENA_NEW(arena, uint32_t, join->copy_count),
        .has_span = ARENA_NEW(arena, bool, join->copy_count),
        .first_loop = ARENA_NEW(arena, uint32_t, function_count + 1),
        .images = ARENA_NEW(arena, struct image, join->copy_count),
        .views = arena_pointer_array(arena),
        .first_view = ARENA_NEW(arena, struct view *, function_count),
        .known = arena_table(arena, hash_view, is_same_view),
        .budget =
            TWINS_FIXED_BUDGET + (uint64_t)TWINS_BUDGET_FACTOR * join->module->instruction_count,
    };
    index_join(&separator);
    make_views(&separator);
    drop_equal_views(&separator);
    store_views(&separator);
}
