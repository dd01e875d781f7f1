#include "firmware-sim/debug/target.h"

#include "firmware-sim/debug/history.h"
#include "firmware-sim/debug/marks.h"
#include "firmware-sim/debug/watches.h"

enum {
    SLICE = 1 << 19,    // instructions in one advance
    DECISION_COST = 32, // about as long as this many instructions
    // How far a search first looks back: this far with few traps, and less with more.
    LONGEST_FIRST_REACH = 1 << 14,
    SHORTEST_FIRST_REACH = 1 << 6,
    MARKS_PER_HALVING = 32,
    REACH_GROWTH = 8,
    OTHER_THAN_LOGS = 1 << FUELDBG_ON_CALL | 1 << FUELDBG_ON_RETURN | 1 << FUELDBG_ON_OTHER_RECEIPT,
};

struct target {
    struct vm *vm;
    struct fueldbg_agent *agent; // is its own block of memory
    struct history *history;
    struct spaces spaces;
    struct marks marks;
    struct watches watches;
    uint32_t trap_version; // as armed
    uint32_t trapped;      // a bit for each trigger that has a trap
    uint32_t wanted;       // the same, with those that the host wants reports of
    bool profiling;
    bool is_unarmed;     // marks and watches were taken away, as they were only in the way
    uint64_t idle_stops; // at those, since they were last of use
    uint64_t reach;      // how far before its goal the next rewind should end
    // While the VM catches up after a rewind: the goal, and the next moment to make a checkpoint.
    uint64_t goal, rung;
};

static uint32_t on_read(void *context, const struct fueldbg_access *access,
                        struct fueldbg_bytes *data)
{
    struct target *target = context;
    return spaces_read(&target->spaces, access, data);
}

static uint32_t on_write(void *context, const struct fueldbg_access *access,
                         const struct fueldbg_bytes *data)
{
    struct target *target = context;
    enum fueldbg_status status = history_write(target->history, access, data);
    watches_refresh(&target->watches);
    return status;
}

static const struct fueldbg_mapping *on_mapping(void *context, uint32_t index)
{
    struct target *target = context;
    return spaces_mapping(&target->spaces, index);
}

struct target *target_create(struct vm *vm, const struct target_options *options, GError **error)
{
    g_autofree struct target *target = g_new0(struct target, 1);
    struct fueldbg_config config = {
        .callbacks = {options->send, on_read, on_write, on_mapping},
        .vm = target,
        .features = {.triggers = (1 << FUELDBG_TRIGGER_COUNT) - 1,
                     .readable = (1 << FUELDBG_SPACE_COUNT) - 1,
                     .writable = 1 << FUELDBG_SPACE_REGISTERS | 1 << FUELDBG_SPACE_MEMORY |
                                 1 << FUELDBG_SPACE_STORAGE,
                     .rewinds = true},
        .token = {(const uint8_t *)options->token, strlen(options->token)},
        .max_request = options->request_limit,
        .wait_for_host = options->wait_for_host,
    };
    size_t size =
        FUELDBG_AGENT_STATE_SIZE + (size_t)config.max_request * (1 + TARGET_REQUESTS_OF_TRAPS);
    void *memory = g_malloc(size); // takes up only the pages that are used
    target->agent = fueldbg_agent_init(memory, size, &config);
    if (!target->agent) {
        g_free(memory);
        return error_null(error, "a token has 1 to %d bytes", FUELDBG_MAX_TOKEN_SIZE);
    }
    target->vm = vm;
    target->history = history_create(vm);
    spaces_init(&target->spaces, vm);
    marks_init(&target->marks, &target->spaces, target->agent);
    watches_init(&target->watches, vm, target->agent);
    return g_steal_pointer(&target);
}

void target_destroy(struct target *target)
{
    if (!target)
        return;
    watches_deinit(&target->watches);
    marks_deinit(&target->marks);
    spaces_deinit(&target->spaces);
    history_destroy(target->history);
    g_free(target->agent);
    g_free(target);
}

struct fueldbg_agent *target_agent(const struct target *target)
{
    return target->agent;
}

static void set_profiling(struct target *target, bool on)
{
    if (on != target->profiling)
        vm_set_profiling(target->vm, on);
    target->profiling = on;
}

static void prepare(struct target *target, const struct fueldbg_order *order)
{
    if (order->trap_version != target->trap_version || target->is_unarmed) {
        target->trap_version = order->trap_version;
        marks_place(&target->marks);
        watches_arm(&target->watches);
        target->trapped = 0;
        for (uint32_t trigger = 0; trigger < FUELDBG_TRIGGER_COUNT; trigger++)
            target->trapped |= (uint32_t) !!fueldbg_agent_next_trap(target->agent, trigger, NULL)
                               << trigger;
    } else if (target->marks.await_code && target->marks.code_count != vm_code_count(target->vm)) {
        marks_place(&target->marks);
    }
    target->is_unarmed = false;
    target->idle_stops = 0;
    target->wanted = target->trapped | order->reports;
    set_profiling(target, order->profile);
}

// The VM leaves its loop only for what somebody wants to know.
static unsigned events_of_interest(const struct target *target)
{
    uint32_t wanted = target->wanted;
    unsigned events = VM_EVENT_FAILURE | VM_EVENT_ASKED;
    if (wanted & OTHER_THAN_LOGS)
        events |= VM_EVENT_RECEIPT;
    if (wanted & 1 << FUELDBG_ON_LOG)
        events |= VM_EVENT_LOG | VM_EVENT_PRINT;
    if (wanted & 1 << FUELDBG_ON_ENTER || target->marks.await_code)
        events |= VM_EVENT_ENTER | VM_EVENT_LOAD;
    return events;
}

static enum fueldbg_trigger receipt_trigger(enum receipt_kind kind)
{
    switch (kind) {
    case RECEIPT_CALL:
        return FUELDBG_ON_CALL;
    case RECEIPT_RETURN:
    case RECEIPT_RETURN_DATA:
        return FUELDBG_ON_RETURN;
    case RECEIPT_LOG:
    case RECEIPT_LOG_DATA:
        return FUELDBG_ON_LOG;
    default:
        return FUELDBG_ON_OTHER_RECEIPT;
    }
}

// Tells the agent what the last instruction did, and says whether it must decide.
static bool tell_agent(struct target *target, unsigned events, size_t first_receipt)
{
    struct vm *vm = target->vm;
    bool must_decide = false;
    if (events & VM_EVENT_WATCH)
        must_decide |= watches_check(&target->watches);
    bool has_receipts = events & (VM_EVENT_RECEIPT | VM_EVENT_LOG);
    for (size_t i = first_receipt; has_receipts && i < vm_receipt_count(vm); i++) {
        enum fueldbg_trigger trigger = receipt_trigger(vm_receipt(vm, i)->kind);
        if (target->wanted >> trigger & 1)
            must_decide |= fueldbg_agent_made_receipt(target->agent, trigger, (uint32_t)i);
    }
    if (events & (VM_EVENT_ENTER | VM_EVENT_LOAD)) {
        const struct fueldbg_mapping *newest =
            spaces_mapping(&target->spaces, vm_mapping_count(vm) - 1);
        must_decide |= newest && fueldbg_agent_entered(target->agent, newest);
        must_decide |= target->marks.await_code;
    }
    if (events & VM_EVENT_PRINT) {
        size_t size;
        const uint8_t *text = vm_printed(vm, &size);
        fueldbg_agent_printed(target->agent, text, size);
    }
    return must_decide;
}

// Runs until the agent has something to decide, and for `most` instructions at most.
static void run(struct target *target, const struct fueldbg_order *order, uint64_t most)
{
    enum {
        DECISIVE = VM_EVENT_LIMIT | VM_EVENT_TRAP | VM_EVENT_END | VM_EVENT_FAILURE | VM_EVENT_ASKED
    };
    if (target->marks.everywhere)
        most = 1;
    uint64_t until = MIN(order->count, history_next_duty(target->history, order->replay));
    until = MIN(until, vm_steps(target->vm) + most);
    unsigned stop_on = events_of_interest(target);
    for (bool must_decide = false; !must_decide;) {
        size_t receipts = vm_receipt_count(target->vm);
        unsigned events = vm_run(target->vm, until, stop_on);
        must_decide =
            tell_agent(target, events & (stop_on | VM_EVENT_WATCH), receipts) || events & DECISIVE;
    }
    if (history_keep(target->history, order->replay))
        watches_refresh(&target->watches);
}

// Runs towards a moment, for one slice at most, and heeds no trap. To take the marks away and put
// them back costs about as much as one stop for each, so that is done only after so many.
static void replay(struct target *target, uint64_t count)
{
    set_profiling(target, false);
    history_skip_ahead(target->history, count);
    uint64_t patience =
        target->is_unarmed ? UINT64_MAX : marks_count(&target->marks) + MARKS_PER_HALVING;
    target->idle_stops += history_replay(target->history, MIN(count, vm_steps(target->vm) + SLICE),
                                         patience - target->idle_stops);
    if (target->idle_stops >= patience) {
        marks_remove(&target->marks);
        watches_arm(&target->watches); // in a seek, none
        target->is_unarmed = true;
    }
    watches_refresh(&target->watches);
}

// The next checkpoint on the way to the goal, or 0 if that is near enough. They lie closer and
// closer together, so that the searches that follow find one nearby too.
static uint64_t next_rung(const struct target *target)
{
    uint64_t left = target->goal - MIN(target->goal, vm_steps(target->vm)), before = target->reach;
    if (left <= REACH_GROWTH * before)
        return 0;
    while (left > REACH_GROWTH * REACH_GROWTH * before)
        before *= REACH_GROWTH;
    return target->goal - before;
}

// The agent searches all that lies between the restored moment and its goal, which is slow where
// traps are dense. What it seeks is usually near. So if the checkpoint is far, the VM first catches
// up without traps; and each further rewind of one search reaches further back.
static void rewind_to(struct target *target, uint64_t count)
{
    history_rewind(target->history, count);
    watches_refresh(&target->watches);
    uint64_t first_reach =
        LONGEST_FIRST_REACH / (1 + marks_count(&target->marks) / MARKS_PER_HALVING);
    uint64_t shortest =
        MAX(SHORTEST_FIRST_REACH, history_checkpoint_cost(target->history) / DECISION_COST);
    target->reach =
        target->reach ? MIN(target->reach * REACH_GROWTH, UINT32_MAX) : MAX(first_reach, shortest);
    target->goal = count;
    target->rung = next_rung(target);
}

static void catch_up(struct target *target)
{
    replay(target, target->rung);
    if (vm_steps(target->vm) < target->rung)
        return;
    history_mark(target->history);
    target->rung = next_rung(target);
}

void target_prepare(struct target *target)
{
    struct fueldbg_moment moment;
    struct fueldbg_order order;
    spaces_describe_moment(&target->spaces, &moment);
    fueldbg_agent_decide(target->agent, &moment, &order);
    prepare(target, &order);
}

enum target_state target_advance(struct target *target)
{
    uint64_t questions = vm_questions(target->vm); // one can take longer than a whole slice
    for (uint64_t spent = 0;; spent += DECISION_COST) {
        while (target->rung) {
            uint64_t before = vm_steps(target->vm);
            if (spent >= SLICE)
                return TARGET_RUNNING;
            catch_up(target);
            spent += vm_steps(target->vm) - before;
        }
        struct fueldbg_moment moment;
        struct fueldbg_order order;
        spaces_describe_moment(&target->spaces, &moment);
        fueldbg_agent_decide(target->agent, &moment, &order);
        if (order.action == FUELDBG_WAIT) {
            target->reach = 0;
            return TARGET_WAITING;
        }
        if (order.action == FUELDBG_REWIND) {
            rewind_to(target, order.count);
            continue;
        }
        if (moment.phase >= FUELDBG_SUCCEEDED)
            return TARGET_DONE;
        if (spent >= SLICE || vm_questions(target->vm) != questions)
            return TARGET_RUNNING;
        if (order.trap_version % 2 == 1) {
            replay(target, order.count);
        } else {
            prepare(target, &order);
            run(target, &order, SLICE - spent);
        }
        spent += vm_steps(target->vm) - moment.count;
    }
}
