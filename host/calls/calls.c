// Runs the program under traps that stop it at calls, at new code and at storage writes.
#include "host/calls/calls.h"

#include "common/bytes.h"
#include "common/opcode.h"
#include "common/tx/tx.h"
#include "host/calls/storage.h"
#include "host/find/finder.h"
#include "host/link/loop.h"
#include "host/node/replay.h"
#include "host/object/identify.h"
#include "host/start/start.h"

enum trap_id { TRAP_ENTER = 1, TRAP_CALL, TRAP_RETURN, TRAP_WRITE, TRAP_HASH };

enum { MAX_METHOD_LENGTH = 256 };

struct recorder {
    const struct launch_plan *plan;
    const struct launch_context *context;
    struct call_tree *tree;
    struct tx *tx;
    struct link *link;
    struct outline *outline;
    struct storage_watch *storage;
    GPtrArray *models;            // those of the plan, then those that its finder found
    GHashTable *codes;            // struct b256 to struct call_code
    struct call *returned;        // since the last stop
    guint next_input;             // where to look for the next predicate
    guint predicates, rejections; // how many have begun, and how many of those fail
};

static void identify(struct recorder *recorder, const struct b256 *id, enum fueldbg_code_kind kind,
                     struct call_code *code)
{
    const struct launch_plan *plan = recorder->plan;
    struct arena *arena = recorder->tree->arena;
    g_autoptr(GError) error = NULL;
    g_autofree char *note = NULL;
    code->model =
        identify_model(recorder->models, finder_source(plan->finder), code->bytes, kind, &note);
    if (note)
        launch_report(recorder->context, LAUNCH_NOTE, "%s", note);
    code->abi = identify_abi(plan->abis, plan->abi_count, id, code->model, arena, &error);
    if (error)
        launch_report(recorder->context, LAUNCH_NOTE, "%s", error->message);
}

static void set_instruction_traps(struct link *link, const uint8_t *id, GBytes *code,
                                  bool wants_hashes)
{
    g_autoptr(GArray) writes = g_array_new(false, false, sizeof(struct link_range));
    g_autoptr(GArray) hashes = g_array_new(false, false, sizeof(struct link_range));
    for (uint32_t offset = 0; offset + INSTRUCTION_SIZE <= tx_bytes_size(code);
         offset += INSTRUCTION_SIZE) {
        uint8_t opcode = tx_bytes_data(code)[offset];
        struct link_range range = {offset, offset + INSTRUCTION_SIZE};
        if (storage_writes_with(opcode))
            g_array_append_val(writes, range);
        else if (opcode == OP_S256 && wants_hashes)
            g_array_append_val(hashes, range);
    }
    for (enum trap_id trap = TRAP_WRITE; writes->len > 0 && trap <= TRAP_HASH; trap++) {
        const GArray *ranges = trap == TRAP_WRITE ? writes : hashes;
        if (ranges->len > 0)
            link_set_trap(link, &(struct link_trap){
                                    .id = trap,
                                    .code = id,
                                    .ranges = (const struct link_range *)ranges->data,
                                    .range_count = ranges->len,
                                });
    }
}

static const struct call_code *learn_code(struct recorder *recorder,
                                          const struct fueldbg_mapping *mapping, GError **error)
{
    struct call_code *known = g_hash_table_lookup(recorder->codes, mapping->id);
    if (known)
        return known;
    struct fueldbg_access access = {.space = FUELDBG_SPACE_CODE, .id = mapping->id};
    GBytes *code = NULL;
    if (!link_read_batch(recorder->link, &access, 1, &code, error))
        return NULL;
    struct arena *arena = recorder->tree->arena;
    known = ARENA_NEW(arena, struct call_code, 1);
    const struct b256 *id = arena_copy(arena, mapping->id, sizeof *id);
    known->bytes = arena_adopt(arena, code, (GDestroyNotify)g_bytes_unref);
    identify(recorder, id, mapping->kind, known);
    g_hash_table_insert(recorder->codes, (void *)id, known);
    if (known->model && !g_ptr_array_find(recorder->tree->models, known->model, NULL))
        g_ptr_array_add(recorder->tree->models, (void *)known->model);
    set_instruction_traps(recorder->link, mapping->id, code, known->model != NULL);
    return known;
}

// Predicates run in the order of their inputs, but for those that do not own their coins.
static GBytes *next_predicate_data(struct recorder *recorder, const uint8_t *address)
{
    while (recorder->next_input < recorder->tx->inputs->len) {
        const struct tx_input *input = tx_input(recorder->tx, recorder->next_input++);
        if (tx_bytes_size(input->predicate) > 0 &&
            memcmp(&input->owner, address, sizeof input->owner) == 0)
            return input->predicate_data;
    }
    return NULL;
}

static void begin_predicate(struct recorder *recorder, const uint8_t *address)
{
    const struct replay *replay = recorder->plan->replay;
    struct call *call =
        outline_begin(recorder->outline, CALL_PREDICATE, next_predicate_data(recorder, address));
    if (replay && recorder->predicates < replay->rejections->len)
        call->rejection = replay->rejections->pdata[recorder->predicates++];
    recorder->rejections += call->rejection != NULL;
}

static bool enter(struct recorder *recorder, const struct link_stop *stop, GError **error)
{
    if (stop->mappings->len == 0)
        return true;
    const struct fueldbg_mapping *mapping =
        &g_array_index(stop->mappings, struct fueldbg_mapping, stop->mappings->len - 1);
    if (mapping->kind == FUELDBG_CODE_PREDICATE)
        begin_predicate(recorder, mapping->id);
    else if (mapping->kind == FUELDBG_CODE_SCRIPT)
        outline_begin(recorder->outline, CALL_SCRIPT, recorder->tx->script_data);
    const struct call_code *code = learn_code(recorder, mapping, error);
    if (code)
        outline_add_code(recorder->outline, code, mapping);
    return code != NULL;
}

// As much as can be read from `address` on, up to `limit`.
static GBytes *read_from(struct recorder *recorder, const struct link_stop *stop, uint64_t address,
                         uint64_t limit)
{
    uint64_t end = address >= stop->registers[REG_HP] ? FUEL_MEMORY_SIZE : stop->registers[REG_SP];
    if (address >= end)
        return NULL;
    struct fueldbg_access access = {
        .space = FUELDBG_SPACE_MEMORY,
        .address = (uint32_t)address,
        .length = (uint32_t)MIN(limit, end - address),
    };
    return link_read(recorder->link, &access, NULL);
}

// The first parameter of a call points at the method's name, which follows its length.
static const char *read_method(struct recorder *recorder, const struct link_stop *stop,
                               uint64_t address)
{
    g_autoptr(GBytes) bytes = read_from(recorder, stop, address, WORD_SIZE + MAX_METHOD_LENGTH);
    struct cursor cursor = {.data = tx_bytes_data(bytes), .size = tx_bytes_size(bytes)};
    uint64_t length = cursor_be(&cursor, WORD_SIZE);
    const char *name = (const char *)cursor_take(&cursor, length);
    if (!name || length == 0 || !g_utf8_validate_len(name, length, NULL))
        return NULL;
    for (const char *c = name; c < name + length; c = g_utf8_next_char(c)) {
        if (*c != '_' && !g_unichar_isalnum(g_utf8_get_char(c)))
            return NULL;
    }
    return arena_copy(recorder->tree->arena, name, length);
}

static void describe_call(struct recorder *recorder, const struct link_stop *stop)
{
    struct call *call = outline_innermost(recorder->outline);
    call->gas_at_entry = stop->registers[REG_GGAS];
    call->method = read_method(recorder, stop, call->parameters[0]);
    call->arguments = read_from(recorder, stop, call->parameters[1], CALLS_MAX_ARGUMENT_SIZE);
}

static bool has_hit(const struct link_stop *stop, enum trap_id id)
{
    for (guint i = 0; i < stop->hits->len; i++) {
        if (g_array_index(stop->hits, struct link_hit, i).id == id)
            return true;
    }
    return false;
}

// Takes it from the code, which spares a round trip at each of many stops.
static bool next_instruction(const struct recorder *recorder, const struct link_stop *stop,
                             struct instruction *ret)
{
    uint64_t pc = stop->registers[REG_PC];
    const struct fueldbg_mapping *mapping = link_stop_mapping_at(stop, pc);
    const struct call_code *code =
        mapping ? g_hash_table_lookup(recorder->codes, mapping->id) : NULL;
    if (!code)
        return false;
    uint64_t offset = pc - mapping->address + mapping->offset;
    return offset + INSTRUCTION_SIZE <= tx_bytes_size(code->bytes) &&
           instruction_decode(load_be32(tx_bytes_data(code->bytes) + offset), ret);
}

static bool inspect_instruction(struct recorder *recorder, const struct link_stop *stop,
                                GError **error)
{
    struct instruction next;
    if (!next_instruction(recorder, stop, &next))
        return true;
    if (next.opcode != OP_S256)
        return storage_watch_before(recorder->storage, next, stop->registers, error);
    if (!storage_watch_hash(recorder->storage, stop->registers[next.b], stop->registers[next.c]))
        link_clear_traps(recorder->link, TRAP_HASH);
    return true;
}

static bool handle_stop(struct recorder *recorder, const struct link_stop *stop, bool is_first,
                        GError **error)
{
    if (recorder->returned)
        recorder->returned->gas_used = recorder->returned->gas_at_entry - stop->registers[REG_GGAS];
    recorder->returned = NULL;
    if (stop->phase >= FUELDBG_SUCCEEDED) {
        outline_end(recorder->outline, stop->registers[REG_GGAS], stop->phase == FUELDBG_REJECTED);
        return true;
    }
    if (!storage_watch_after(recorder->storage, error) ||
        ((is_first || has_hit(stop, TRAP_ENTER)) && !enter(recorder, stop, error)))
        return false;
    if (has_hit(stop, TRAP_CALL))
        describe_call(recorder, stop);
    bool writes = has_hit(stop, TRAP_WRITE);
    if ((writes || has_hit(stop, TRAP_HASH)) && !inspect_instruction(recorder, stop, error))
        return false;
    if (launch_is_cancelled(recorder->context))
        return error_fail(error, "cancelled");
    return link_resume(recorder->link, &(struct link_resume){.count = writes ? stop->count + 1 : 0},
                       error);
}

// A stop lists the code of every open call, so following runaway recursion takes quadratic time.
static bool ends_at_depth_limit(struct recorder *recorder, const struct link_stop *stop)
{
    if (recorder->outline->open->len <= CALLS_MAX_DEPTH + 1) // the script is open too
        return false;
    outline_add(recorder->outline,
                "calls nest deeper than the limit of %d, so the tree and its gas end here",
                CALLS_MAX_DEPTH);
    outline_end(recorder->outline, stop->registers[REG_GGAS], false);
    return true;
}

static bool follow(struct recorder *recorder, GError **error)
{
    link_set_trap(recorder->link,
                  &(struct link_trap){.id = TRAP_ENTER, .trigger = FUELDBG_ON_ENTER});
    link_set_trap(recorder->link, &(struct link_trap){.id = TRAP_CALL, .trigger = FUELDBG_ON_CALL});
    link_set_trap(recorder->link,
                  &(struct link_trap){.id = TRAP_RETURN, .trigger = FUELDBG_ON_RETURN});
    for (bool is_first = true;;) {
        g_autoptr(link_event) event = link_wait_event(recorder->link);
        if (event->kind == LINK_LOST)
            return error_fail(error, "%s", event->error->message);
        if (event->kind == LINK_RECEIPT) {
            struct call *returned = outline_add_receipt(recorder->outline, &event->receipt);
            recorder->returned = returned ? returned : recorder->returned;
        }
        if (event->kind != LINK_STOP)
            continue;
        if (!handle_stop(recorder, &event->stop, is_first, error))
            return false;
        if (event->stop.phase >= FUELDBG_SUCCEEDED || ends_at_depth_limit(recorder, &event->stop))
            return true;
        is_first = false;
    }
}

static bool record(struct recorder *recorder, const struct launch_process *process, GError **error)
{
    g_autoptr(uv_loop_t) loop = loop_create(error);
    g_autoptr(link_ptr) link =
        loop ? link_connect(loop, process->address, process->token, error) : NULL;
    if (!link)
        return false;
    g_autoptr(storage_watch) storage = storage_watch_create(link, recorder->outline);
    recorder->link = link;
    recorder->storage = storage;
    return follow(recorder, error);
}

// A reason takes the stack and the past, which only a session has, so the transaction runs again.
static void give_reason(const struct recorder *recorder, const struct launch_run *run)
{
    g_autoptr(uv_loop_t) loop = loop_create(NULL);
    g_autoptr(started) started =
        loop ? start_run(loop, recorder->plan, run, recorder->context, NULL) : NULL;
    const struct event *event;
    guint passed = 0; // failures of predicates, which come before the script's
    while (started && !launch_is_cancelled(recorder->context) &&
           (event = session_wait_event(started->session))) {
        const struct failure *failure = session_failure(started->session);
        if (failure && event->kind == EVENT_STOPPED && passed++ == recorder->rejections) {
            outline_give_reason(recorder->outline, failure);
            return;
        }
        if (event->kind == EVENT_STOPPED &&
            !session_resume(started->session, &(struct motion){.kind = MOTION_CONTINUE}, NULL))
            return;
    }
}

struct call_tree *call_tree_record(const struct launch_plan *plan, const struct launch_run *run,
                                   const struct launch_context *context, GError **error)
{
    g_autoptr(tx) transaction = launch_run_transaction(run, error);
    g_autoptr(launch_process) process = transaction ? launch_start(run, context, error) : NULL;
    if (!process)
        return NULL;
    struct arena *arena = arena_create();
    g_autoptr(call_tree) tree = ARENA_NEW(arena, struct call_tree, 1);
    tree->arena = arena;
    tree->models = arena_pointer_array(arena);
    struct recorder recorder = {
        .plan = plan,
        .context = context,
        .tree = tree,
        .tx = transaction,
        .outline = outline_create(arena),
        .models = arena_pointer_array(arena),
        .codes = arena_table(arena, b256_key_hash, b256_key_equal),
    };
    g_ptr_array_extend_and_steal(recorder.models, launch_run_models(plan, run));
    if (!record(&recorder, process, error))
        return NULL;
    if (recorder.outline->ends_in_failure)
        give_reason(&recorder, run);
    tree->text = outline_format(recorder.outline);
    return g_steal_pointer(&tree);
}

void call_tree_destroy(struct call_tree *tree)
{
    if (tree)
        arena_destroy(tree->arena);
}
