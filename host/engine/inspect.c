// The program's memory, registers and storage, as host/value reads and writes them.
#include "common/bytes.h"
#include "host/engine/hashes.h"
#include "host/engine/internal.h"
#include "host/engine/surroundings.h"
#include "host/model/twins.h"

static void forget_after_write(struct session *session)
{
    // An instruction that was failing gets another try.
    session->stop->stop.phase = FUELDBG_READY;
    session->failure = NULL;
    session->refusal = (struct refusal){0};
    snapshot_forget_contents(&session->snapshot);
    snapshot_forget_frames(&session->snapshot);
    hashes_forget_future(session);
}

static bool write_bytes(struct session *session, const struct fueldbg_access *access,
                        const void *bytes, size_t size, GError **error)
{
    if (!link_write(session->link, access, bytes, size, error))
        return false;
    uint32_t length = access->space == FUELDBG_SPACE_MEMORY ? (uint32_t)size : 0;
    edits_note_write(session, 0, (struct link_range){access->address, access->address + length});
    if (access->space == FUELDBG_SPACE_STORAGE)
        edits_note_slot(session, access->id, access->key);
    forget_after_write(session);
    return true;
}

bool session_write_memory(struct session *session, uint64_t address, const void *bytes, size_t size,
                          GError **error)
{
    if (!session_check_stopped(session, error))
        return false;
    if (address > FUEL_MEMORY_SIZE || size > FUEL_MEMORY_SIZE - address)
        return error_fail(error, "address 0x%" PRIx64 " is outside the VM's memory", address);
    struct fueldbg_access access = {.space = FUELDBG_SPACE_MEMORY, .address = (uint32_t)address};
    return write_bytes(session, &access, bytes, size, error);
}

static bool write_live_register(struct session *session, unsigned number, uint64_t value,
                                GError **error)
{
    if (!session_check_stopped(session, error))
        return false;
    if (!link_write_register(session->link, number, value, error))
        return false;
    edits_note_write(session, number, (struct link_range){0});
    session->stop->stop.registers[number] = value;
    if (number == REG_PC)
        session->top_scope = session->finished = MODEL_NONE;
    forget_after_write(session);
    return true;
}

uint64_t session_instruction_count(const struct session *session)
{
    return session_stop(session)->count;
}

struct link_profile *session_read_profile(struct session *session, GError **error)
{
    return link_read_profile(session->link, error);
}

static bool read_memory(void *target, uint64_t address, size_t size, uint8_t *bytes, GError **error)
{
    return session_read_memory(session_of(target), address, bytes, size) == size ||
           error_fail(error, "no memory at 0x%" PRIx64, address);
}

static bool write_memory(void *target, uint64_t address, size_t size, const uint8_t *bytes,
                         GError **error)
{
    return session_write_memory(session_of(target), address, bytes, size, error);
}

static bool write_register(void *target, unsigned number, uint64_t value, GError **error)
{
    const struct registers *registers = &((struct frame_target *)target)->frame.registers;
    if (!(registers->known >> number & 1))
        return error_fail(error, "this frame no longer has $%s", register_name(number));
    if (!registers->saved_at[number])
        return write_live_register(session_of(target), number, value, error);
    uint8_t bytes[8];
    store_be64(bytes, value);
    return write_memory(target, registers->saved_at[number], sizeof bytes, bytes, error);
}

static bool read_slot(void *target, const uint8_t *contract, const uint8_t *key, GBytes **content,
                      GError **error)
{
    return session_read_slot(session_of(target), contract, key, content, error);
}

static bool write_slot(void *target, const uint8_t *contract, const uint8_t *key, GBytes *content,
                       GError **error)
{
    struct fueldbg_access access = {.space = FUELDBG_SPACE_STORAGE, .id = contract, .key = key};
    return write_bytes(session_of(target), &access, g_bytes_get_data(content, NULL),
                       g_bytes_get_size(content), error);
}

bool session_read_balance(struct session *session, const uint8_t *contract, const uint8_t *asset,
                          uint64_t *amount_ret, GError **error)
{
    struct fueldbg_access access = {.space = FUELDBG_SPACE_BALANCE, .id = contract, .key = asset};
    g_autoptr(GBytes) word = NULL;
    if (!link_read_batch(session->link, &access, 1, &word, error))
        return false;
    *amount_ret = word && g_bytes_get_size(word) == 8 ? load_be64(g_bytes_get_data(word, NULL)) : 0;
    return true;
}

static bool read_balance(void *target, const uint8_t *contract, const uint8_t *asset,
                         uint64_t *amount, GError **error)
{
    return session_read_balance(session_of(target), contract, asset, amount, error);
}

static bool recall(void *data, const struct value_frame *values, const struct variable *variable,
                   uint8_t *bytes)
{
    const struct frame_target *target = data;
    return session_recall(target->session, &target->frame, values, variable, bytes);
}

struct value_site session_value_site(struct session *session, const struct model *model,
                                     uint32_t offset, uint32_t scope)
{
    struct value_site site = {
        .address = offset, .scope = scope, .file = MODEL_NONE, .names = session_id_names(session)};
    if (!model)
        return site;
    site.table = model_variables(model, NULL);
    site.hashing = model->hashing;
    const struct model_row *row = model_row_in(model, scope, offset);
    const struct model_position *position = row ? model_position_in(model, row, scope) : NULL;
    if (position) {
        site.file = position->file;
        site.line = position->line;
    }
    return site;
}

struct value_frame session_value_frame(struct session *session, const struct frame *frame,
                                       struct arena *arena)
{
    struct frame_target *target = ARENA_NEW(arena, struct frame_target, 1);
    *target = (struct frame_target){session, *frame};
    const uint8_t *contract =
        frame->in_contract ? frame->contract.bytes : session->catalog.tested_contract;
    struct value_frame values = {
        .site = session_value_site(session, frame->code ? frame->code->model : NULL, frame->offset,
                                   frame->scope),
        .known_registers = frame->registers.known,
        .in_contract = contract,
        .target = {target, read_memory, write_memory, write_register, read_slot, write_slot,
                   read_balance, recall, &session_surroundings},
    };
    values.site.file = frame->position.file;
    values.site.line = frame->position.line;
    memcpy(values.registers, frame->registers.values, sizeof values.registers);
    if (contract)
        memcpy(values.contract, contract, sizeof values.contract);
    return values;
}

struct value_context *session_values(struct session *session, size_t index, GError **error)
{
    struct snapshot *snapshot = &session->snapshot;
    const struct frame *frame = session_frame(session, index, error);
    if (!frame)
        return NULL;
    struct value_context *context = g_hash_table_lookup(snapshot->values, GSIZE_TO_POINTER(index));
    if (context)
        return context;
    g_autoptr(GError) damage = NULL;
    if (frame->code && frame->code->model && !model_variables(frame->code->model, &damage) &&
        damage)
        return error_null(error, "%s", damage->message);
    struct value_frame values = session_stacked_values(session, index, snapshot->arena);
    context = arena_adopt(snapshot->arena, value_context_create(&values),
                          (GDestroyNotify)value_context_destroy);
    g_hash_table_insert(snapshot->values, GSIZE_TO_POINTER(index), context);
    return context;
}
