#include "host/failure/revert.h"

#include "host/failure/in_library.h"
#include "host/failure/last_logs.h"
#include "host/failure/operands.h"
#include "host/failure/source.h"
#include "host/failure/unwrap.h"

// A code alone says little, so programs often log their error first.
static void say_code(struct inquiry *inquiry, uint64_t code)
{
    inquiry_say(inquiry,
                code >> 32 ? "reverted with code 0x%" PRIx64 : "reverted with code %" PRIu64, code);
    say_last_log(inquiry, ", after logging ");
}

static void say_library_entry(struct inquiry *inquiry, const struct frame *caller)
{
    const struct frame *entry = stack_library_entry(inquiry->stack);
    if (caller->is_library && entry)
        inquiry_say(inquiry, " in %s", entry->function);
}

// A method may revert with the same code. Without source, the ABI tells whether the contract has
// it; and without that the bytecode, which holds the names of all its methods.
static bool lacks_method(const struct frame *top, const char *method)
{
    if (top->file)
        return top->file->origin == ORIGIN_GENERATED;
    if (!top->code || !method)
        return false;
    if (top->code->abi)
        return !abi_find_function(top->code->abi, method);
    return !memmem(top->code->bytes, top->code->size, method, strlen(method));
}

static void explain_missing_method(struct inquiry *inquiry, const struct abi_signal *signal)
{
    const struct frame *top = inquiry->stack->frames;
    const char *method = session_called_method(inquiry->session, inquiry->arena);
    if (!top->in_contract || !lacks_method(top, method)) {
        say_code(inquiry, signal->code);
        if (top->in_contract && !top->file && !(top->code && top->code->abi))
            inquiry_add_detail(inquiry,
                               "a contract also gives this code for a method that it lacks");
        return;
    }
    inquiry->id = signal->name;
    if (method)
        inquiry_say(inquiry, "missing method: %s has no method `%s` (revert code %" PRIu64 ")",
                    top->code->name, method, signal->code);
    else
        inquiry_say(inquiry, "%s", signal->meaning);
}

static void explain_assert(struct inquiry *inquiry, const struct frame *caller)
{
    if (explain_in_library(inquiry, caller, FAULT_OVERFLOWS, true) ||
        explain_in_library(inquiry, caller, FAULT_ASSERTS, true))
        return;
    say_library_entry(inquiry, caller);
    const char *condition = source_quote(inquiry->arena, caller->code ? caller->code->model : NULL,
                                         source_split_call(inquiry->arena, caller).first_argument);
    if (condition[0])
        inquiry_say(inquiry, ": %s", condition);
    explain_compared_values(inquiry, caller);
}

static void detail_entry_call(struct inquiry *inquiry)
{
    struct invocation entry;
    if (invocation_of_frame(inquiry, stack_library_entry(inquiry->stack), &entry))
        inquiry_add_detail(inquiry, "in the library's %s", operand_describe_call(&entry));
}

static void explain_signal(struct inquiry *inquiry, const struct abi_signal *signal)
{
    const struct frame *frame;
    enum library_raiser raiser = find_raiser(inquiry->stack, &frame);
    inquiry->id = signal->name;
    inquiry_say(inquiry, "%s", signal->meaning);
    if (raiser == RAISER_ASSERT)
        explain_assert(inquiry, frame + 1);
    else if (signal->log_count == 2)
        say_last_two_logs(inquiry, signal->relation);
    else if (signal->log_count == 1)
        say_last_log(inquiry, ": ");
    else if (stack_library_entry(inquiry->stack))
        detail_entry_call(inquiry);
    if (raiser == RAISER_REQUIRE)
        explain_compared_values(inquiry, frame + 1);
    inquiry_add_detail(inquiry, "revert code 0x%" PRIx64 " (%s)", signal->code, signal->name);
}

static void add_abi_position(struct inquiry *inquiry, const char *verb,
                             const struct abi_position *at)
{
    inquiry_add_detail(inquiry, "%s %s at %s:%u:%u", verb, at->function ?: at->package ?: "??",
                       at->file ?: "??", at->line, at->column);
}

static void explain_panic(struct inquiry *inquiry, const struct abi_panic *panic)
{
    inquiry->id = "panic";
    inquiry_say(inquiry, "panic");
    say_library_entry(inquiry, inquiry->stack->frames);
    if (panic->message)
        inquiry_say(inquiry, ": %s", panic->message);
    else if (panic->has_log)
        say_last_log(inquiry, ": ");
    // With no object, the ABI's few positions are all the backtrace there is.
    if (inquiry->stack->frames->code->model)
        return;
    inquiry->place =
        arena_printf(inquiry->arena, "%s:%u", panic->position.file ?: "??", panic->position.line);
    add_abi_position(inquiry, "in", &panic->position);
    for (size_t i = 0; i < panic->call_count; i++)
        add_abi_position(inquiry, "called by", &panic->calls[i]);
}

// For a library's tests, which have no ABI.
static bool explain_panic_by_source(struct inquiry *inquiry, uint64_t code)
{
    static const char keyword[] = "panic ";
    const struct frame *top = inquiry->stack->frames;
    const char *text =
        top->code ? source_quote(inquiry->arena, top->code->model, top->position) : "";
    if (!g_str_has_prefix(text, keyword))
        return false;
    inquiry->id = "panic";
    inquiry_say(inquiry, "panic: %s", text + strlen(keyword));
    inquiry_add_detail(inquiry, "revert code 0x%" PRIx64, code);
    return true;
}

// The library has no code of its own for most of its failures.
static void explain_zero(struct inquiry *inquiry)
{
    const struct frame *frame;
    enum library_raiser raiser = find_raiser(inquiry->stack, &frame);
    if (raiser >= RAISER_UNWRAP_OPTION) {
        explain_unwrap(inquiry, frame, raiser);
        inquiry_add_detail(inquiry, "revert code 0, from %s", frame->function);
        return;
    }
    frame += raiser != RAISER_NONE;
    inquiry_say(inquiry, "reverted");
    if (explain_in_library(inquiry, frame, FAULT_REVERTS, true)) {
        inquiry_add_detail(inquiry, "revert code 0");
        return;
    }
    inquiry_say(inquiry, " with code 0");
    say_library_entry(inquiry, frame);
}

// The user's own `revert(code)` means what the user wants, whichever code it is.
static bool is_users_own(const struct inquiry *inquiry)
{
    const struct frame *frame;
    if (find_raiser(inquiry->stack, &frame) == RAISER_REVERT)
        frame++;
    return !frame->is_library && frame->code &&
           library_names_revert(source_quote(inquiry->arena, frame->code->model,
                                             source_split_call(inquiry->arena, frame).name));
}

void explain_revert(struct inquiry *inquiry, uint64_t code)
{
    const struct frame *top = inquiry->stack->frames;
    const struct abi_signal *signal = abi_find_signal(code);
    struct abi_panic panic;
    inquiry->id = "revert";
    if (is_users_own(inquiry)) {
        say_code(inquiry, code);
        return;
    }
    if (code == ABI_MISSING_METHOD_CODE)
        explain_missing_method(inquiry, signal);
    else if (signal)
        explain_signal(inquiry, signal);
    else if (top->code && abi_find_panic(top->code->abi, code, &panic))
        explain_panic(inquiry, &panic);
    else if (code == 0)
        explain_zero(inquiry);
    else if (!explain_panic_by_source(inquiry, code))
        say_code(inquiry, code);
}
