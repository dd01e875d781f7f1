#include "firmware-sim/debug/bench.h"

#include "common/wire_buffer.h"
#include "firmware-sim/debug/spaces.h"
#include "firmware-sim/debug/target.h"
#include "proto/wire.h"

enum { BREAKPOINT_COUNT = 1000, FAR_OFFSET = FUEL_MEMORY_SIZE / 2 };

static const char token[] = "bench";

struct place {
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
        struct place place = {b256_load(spaces_code_id(spaces, code)), 4 * i};
        if (!reached[i])
            g_array_append_val(places, place);
    }
}

// The words that a run does not execute, in all the code that it uses. Never empty.
static GArray *find_idle_places(const struct vm_inputs *inputs, GError **error)
{
    struct vm *vm = vm_create(inputs, error);
    if (!vm)
        return NULL;
    vm_set_profiling(vm, true);
    while (!vm_has_ended(vm))
        vm_run(vm, VM_NO_LIMIT, 0);
    g_autoptr(GArray) contexts = NULL;
    g_autoptr(GArray) rows = NULL;
    vm_profile(vm, &contexts, &rows);

    GArray *places = g_array_new(false, false, sizeof(struct place));
    struct spaces spaces;
    spaces_init(&spaces, vm);
    for (size_t number = 0; number < vm_code_count(vm); number++)
        add_unreached(&spaces, vm_code(vm, number), rows, places);
    if (places->len == 0)
        g_array_append_vals(places, &(struct place){.offset = FAR_OFFSET}, 1);
    spaces_deinit(&spaces);
    vm_destroy(vm);
    return places;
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
        const struct place *place =
            &g_array_index(places, struct place, (size_t)i * places->len / BREAKPOINT_COUNT);
        uint32_t range[] = {GUINT32_TO_LE(place->offset), GUINT32_TO_LE(place->offset + 4)};
        ok = set_trap(host, (fueldbg_Trap){.id = i + 1,
                                           .code = {place->code.bytes, FUELDBG_ID_SIZE},
                                           .ranges = {(const uint8_t *)range, sizeof range}});
    }
    return ok;
}

static bool attach_and_resume(struct host *host, const GArray *places)
{
    static const uint8_t never[] = {FUELDBG_OP_CONST, 0};
    fueldbg_Login login = {{(const uint8_t *)token, sizeof token - 1}};
    fueldbg_Resume resume = {.mute = UINT32_MAX};
    fueldbg_agent_connect(target_agent(host->target), &host->peer, host);
    return ask(host, (fueldbg_Request){fueldbg_Request_login_tag, {.login = login}}) &&
           target_advance(host->target) == TARGET_WAITING &&
           (places ? set_breakpoints(host, places)
                   : set_trap(host, (fueldbg_Trap){.id = 1, .condition = {never, sizeof never}})) &&
           ask(host, (fueldbg_Request){fueldbg_Request_resume_tag, {.resume = resume}});
}

static bool time_run(struct vm *vm, const GArray *places, double *seconds_ret, GError **error)
{
    g_autoptr(target) target = target_create(vm, token, true, on_send, error);
    g_autoptr(GByteArray) heard = g_byte_array_new();
    struct host host = {.target = target, .heard = heard};
    if (!target)
        return false;
    if (!attach_and_resume(&host, places))
        return error_fail(error, "the agent refused a request");
    g_autoptr(GTimer) timer = g_timer_new();
    while (target_advance(target) == TARGET_RUNNING)
        continue;
    *seconds_ret = g_timer_elapsed(timer, NULL);
    return vm_has_ended(vm) || error_fail(error, "a timed run stopped at a breakpoint");
}

bool debug_bench(const struct vm_inputs *inputs, bool stepping, double *seconds_ret, GError **error)
{
    g_autoptr(GArray) places = stepping ? NULL : find_idle_places(inputs, error);
    struct vm *vm = stepping || places ? vm_create(inputs, error) : NULL;
    if (!vm)
        return false;
    bool ok = time_run(vm, places, seconds_ret, error);
    vm_destroy(vm);
    return ok;
}
