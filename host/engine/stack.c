// Makes the source's frames of the machine's: tells merged functions apart by their callers, and
// expands the inlined calls in each.
#include "host/engine/scope.h"
#include "host/engine/unwind.h"
#include "host/engine/written.h"
#include "host/model/twins.h"

// How many activations are unwound at first, where not all are needed.
enum { INNERMOST_LIMIT = 3, AROUND_LIMIT = 24, LIMIT_GROWTH = 4 };

const struct model_row *frame_row(const struct frame *frame, uint32_t offset)
{
    return frame->code && frame->code->model
               ? model_row_in(frame->code->model, frame->scope, offset)
               : NULL;
}

static void append_scope(GArray *frames, struct frame frame, const struct model_row *row,
                         uint32_t scope)
{
    const struct model *model = frame.code->model;
    frame.scope = scope;
    frame.position = *model_position_in(model, row, scope);
    frame.function = scope == MODEL_NONE ? NULL : model_function_of(model, scope)->name;
    frame.file = frame.position.file == MODEL_NONE ? NULL : &model->files[frame.position.file];
    frame.is_inlined = scope_parent(model, scope) != MODEL_NONE;
    frame.is_library = scope_is_library(model, scope, frame.position);
    g_array_append_val(frames, frame);
}

// Whether each function that shares the instruction has the ordinary row's frame there, `depth`
// inlined calls from the innermost.
static bool all_have_frame(const struct model *model, uint32_t offset, uint32_t depth,
                           uint32_t scope)
{
    const struct model_row *row;
    for (uint32_t i = 0; (row = model_nth_row(model, offset, i)); i++) {
        uint32_t own = row->scope;
        for (uint32_t up = 0; up < depth && own != MODEL_NONE; up++)
            own = model->scopes[own].parent;
        if (own == MODEL_NONE || model->scopes[own].function != model->scopes[scope].function ||
            (model->scopes[own].parent == MODEL_NONE) !=
                (model->scopes[scope].parent == MODEL_NONE))
            return false;
    }
    return true;
}

static bool all_are_library(const struct model *model, uint32_t offset)
{
    const struct model_row *row;
    for (uint32_t i = 0; (row = model_nth_row(model, offset, i)); i++) {
        if (row_user_position(model, row, false))
            return false;
    }
    return true;
}

static const char *keep_name(struct session *session, char *name)
{
    return arena_adopt(session->snapshot.arena, name, g_free);
}

// For shared code whose caller is not known: the frames that all its functions have, and then one
// with all their names.
static void append_any_twin(struct session *session, GArray *frames, struct frame frame)
{
    const struct model *model = frame.code->model;
    const struct model_row *row = model_row_at(model, frame.offset);
    uint32_t scope = row->scope;
    for (uint32_t depth = 0;
         scope != MODEL_NONE && all_have_frame(model, frame.offset, depth, scope); depth++) {
        append_scope(frames, frame, row, scope);
        scope = model->scopes[scope].parent;
    }
    frame.function = keep_name(session, model_name_choice(model, frame.offset));
    frame.is_library = all_are_library(model, frame.offset);
    if (scope != MODEL_NONE)
        g_array_append_val(frames, frame);
}

// Appends the frames that the source has at a row, from `top_scope` outwards.
static void append_frames(struct session *session, GArray *frames,
                          const struct activation *activation, const struct model_row *row,
                          uint32_t top_scope)
{
    struct frame frame = activation->frame;
    if (activation->certainty != CALL_KNOWN) {
        // It stands for callers whose position is not known, so that no gap goes unseen.
        if (activation->certainty == CALL_IN_FUNCTION)
            frame.function = keep_name(session, model_name_choice(frame.code->model, frame.offset));
        frame.code = NULL;
        frame.registers.known = 0;
        g_array_append_val(frames, frame);
    } else if (row) {
        FOR_EACH_SCOPE (scope, frame.code->model, row) {
            if (scope == MODEL_NONE || scope <= top_scope)
                append_scope(frames, frame, row, scope);
        }
    } else if (code_row(frame.code, frame.offset)) {
        append_any_twin(session, frames, frame);
    } else {
        g_array_append_val(frames, frame);
    }
}

// Each caller tells which function its callee is, so this goes inwards. A row is NULL where that
// is not known.
static void choose_rows(const struct activation *all, size_t count, const struct model_row **rows)
{
    for (size_t i = count; i-- > 0;) {
        const struct frame *frame = &all[i].frame;
        if (all[i].certainty != CALL_KNOWN || !code_row(frame->code, frame->offset))
            continue;
        bool is_local = i + 1 < count && all[i + 1].frame.code == frame->code;
        rows[i] =
            model_row_after_call(frame->code->model, is_local ? rows[i + 1] : NULL, frame->offset);
    }
}

// Returns the innermost frame that is left unfolded.
static size_t fold(const struct session *session, struct frame *frames, size_t count)
{
    size_t first_own = 0;
    while (first_own < count && frames[first_own].is_library)
        first_own++;
    if (session->settings.library_depth || first_own == count)
        return 0;
    size_t first_shown = session->in_library ? 0 : first_own;
    for (size_t i = 0; i < count; i++)
        frames[i].is_folded = frames[i].is_library && (i < first_shown || i > first_own);
    return first_shown;
}

// A stop is shown on the line that it was made for: that of its breakpoint, or else the first of
// its statement.
static void show_stop(const struct session *session, struct frame *frame)
{
    const struct model *model = frame->code->model;
    const struct model_row *row = frame_row(frame, frame->offset);
    uint32_t line = session->breakpoint_line;
    if (line == frame->position.line)
        return;
    if (row_starts_statement_in(model, row, frame->scope))
        frame->position = written_stop_position(model, row, frame->scope);
    if (line && line != frame->position.line)
        frame->position = written_line_position(model, frame->position.file, line);
}

static struct stack *make_stack(struct session *session, const GArray *activations)
{
    const struct activation *all = (const struct activation *)activations->data;
    g_autofree const struct model_row **rows = g_new0(const struct model_row *, activations->len);
    choose_rows(all, activations->len, rows);
    if (session->finished != MODEL_NONE && rows[0])
        rows[0] = model_row_in(all->frame.code->model, rows[0]->scope, session->finished);
    GArray *frames = g_array_new(false, false, sizeof(struct frame));
    for (size_t i = 0; i < activations->len && frames->len < STACK_FRAME_LIMIT; i++)
        append_frames(session, frames, &all[i], rows[i], i == 0 ? session->top_scope : MODEL_NONE);
    struct frame *top = (struct frame *)frames->data;
    if (session->top_scope != MODEL_NONE && session->finished == MODEL_NONE &&
        top->scope == session->top_scope)
        show_stop(session, top);
    struct stack *stack = ARENA_NEW(session->snapshot.arena, struct stack, 1);
    stack->count = frames->len;
    stack->user_frame = fold(session, (struct frame *)frames->data, frames->len);
    stack->frames = arena_adopt_array(session->snapshot.arena, frames);
    return stack;
}

const struct stack *session_stack(struct session *session, GError **error)
{
    if (!session_check_stopped(session, error))
        return NULL;
    if (!session->snapshot.stack || session->snapshot.stack->is_partial) {
        g_autoptr(GArray) activations = unwind_all(session, STACK_FRAME_LIMIT);
        session->snapshot.stack = make_stack(session, activations);
    }
    return session->snapshot.stack;
}

// Whether it takes no caller to tell that this is the user's code, and which function.
static bool stands_alone(const struct activation *activation)
{
    const struct frame *frame = &activation->frame;
    const struct model_row *row = code_row(frame->code, frame->offset);
    return activation->certainty == CALL_KNOWN && row &&
           !model_is_shared(frame->code->model, frame->offset) &&
           row_user_position(frame->code->model, row, false);
}

// NULL if none of that many activations stands alone.
static struct stack *unwind_some(struct session *session, size_t limit)
{
    g_autoptr(GArray) activations = unwind_all(session, MIN(limit, STACK_FRAME_LIMIT));
    bool is_partial = activations->len >= limit;
    while (is_partial && activations->len > 0 && !stands_alone(last_activation(activations)))
        g_array_set_size(activations, activations->len - 1);
    struct stack *stack = activations->len > 0 ? make_stack(session, activations) : NULL;
    if (stack)
        stack->is_partial = is_partial;
    return stack;
}

const struct stack *stack_innermost(struct session *session)
{
    for (size_t limit = INNERMOST_LIMIT; !session->snapshot.stack; limit *= LIMIT_GROWTH)
        session->snapshot.stack = unwind_some(session, limit);
    return session->snapshot.stack;
}

static bool reaches_around(const struct stack *stack, size_t index)
{
    if (!stack || !stack->is_partial)
        return stack != NULL;
    const struct frame *last = &stack->frames[stack->count - 1];
    size_t shown = 0;
    for (; index < stack->count; index++) {
        const struct frame *frame = &stack->frames[index];
        shown += !frame->is_folded && !frame->is_loader;
        if (shown == 2)
            return frame->registers.values[REG_FP] != last->registers.values[REG_FP];
    }
    return false;
}

const struct stack *session_stack_around(struct session *session, size_t index, GError **error)
{
    if (!session_check_stopped(session, error))
        return NULL;
    for (size_t limit = AROUND_LIMIT + MIN(index, STACK_FRAME_LIMIT);
         !reaches_around(session->snapshot.stack, index); limit *= LIMIT_GROWTH)
        session->snapshot.stack = unwind_some(session, limit);
    return session->snapshot.stack;
}

const struct frame *session_frame(struct session *session, size_t index, GError **error)
{
    const struct stack *stack = session->snapshot.stack;
    if (session->state != SESSION_STOPPED || !stack || index >= stack->count)
        stack = session_stack_around(session, index, error);
    if (stack && index >= stack->count)
        return error_null(error, "there is no frame %zu", index);
    return stack ? &stack->frames[index] : NULL;
}

bool session_find_frame(struct session *session, const struct frame *earlier, size_t *index_ret)
{
    const struct stack *stack = session_stack(session, NULL);
    for (size_t i = 0; stack && i < stack->count; i++) {
        const struct frame *frame = &stack->frames[i];
        *index_ret = i;
        if (frame->code == earlier->code && frame->scope == earlier->scope &&
            frame->registers.values[REG_FP] == earlier->registers.values[REG_FP])
            return true;
    }
    return false;
}

const struct frame *stack_real_caller(const struct stack *stack, size_t index)
{
    while (index < stack->count && stack->frames[index].is_inlined)
        index++;
    return index + 1 < stack->count ? &stack->frames[index + 1] : NULL;
}
