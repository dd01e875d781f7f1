// Whatever a stranger or a host sends to fuel-sim's agent, it answers in well-formed messages and
// the program ends. Unless the host has written something, it ends as it does with no debugger.
#include "common/bytes.h"
#include "firmware-sim/debug/target.h"
#include "firmware-sim/vm/vm_debug.h"
#include "host/link/inbox.h"
#include "tests/fuzz/fuzz.h"

enum { GAS_LIMIT = 2000, PIECE = 7, REQUEST_LIMIT = 200 };

struct peer {
    struct fueldbg_peer state;
    struct inbox inbox;
};

static void on_send(void *connection, const uint8_t *data, size_t size)
{
    struct peer *peer = connection;
    g_assert(inbox_feed(&peer->inbox, data, size, NULL));
}

static void talk(struct target *target, bool logs_in, const uint8_t *data, size_t size)
{
    struct fueldbg_agent *agent = target_agent(target);
    struct peer peer;
    inbox_init(&peer.inbox);
    fueldbg_agent_connect(agent, &peer.state, &peer);
    static const uint8_t login[] = "\x0e\x0a\x0c\x0a\x0a"
                                   "not for us";
    g_assert(!logs_in || fueldbg_agent_receive(agent, &peer.state, login, sizeof login - 1));
    for (size_t at = 0; at < size && target_advance(target) != TARGET_DONE; at += PIECE) {
        if (!fueldbg_agent_receive(agent, &peer.state, data + at, MIN(PIECE, size - at)))
            break;
    }
    fueldbg_agent_disconnect(agent, &peer.state);
    inbox_deinit(&peer.inbox);
}

static bool has_write(const uint8_t *data, size_t size)
{
    struct fueldbg_bytes rest = {data, size}, body;
    fueldbg_Request request;
    while (inbox_split(&rest, size, &body) && body.data) {
        if (fueldbg_wire_decode(body.data, body.size, fueldbg_Request_fields, &request) &&
            request.which_body == fueldbg_Request_write_tag)
            return true;
    }
    return false;
}

static void check(const struct vm_inputs *inputs, const uint8_t *data, size_t size)
{
    struct vm *plain = vm_create(inputs, NULL), *debugged = vm_create(inputs, NULL);
    while (!vm_has_ended(plain))
        vm_run(plain, VM_NO_LIMIT, 0);
    struct target_options options = {"not for us", on_send, REQUEST_LIMIT, true};
    struct target *target = target_create(debugged, &options, NULL);
    talk(target, false, data, size);
    talk(target, true, data, size);
    while (target_advance(target) != TARGET_DONE)
        continue;
    g_assert(has_write(data, size) ||
             (vm_steps(plain) == vm_steps(debugged) &&
              memcmp(vm_registers(plain), vm_registers(debugged), 8 * REG_COUNT) == 0));
    target_destroy(target);
    vm_destroy(debugged);
    vm_destroy(plain);
}

// Counts down in a word on the heap and logs it, and then reverts.
static GBytes *assemble(void)
{
    enum { LEFT = REG_FIRST_WRITABLE };
    static const struct instruction program[] = {
        {OP_MOVI, LEFT, .imm = 8},  {OP_ALOC, .a = LEFT}, {OP_SUBI, LEFT, LEFT, .imm = 1},
        {OP_SW, REG_HP, .b = LEFT}, {OP_LOG, .a = LEFT},  {OP_JNZI, LEFT, .imm = 2},
        {OP_RVRT, .a = REG_ONE},
    };
    uint8_t bytes[4 * G_N_ELEMENTS(program)];
    for (size_t i = 0; i < G_N_ELEMENTS(program); i++)
        store_be32(bytes + 4 * i, instruction_encode(program[i]));
    return g_bytes_new(bytes, sizeof bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) script = assemble();
    g_autoptr(chain_state) state = chain_state_create();
    struct chain_config chain;
    struct block_context block;
    chain_config_init(&chain);
    block_context_init(&block, 1);
    struct tx *tx = tx_create_for_test(script, NULL, NULL, 0, &chain);
    tx->script_gas_limit = GAS_LIMIT;
    check(&(struct vm_inputs){.tx = tx, .chain = &chain, .state = state, .block = &block}, data,
          size);
    tx_destroy(tx);
    block_context_clear(&block);
    return 0;
}
