#include "firmware-sim/debug/bench.h"

#include "common/wire_buffer.h"
#include "firmware-sim/debug/spaces.h"
#include "firmware-sim/debug/target.h"
#include "proto/wire.h"

enum { BREAKPOINT_COUNT = 1000, FAR_OFFSET = FUEL_MEMORY_SIZE / 2 };

static const char token[] = "bench";

struct code_offset {
    struct b256 code;
    uint32_t offset;
};

static void add_unreached(struct spaces *spaces, const struct vm_code *code, const GArray *rows,
                          GArray *places)
{
    size_t count = code->size / 4;
    g_autofree bool *reached = g_new0(bool, count);
    for (guint i = 0; i < rows->len; i++) {
        const struct vm_profile_row *row = &g_array_index(rows, struct vm_profile_row, i);
        if (row->code == code->number && row->offset / 4 < count)
            reached[row->offset / 4] = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        struct code_offset place = {b256_load(spaces_code_id(spaces, code)), 4 * i};
        if (!reached[i])
            g_array_append_val(places, place);
    }
}

// Finds the ids of the code that a run uses, and the words in it that are not executed.
static bool survey(const struct vm_inputs *inputs, GByteArray *ids, GArray *places, GError **error)
{
    struct vm_inputs apart = *inputs;
    apart.reuse = NULL;
    g_autoptr(vm) vm = vm_create(&apart, error);
    if (!vm)
        return false;
    vm_set_profiling(vm, true);
    while (!vm_has_ended(vm))
        vm_run(vm, VM_NO_LIMIT, 0);
    g_autoptr(GArray) contexts = NULL;
    g_autoptr(GArray) rows = NULL;
    vm_profile(vm, &contexts, &rows);

    struct spaces spaces;
    spaces_init(&spaces, vm);
    for (size_t number = 0; number < vm_code_count(vm); number++) {
        g_byte_array_append(ids, spaces_code_id(&spaces, vm_code(vm, number)), FUELDBG_ID_SIZE);
        add_unreached(&spaces, vm_code(vm, number), rows, places);
    }
    if (places->len == 0)
        g_array_append_vals(places, &(struct code_offset){.offset = FAR_OFFSET}, 1);
    spaces_deinit(&spaces);
    return true;
}

// A host in the same process.
struct host {
    struct target *target;
    struct fueldbg_peer peer;
    GByteArray *heard;
};

static void on_send(void *context, const uint8_t *data, size_t size)
{
    struct host *host = context;
    g_byte_array_append(host->heard, data, (guint)size);
}

static bool ask(struct host *host, fueldbg_Request request)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    wire_buffer_append(bytes, fueldbg_Request_fields, &request);
    g_byte_array_set_size(host->heard, 0);
    fueldbg_Event event; // a reply with no data has a length of one byte
    return fueldbg_agent_receive(target_agent(host->target), &host->peer, bytes->data,
                                 bytes->len) &&
           fueldbg_wire_decode(host->heard->data + 1, host->heard->len - 1, fueldbg_Event_fields,
                               &event) &&
           event.body.reply.status == fueldbg_Status_OK;
}

static bool set_trap(struct host *host, fueldbg_Trap trap)
{
    return ask(host, (fueldbg_Request){fueldbg_Request_set_trap_tag, {.set_trap = trap}});
}

static bool set_breakpoints(struct host *host, const GArray *places)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < BREAKPOINT_COUNT; i++) {
        const struct code_offset *place =
            &g_array_index(places, struct code_offset, (size_t)i * places->len / BREAKPOINT_COUNT);
        uint32_t range[] = {GUINT32_TO_LE(place->offset), GUINT32_TO_LE(place->offset + 4)};
        ok = set_trap(host, (fueldbg_Trap){.id = i + 1,
                                           .code = {place->code.bytes, FUELDBG_ID_SIZE},
                                           .ranges = {(const uint8_t *)range, sizeof range}});
    }
    return ok;
}

static bool attach(struct host *host)
{
    fueldbg_Login login = {{(const uint8_t *)token, sizeof token - 1}};
    fueldbg_agent_connect(target_agent(host->target), &host->peer, host);
    return ask(host, (fueldbg_Request){fueldbg_Request_login_tag, {.login = login}}) &&
           target_advance(host->target) == TARGET_WAITING;
}

static bool weigh_every_instruction(struct host *host)
{
    static const uint8_t never[] = {FUELDBG_OP_CONST, 0};
    return set_trap(host, (fueldbg_Trap){.id = 1, .condition = {never, sizeof never}});
}

// As fueldbg does: it listens to logs, and looks out for code that it does not know.
static bool resume(struct host *host, const GByteArray *known_ids)
{
    fueldbg_Trap new_code = {.id = BREAKPOINT_COUNT + 1,
                             .trigger = fueldbg_Trigger_ENTER,
                             .keys = {known_ids->data, known_ids->len}};
    fueldbg_Resume resume = {.mute = ~(1U << FUELDBG_ON_LOG)};
    return set_trap(host, new_code) &&
           ask(host, (fueldbg_Request){fueldbg_Request_resume_tag, {.resume = resume}});
}

// GTimer counts microseconds, and a small script takes less than one.
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool time_under_agent(struct vm *vm, const struct vm_inputs *inputs, bool stepping,
                             double *seconds_ret, GError **error)
{
    g_autoptr(GByteArray) ids = g_byte_array_new();
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct code_offset));
    struct target_options options = {token, on_send, TARGET_REQUEST_LIMIT, true};
    g_autoptr(target) target =
        survey(inputs, ids, places, error) ? target_create(vm, &options, error) : NULL;
    if (!target)
        return false;
    g_autoptr(GByteArray) heard = g_byte_array_new();
    struct host host = {.target = target, .heard = heard};
    if (!attach(&host) ||
        !(stepping ? weigh_every_instruction(&host) : set_breakpoints(&host, places)) ||
        !resume(&host, ids))
        return error_fail(error, "the agent refused a request");
    target_prepare(target);

    double start = now();
    while (target_advance(target) == TARGET_RUNNING)
        g_byte_array_set_size(heard, 0);
    *seconds_ret = now() - start;
    return vm_has_ended(vm) || error_fail(error, "a timed run stopped at a breakpoint");
}

bool debug_bench(const struct vm_inputs *inputs, enum bench_mode mode, uint64_t *steps_ret,
                 double *seconds_ret, GError **error)
{
    g_autoptr(vm) vm = vm_create(inputs, error);
    if (!vm)
        return false;
    if (mode == BENCH_PLAIN) {
        double start = now();
        vm_run(vm, VM_NO_LIMIT, 0);
        *seconds_ret = now() - start;
    } else if (!time_under_agent(vm, inputs, mode == BENCH_STEPPING, seconds_ret, error)) {
        return false;
    }
    *steps_ret = vm_script_steps(vm);
    return *steps_ret > 0 || error_fail(error, "the script does not run");
}
