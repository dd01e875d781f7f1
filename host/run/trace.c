#include "host/run/trace.h"

#include "common/tx/method.h"
#include "common/tx/tx.h"
#include "common/vm_memory.h"
#include "host/failure/failure.h"
#include "host/node/replay.h"
#include "host/run/balances.h"
#include "host/run/describe.h"
#include "host/run/storage.h"
#include "host/value/encoding.h"

// A call that has not ended, and what is needed until it does.
struct open_call {
    struct run_call *call;
    uint64_t name_address, arguments_address;
    // Each starts there, and may end sooner. NULL until the program has moved on, or if it could
    // not be read.
    GBytes *name, *arguments;
    uint64_t gas_at_entry;
    GPtrArray *codes; // struct code: its own, then what it loaded, which a proxy answers with
};

struct tracer {
    struct follower follower;
    struct run_record *record;
    struct session *session;
    GArray *open;                // struct open_call, outermost first
    struct run_call *returned;   // since the last stop; its `gas` is what was left at its entry
    const GPtrArray *rejections; // see struct replay; or NULL
    const struct launch_plan *sources; // or NULL
    struct code borrower;              // see storing_code
    struct storage_log *storage;
    struct balance_log *balances;
};

static struct open_call *innermost(const struct tracer *tracer)
{
    GArray *open = tracer->open;
    return open->len ? &g_array_index(open, struct open_call, open->len - 1) : NULL;
}

static void clear_open_call(void *element)
{
    struct open_call *open = element;
    g_clear_pointer(&open->name, g_bytes_unref);
    g_clear_pointer(&open->arguments, g_bytes_unref);
    g_ptr_array_unref(open->codes);
}

static void add_event(struct tracer *tracer, struct run_event event)
{
    g_array_append_val(innermost(tracer)->call->events, event);
}

static struct run_call *open_call(struct tracer *tracer, enum run_call_kind kind)
{
    struct arena *arena = tracer->record->arena;
    struct run_call *call = ARENA_NEW(arena, struct run_call, 1);
    *call = (struct run_call){.kind = kind,
                              .method = kind == CALL_CONTRACT ? NULL : "main",
                              .events = arena_array(arena, sizeof(struct run_event))};
    if (kind == CALL_CONTRACT)
        add_event(tracer, (struct run_event){RUN_EVENT_CALL, .call = call});
    else
        g_ptr_array_add(tracer->record->roots, call);
    g_array_append_vals(tracer->open, &(struct open_call){call, .codes = g_ptr_array_new()}, 1);
    return call;
}

// The latest that has an object, or NULL.
static const struct code *answering_code(const struct open_call *open)
{
    for (guint i = open->codes->len; i-- > 0;) {
        if (((const struct code *)open->codes->pdata[i])->model)
            return open->codes->pdata[i];
    }
    return NULL;
}

static const struct abi_function *find_function(const struct open_call *open)
{
    const struct abi_function *function = NULL;
    for (guint i = open->codes->len; open->call->method && !function && i-- > 0;)
        function = abi_find_function(((const struct code *)open->codes->pdata[i])->abi,
                                     open->call->method);
    return function;
}

static void name_method(struct tracer *tracer, const struct open_call *open)
{
    if (open->name && !open->call->method)
        open->call->method = arena_adopt(
            tracer->record->arena,
            method_read_name(tx_bytes_data(open->name), tx_bytes_size(open->name)), g_free);
}

static bool is_test(const struct tracer *tracer, const struct run_call *call)
{
    return call->kind == CALL_SCRIPT && run_is_test(tracer->record->run);
}

// Only now is it known what code the call loaded, which may explain its arguments.
static struct run_call *close_call(struct tracer *tracer, enum run_call_end end)
{
    const struct open_call *open = innermost(tracer);
    name_method(tracer, open);
    const struct abi_function *function = find_function(open);
    const struct code *code = answering_code(open);
    struct run_call *call = open->call;
    call->end = call->end ?: end;
    call->model = code ? code->model : NULL;
    static const struct shape no_inputs = {TYPE_STRUCT, .name = ""};
    const struct shape *inputs = function ? function->inputs : NULL;
    if (is_test(tracer, call)) {
        call->method = tracer->record->run->name;
        inputs = &no_inputs;
    }
    if (tracer->record->details & RUN_VALUES)
        call->arguments =
            value_decode(tracer->record->values, inputs, tx_bytes_data(open->arguments),
                         tx_bytes_size(open->arguments), &(size_t){0});
    if (!function && !code && call->kind != CALL_CONTRACT)
        call->method = NULL;
    g_array_set_size(tracer->open, tracer->open->len - 1);
    return call;
}

// Starts a script or a predicate. The predicate before it, if any, has then ended.
static void begin_root(struct tracer *tracer, enum run_call_kind kind)
{
    guint index = tracer->record->roots->len;
    const GPtrArray *rejections = tracer->rejections;
    if (innermost(tracer)) {
        struct run_call *before = close_call(tracer, CALL_RETURNED);
        if (rejections && index <= rejections->len && rejections->pdata[index - 1]) {
            before->end = CALL_FAILED;
            before->reason = rejections->pdata[index - 1];
        }
        if (before->end == CALL_RETURNED)
            before->result = value_decode(tracer->record->values, &shape_bool, "\1", 1, NULL);
    }
    open_call(tracer, kind);
}

static void add_result(struct tracer *tracer, const struct receipt *receipt)
{
    struct open_call *open = innermost(tracer);
    name_method(tracer, open);
    if (tracer->record->details & RUN_VALUES && !is_test(tracer, open->call))
        open->call->result = receipt_result(receipt, find_function(open), tracer->record->values);
    open->call->end = CALL_RETURNED;
    if (open->call->kind == CALL_CONTRACT) {
        open->call->gas = open->gas_at_entry;
        tracer->returned = close_call(tracer, CALL_RETURNED);
    }
}

static struct run_event describe_receipt(struct tracer *tracer, enum run_event_kind kind,
                                         const struct receipt *receipt)
{
    struct receipt *copy = arena_copy(tracer->record->arena, receipt, sizeof *receipt);
    copy->data = NULL;
    return (struct run_event){kind, .receipt = copy};
}

static void add_log(struct tracer *tracer, const struct receipt *receipt)
{
    struct run_event event = describe_receipt(tracer, RUN_EVENT_LOG, receipt);
    event.value = receipt_log(tracer->session, receipt, tracer->record->values, &event.is_raw);
    add_event(tracer, event);
}

static void on_receipt(struct follower *follower, const struct receipt *receipt)
{
    struct tracer *tracer = (struct tracer *)follower;
    // An empty script returns without having been entered.
    if (!innermost(tracer) || innermost(tracer)->call->kind == CALL_PREDICATE)
        begin_root(tracer, CALL_SCRIPT);
    balance_log_add(tracer->balances, innermost(tracer)->call, receipt);
    switch (receipt->kind) {
    case RECEIPT_CALL: {
        struct run_call *call = open_call(tracer, CALL_CONTRACT);
        call->contract = receipt->to;
        call->coins = receipt->val;
        call->asset = receipt->asset_id;
        innermost(tracer)->name_address = receipt->param1;
        innermost(tracer)->arguments_address = receipt->param2;
        break;
    }
    case RECEIPT_RETURN:
    case RECEIPT_RETURN_DATA:
        add_result(tracer, receipt);
        break;
    case RECEIPT_LOG:
    case RECEIPT_LOG_DATA:
        if (tracer->record->details & RUN_VALUES)
            add_log(tracer, receipt);
        break;
    case RECEIPT_SCRIPT_RESULT:
        g_array_index(tracer->open, struct open_call, 0).call->gas = receipt->gas;
        break;
    case RECEIPT_REVERT:
    case RECEIPT_PANIC:
        break; // tracer_end has the reason
    default:
        add_event(tracer, describe_receipt(tracer, RUN_EVENT_COINS, receipt));
    }
}

static void enter(struct tracer *tracer, const struct fueldbg_mapping *mapping)
{
    const struct code *code = session_find_code(tracer->session, mapping->id);
    if (mapping->kind == FUELDBG_CODE_PREDICATE || mapping->kind == FUELDBG_CODE_SCRIPT) {
        begin_root(tracer, mapping->kind == FUELDBG_CODE_SCRIPT ? CALL_SCRIPT : CALL_PREDICATE);
        // In the transaction, the data of a script or a predicate follows its padded code.
        uint64_t data = (uint64_t)mapping->address + mapping->size + -mapping->size % WORD_SIZE;
        if (tracer->record->details & RUN_VALUES)
            session_await_from(tracer->session, data, UINT64_MAX, &innermost(tracer)->arguments);
    }
    if (!code || !innermost(tracer))
        return;
    g_ptr_array_add(innermost(tracer)->codes, (void *)code);
    // What is loaded from memory is mostly a loader's configurables, or else several blobs joined.
    if (mapping->kind == FUELDBG_CODE_LOADED_CONTRACT ||
        mapping->kind == FUELDBG_CODE_LOADED_BLOB ||
        (mapping->kind == FUELDBG_CODE_LOADED_MEMORY && code->model)) {
        struct run_code *loaded = run_describe_code(code, tracer->record->arena);
        loaded->kind = mapping->kind;
        add_event(tracer, (struct run_event){RUN_EVENT_LOAD, .code = loaded});
    }
}

// The innermost of the caller's frames that is the user's.
static struct run_position find_site(struct session *session)
{
    const struct stack *stack = session_stack(session, NULL);
    uint64_t callee = stack->frames->registers.values[REG_FP], caller = callee;
    for (const struct frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
        uint64_t own = frame->registers.values[REG_FP];
        caller = caller == callee ? own : caller;
        if (own != callee && own == caller && !frame->is_library)
            return run_describe_position(session, frame);
    }
    return (struct run_position){0};
}

static void describe_call(struct tracer *tracer, const struct link_stop *stop)
{
    struct session *session = tracer->session;
    struct open_call *open = innermost(tracer);
    open->gas_at_entry = stop->registers[REG_GGAS];
    session_await_from(session, open->name_address, WORD_SIZE + METHOD_MAX_LENGTH, &open->name);
    if (tracer->record->details & RUN_VALUES)
        session_await_from(session, open->arguments_address, RUN_MAX_ARGUMENT_SIZE,
                           &open->arguments);
    if (tracer->record->details & RUN_SITES)
        open->call->site = find_site(session);
}

static void close_all(struct tracer *tracer, enum run_call_end end)
{
    uint64_t left = session_stop(tracer->session)->registers[REG_GGAS];
    while (innermost(tracer)) {
        struct open_call *open = innermost(tracer);
        if (open->call->kind != CALL_PREDICATE && !open->call->gas && open->gas_at_entry > left)
            open->call->gas = open->gas_at_entry - left;
        close_call(tracer, end);
    }
}

// A stop lists the code of every open call, so following runaway recursion takes quadratic time.
static void give_up(struct tracer *tracer)
{
    const char *text = arena_printf(
        tracer->record->arena,
        "calls nest deeper than the limit of %d, so the tree and its gas end here", RUN_MAX_DEPTH);
    add_event(tracer, (struct run_event){RUN_EVENT_NOTE, .text = text});
    session_finish_reads(tracer->session);
    close_all(tracer, CALL_OPEN);
    tracer->record->is_cut = true;
    tracer->follower.wanted = 0;
}

// The latest whose storage fields are known. Code with no object may borrow those of the build that
// overrides it, so that the two runs can be compared field by field.
static const struct code *storing_code(struct tracer *tracer, const struct open_call *open)
{
    const struct launch_plan *sources = tracer->sources;
    for (guint i = open->codes->len; i-- > 0;) {
        const struct code *code = open->codes->pdata[i];
        if (code->model)
            return code;
        for (size_t j = 0; sources && j < sources->abi_count; j++) {
            if (sources->abis[j].lender && b256_equal(&sources->abis[j].id, &code->id)) {
                tracer->borrower = (struct code){.model = sources->abis[j].lender};
                return &tracer->borrower;
            }
        }
    }
    return NULL;
}

static bool follow_storage(struct tracer *tracer, unsigned happenings, GError **error)
{
    const struct open_call *open = innermost(tracer);
    if (!storage_log_after_write(tracer->storage, error))
        return false;
    if (happenings & WILL_HASH && !storage_log_hash(tracer->storage))
        tracer->follower.wanted &= ~WILL_HASH;
    // Outside a contract, the instruction will panic.
    return !(happenings & WILL_WRITE) || open->call->kind != CALL_CONTRACT ||
           storage_log_before_write(tracer->storage, open->call, storing_code(tracer, open), error);
}

static bool on_stop(struct follower *follower, unsigned happenings, GError **error)
{
    struct tracer *tracer = (struct tracer *)follower;
    const struct link_stop *stop = session_stop(tracer->session);
    if (tracer->returned)
        g_steal_pointer(&tracer->returned)->gas -= stop->registers[REG_GGAS];
    if (stop->phase >= FUELDBG_SUCCEEDED || !follower->wanted)
        return true;
    if (happenings & HAS_ENTERED && stop->mappings->len > 0)
        enter(tracer,
              &g_array_index(stop->mappings, struct fueldbg_mapping, stop->mappings->len - 1));
    struct open_call *open = innermost(tracer);
    if (!open)
        return true;
    if (happenings & HAS_CALLED)
        describe_call(tracer, stop);
    open->gas_at_entry = open->gas_at_entry ?: stop->registers[REG_GGAS];
    if (stop->phase != FUELDBG_READY && open->call->kind == CALL_PREDICATE) {
        open->call->end = CALL_FAILED;
        open->call->reason = "did not hold";
    }
    if (!follow_storage(tracer, happenings, error))
        return false;
    if (tracer->open->len > RUN_MAX_DEPTH + 1) // the script is open too
        give_up(tracer);
    return true;
}

struct tracer *tracer_create(struct run_record *record, struct session *session,
                             const struct launch_plan *plan)
{
    unsigned wanted = HAS_ENTERED | HAS_CALLED | HAS_RETURNED | WILL_REVERT | WILL_PANIC |
                      (record->details & RUN_STORAGE ? WILL_WRITE | HAS_WRITTEN | WILL_HASH : 0);
    session_read_memory(session, BASE_ASSET_ADDRESS, &record->base_asset, sizeof(struct b256));
    struct tracer *tracer = g_new(struct tracer, 1);
    *tracer = (struct tracer){
        .follower = {wanted, on_receipt, on_stop, .start = 0},
        .record = record,
        .session = session,
        .open = g_array_new(false, false, sizeof(struct open_call)),
        .rejections = plan && plan->replay ? plan->replay->rejections : NULL,
        .sources = plan && record->run ? launch_run_sources(plan, record->run) : plan,
        .storage = storage_log_create(record, session),
        .balances = balance_log_create(record),
    };
    g_array_set_clear_func(tracer->open, clear_open_call);
    return tracer;
}

void tracer_destroy(struct tracer *tracer)
{
    if (!tracer)
        return;
    storage_log_destroy(tracer->storage);
    balance_log_destroy(tracer->balances);
    g_array_unref(tracer->open);
    g_free(tracer);
}

struct follower *tracer_follower(struct tracer *tracer)
{
    return &tracer->follower;
}

static const char *word_reason(struct arena *arena, const struct failure *failure)
{
    const char *reason = failure->summary, *lead = "reverted: ";
    if (failure->is_vm_panic) {
        bool is_named = g_str_has_prefix(reason, FAILURE_VM_PANIC);
        lead = is_named ? "the VM panicked: " : "";
        reason += is_named ? strlen(FAILURE_VM_PANIC) : 0;
    } else if (g_str_has_prefix(reason, "reverted")) {
        lead = "";
    }
    return failure->place ? arena_printf(arena, "%s%s (at %s)", lead, reason, failure->place)
                          : arena_printf(arena, "%s%s", lead, reason);
}

void tracer_end(struct tracer *tracer)
{
    struct run_record *record = tracer->record;
    struct session *session = tracer->session;
    const struct outcome *outcome =
        session_state(session) == SESSION_ENDED ? session_outcome(session) : NULL;
    const struct failure *failure = outcome ? outcome->failure : session_failure(session);
    bool has_failed = outcome ? outcome->failed : failure != NULL;
    if (has_failed && innermost(tracer)) {
        struct run_call *last = innermost(tracer)->call;
        last->end = CALL_FAILED;
        if (session_stop(session)->phase == FUELDBG_REJECTED)
            last->reason = "did not hold, so the script does not run";
        else
            last->reason = failure ? word_reason(record->arena, failure)
                                   : arena_strdup(record->arena, outcome->text);
    }
    close_all(tracer, has_failed ? CALL_INTERRUPTED : CALL_OPEN);
    record->is_undone = has_failed;
    if (has_failed || record->is_cut)
        return;
    storage_log_sum(tracer->storage);
    balance_log_sum(tracer->balances, session);
}
