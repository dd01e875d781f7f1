#include "host/failure/unwrap.h"

#include "host/failure/last_logs.h"
#include "host/failure/operands.h"
#include "host/failure/source.h"
#include "host/failure/unset_storage.h"
#include "host/value/expression.h"
#include "host/value/internal.h"

// What is unwrapped, as the caller's source has it.
struct receiver {
    const struct frame *caller;
    struct value_context *values; // the caller's, or NULL
    const char *text;
    struct model_position origin; // the same, or what a variable of that name was given
};

static struct value_context *values_of(const struct inquiry *inquiry, const struct frame *frame)
{
    return session_values(inquiry->session, (size_t)(frame - inquiry->stack->frames), NULL);
}

static struct receiver find_receiver(const struct inquiry *inquiry, const struct frame *caller)
{
    struct receiver receiver = {caller, values_of(inquiry, caller), "",
                                source_split_call(inquiry->arena, caller).receiver};
    if (!caller->code || !receiver.values)
        return receiver;
    receiver.text = source_quote(inquiry->arena, caller->code->model, receiver.origin);
    const struct location *location;
    const struct variable *variable = context_find(receiver.values, receiver.text, &location);
    if (variable && location && variable->kind == VARIABLE_LOCAL)
        receiver.origin = source_initializer(inquiry->arena, caller, receiver.text, variable->line);
    return receiver;
}

// It has the type that the user wrote, though its bytes may be gone. NULL if there is none.
static struct value *receiver_value(const struct receiver *receiver)
{
    if (!receiver->values)
        return NULL;
    if (source_is_path(receiver->text))
        return value_past_references(value_evaluate(receiver->values, receiver->text, NULL));
    const struct frame *caller = receiver->caller;
    const struct model *model = caller->code ? caller->code->model : NULL;
    const struct variable_table *table = model ? model_variables(model, NULL) : NULL;
    if (!table || caller->scope == MODEL_NONE)
        return NULL;
    FOR_EACH_ADDRESS(address, model, caller->scope)
    {
        const struct model_row *row = scope_row(model, caller->scope, address);
        const struct model_position *at = row ? model_position_in(model, row, caller->scope) : NULL;
        if (at && source_is_at(*at, receiver->origin) &&
            variable_table_result(table, caller->scope, *at))
            return value_returned(receiver->values, *at);
    }
    return NULL;
}

// `unwrap` is generic, so its own `self` may have only a layout, with no names for the error.
static const char *format_error(const struct inquiry *inquiry, struct value *result,
                                const struct value *typed)
{
    result = value_past_references(result);
    if (!result || !value_is_known(result))
        return NULL;
    if (typed && typed->shape->size == result->shape->size && shape_unwrapped(typed->shape))
        result = value_create(result->context, typed->shape, result->place);
    const struct shape_member *variant;
    if (!shape_unwrapped(result->shape) || !value_variant(result, &variant, NULL) ||
        variant == shape_unwrapped(result->shape))
        return NULL;
    // What has only a layout is a tuple, and `(0,)` would pass for the error.
    if (!typed && variant->shape->size > 0 && strchr(variant->shape->name, '('))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    value_format(value_member(result, variant), NULL, text);
    return arena_strdup(inquiry->arena, text->str);
}

// An error of a type that has just one value takes no bytes to tell.
static const char *only_error(const struct inquiry *inquiry, const struct value *result)
{
    if (!result || result->shape->role != ROLE_RESULT || result->shape->member_count != 2)
        return NULL;
    const struct shape *error = result->shape->members[1].shape;
    if (error->kind != TYPE_ENUM || error->member_count != 1 || error->members->shape->size > 0)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    value_format(value_blank(result->context, error), NULL, text);
    return arena_strdup(inquiry->arena, text->str);
}

static const char *find_error(struct inquiry *inquiry, const struct frame *unwrap,
                              const struct receiver *receiver)
{
    struct value *typed = receiver_value(receiver);
    struct value_context *values = values_of(inquiry, unwrap);
    const char *error = format_error(inquiry, typed, typed);
    if (!error && values)
        error = format_error(inquiry, value_evaluate(values, "self", NULL), typed);
    struct invocation invocation;
    if (!error && invocation_of_frame(inquiry, unwrap, &invocation)) {
        g_autoptr(detour) detour = detour_begin(inquiry->session);
        error = format_error(inquiry, operand_go_back(&invocation, detour, "self"), typed);
    }
    return error ?: only_error(inquiry, typed);
}

static bool reads_nothing(const struct invocation *read)
{
    struct value_context *values = values_of(read->inquiry, read->frame);
    struct value *key = values ? value_evaluate(values, "self", NULL) : NULL;
    return key && key->shape->role == ROLE_STORAGE_KEY && key->shape->element->size == 0;
}

// In an optimized build the read may seem to lie just outside its function. It is still the last
// that the caller has made.
static bool explain_last_read(const struct invocation *read)
{
    struct invocation caller;
    return explain_unset_storage(read) ||
           (!reads_nothing(read) && invocation_of_frame(read->inquiry, read->frame + 1, &caller) &&
            explain_unset_storage(&caller));
}

static void explain_read(struct inquiry *inquiry, const struct invocation *read)
{
    if (!explain_last_read(read))
        inquiry_say(inquiry, " in a read of storage that holds no value");
    const struct frame *caller = read->frame + 1;
    struct model_position key = source_split_call(inquiry->arena, caller).receiver;
    if (!caller->is_library && caller->code && key.start < key.end)
        inquiry_add_detail(inquiry, "it reads %s",
                           source_quote(inquiry->arena, caller->code->model, key));
}

// False if the summary is left as it was.
static bool explain_origin(struct inquiry *inquiry, const struct receiver *receiver)
{
    struct invocation origin;
    if (!invocation_of_call(inquiry, receiver->caller, receiver->origin, &origin))
        return false;
    const struct library_fault *fault =
        library_fault_of(origin.model, origin.scope, FAULT_RETURNS, receiver->origin);
    const char *call = source_quote(inquiry->arena, origin.model, receiver->origin);
    bool is_explained = fault && (fault->words || explain_unset_storage(&origin));
    if (fault && fault->words)
        say_fault(fault, &origin);
    inquiry_add_detail(inquiry, "it came from %s",
                       is_explained && call[0] ? call : operand_describe_call(&origin));
    return is_explained;
}

void explain_unwrap(struct inquiry *inquiry, const struct frame *frame, enum library_raiser raiser)
{
    bool has_log = raiser == RAISER_EXPECT_OPTION || raiser == RAISER_EXPECT_RESULT;
    bool is_result = raiser == RAISER_UNWRAP_RESULT || raiser == RAISER_EXPECT_RESULT;
    const struct frame *caller = frame + 1;
    inquiry_say(inquiry, has_log ? "expect failed" : "unwrap failed");
    struct invocation read;
    if (find_fault(inquiry, caller, FAULT_UNWRAPS, &read)) {
        explain_read(inquiry, &read);
        return;
    }
    if (caller->is_library && stack_library_entry(inquiry->stack))
        inquiry_say(inquiry, " in %s", stack_library_entry(inquiry->stack)->function);
    struct receiver receiver = find_receiver(inquiry, caller);
    if (is_result) {
        const char *error = has_log ? NULL : find_error(inquiry, frame, &receiver);
        inquiry_say(inquiry, ": the Result is Err");
        if (error)
            inquiry_say(inquiry, "(%s)", error);
    }
    if (!explain_origin(inquiry, &receiver) && !is_result)
        inquiry_say(inquiry, ": the Option is None");
    if (has_log)
        say_last_log(inquiry, ": ");
}
