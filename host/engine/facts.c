// A frame's surroundings: its contract, its caller, its coins and its gas.
#include "common/tx/b256_text.h"
#include "common/vm_memory.h"
#include "host/engine/internal.h"
#include "host/engine/sender.h"

static void fact_clear(void *data)
{
    struct fact *fact = data;
    g_free(fact->name);
    g_free(fact->value);
}

GArray *facts_create(void)
{
    GArray *facts = g_array_new(false, false, sizeof(struct fact));
    g_array_set_clear_func(facts, fact_clear);
    return facts;
}

void facts_add(GArray *facts, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct fact fact = {g_strdup(name), g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(facts, fact);
}

static void add_id(GArray *facts, const char *name, const struct b256 *id)
{
    facts_add(facts, name, "%s", B256_TEXT(id));
}

static bool add_id_at(struct session *session, GArray *facts, const char *name, uint64_t address,
                      struct b256 *id_ret)
{
    if (session_read_memory(session, address, id_ret->bytes, sizeof *id_ret) != sizeof *id_ret)
        return false;
    add_id(facts, name, id_ret);
    return true;
}

static void add_balance(struct session *session, GArray *facts, const char *name,
                        const struct frame *frame, const struct b256 *asset)
{
    uint64_t amount;
    if (session_read_balance(session, frame->contract.bytes, asset->bytes, &amount, NULL))
        facts_add(facts, name, "%" PRIu64, amount);
}

static void add_sender(struct session *session, GArray *facts, const struct frame *frame)
{
    g_autoptr(GError) error = NULL;
    struct sender sender;
    if (session_sender(session, frame, &sender, &error)) {
        facts_add(facts, "sender", "%s(%s)", sender.is_contract ? "ContractId" : "Address",
                  B256_TEXT(&sender.id));
    } else if (frame->in_contract) {
        facts_add(facts, "sender", "<none: %s>", error->message);
    }
}

static void add_contract(struct session *session, GArray *facts, const struct frame *frame,
                         const struct b256 *base_asset)
{
    uint64_t fp = frame->registers.values[REG_FP], caller_fp;
    struct b256 id;
    add_id(facts, "contract", &frame->contract);
    if (session_read_word(session, fp + CALL_FRAME_REGISTERS + 8 * REG_FP, &caller_fp) && caller_fp)
        add_id_at(session, facts, "caller", caller_fp + CALL_FRAME_CONTRACT, &id);
    else
        facts_add(facts, "caller", "the script");
    facts_add(facts, "coins forwarded", "%" PRIu64, frame->registers.values[REG_BAL]);
    if (add_id_at(session, facts, "asset forwarded", fp + CALL_FRAME_ASSET, &id) &&
        !b256_equal(&id, base_asset))
        add_balance(session, facts, "balance of that asset", frame, &id);
    add_balance(session, facts, "balance of the base asset", frame, base_asset);
}

GArray *session_context_facts(struct session *session, size_t index, GError **error)
{
    const struct frame *frame = session_frame(session, index, error);
    if (!frame)
        return NULL;
    const struct link_stop *stop = session_stop(session);
    GArray *facts = facts_create();
    struct b256 id, base_asset = {0};
    facts_add(facts, "instructions run", "%" PRIu64, stop->count);
    facts_add(facts, "gas left", "%" PRIu64, stop->registers[REG_GGAS]);
    if (frame->in_contract)
        facts_add(facts, "gas left in this call", "%" PRIu64, frame->registers.values[REG_CGAS]);
    add_id_at(session, facts, "transaction", TRANSACTION_ID_ADDRESS, &id);
    add_id_at(session, facts, "base asset", BASE_ASSET_ADDRESS, &base_asset);
    add_sender(session, facts, frame);
    if (frame->in_contract)
        add_contract(session, facts, frame, &base_asset);
    return facts;
}
