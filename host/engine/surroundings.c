#include "host/engine/surroundings.h"

#include "common/bytes.h"
#include "common/vm_memory.h"
#include "host/engine/hashes.h"
#include "host/engine/internal.h"
#include "host/engine/sender.h"

const struct id_names *session_id_names(struct session *session)
{
    struct catalog *catalog = &session->catalog;
    struct b256 base;
    if (!id_names_find(catalog->names, BASE_ASSET_NAME) &&
        session_read_memory(session, BASE_ASSET_ADDRESS, &base, sizeof base) == sizeof base)
        id_names_add(catalog->names, ID_ASSET, &base, BASE_ASSET_NAME);
    for (; catalog->named_codes < catalog->codes->len; catalog->named_codes++) {
        const struct code *code = catalog->codes->pdata[catalog->named_codes];
        bool is_contract =
            code->kind == FUELDBG_CODE_CONTRACT || code->kind == FUELDBG_CODE_LOADED_CONTRACT;
        if (code->kind != FUELDBG_CODE_SCRIPT && code->model && code->model->name &&
            code->model->name[0])
            id_names_add(catalog->names, is_contract ? ID_CONTRACT : ID_ANY, &code->id,
                         code->model->name);
    }
    return catalog->names;
}

static bool read_block(void *target, uint64_t *height, uint64_t *time, GError **error)
{
    struct fueldbg_access access = {.space = FUELDBG_SPACE_BLOCK};
    g_autoptr(GBytes) words = link_read(session_of(target)->link, &access, error);
    if (!words)
        return false;
    struct cursor cursor = {0};
    cursor.data = g_bytes_get_data(words, &cursor.size);
    *height = cursor_be(&cursor, WORD_SIZE);
    *time = cursor_be(&cursor, WORD_SIZE);
    return !cursor.overrun || error_fail(error, "the interpreter does not know its block");
}

static bool read_sender(void *data, enum sender_kind *kind, uint8_t *id, GError **error)
{
    struct frame_target *target = data;
    struct sender sender = {0};
    g_autoptr(GError) failure = NULL;
    if (!session_sender(target->session, &target->frame, &sender, &failure) && !sender.is_ambiguous)
        return error_fail(error, "%s", failure->message);
    *kind = sender.is_ambiguous  ? SENDER_AMBIGUOUS
            : sender.is_contract ? SENDER_CONTRACT
                                 : SENDER_ADDRESS;
    memcpy(id, &sender.id, sizeof sender.id);
    return true;
}

static void add_home(GArray *homes, const struct model *model, const struct b256 *contract)
{
    struct storage_home home = {.table = model ? model_variables(model, NULL) : NULL};
    if (!home.table)
        return;
    home.hashing = model->hashing;
    memcpy(home.contract, contract, sizeof home.contract);
    g_array_append_val(homes, home);
}

// The object of a contract that has not run yet.
static const struct model *identify_idle(struct session *session, const struct b256 *id)
{
    struct fueldbg_access access = {.space = FUELDBG_SPACE_CODE, .id = id->bytes};
    g_autoptr(GBytes) bytes = link_read(session->link, &access, NULL);
    return bytes ? identify_among(session->catalog.models, bytes) : NULL;
}

// A proxy's target keeps its fields in the proxy's storage, under whichever name it is asked for.
static void find_homes(void *target, const struct named_id *contract, GArray *homes)
{
    struct session *session = session_of(target);
    const struct code *own = session_find_code(session, contract->id.bytes);
    const struct stack *stack = session_stack(session, NULL);
    for (size_t i = 0; stack && i < stack->count; i++) {
        const struct frame *frame = &stack->frames[i];
        if (frame->in_contract && frame->code && !frame->is_inlined &&
            (frame->code == own || b256_equal(&frame->contract, &contract->id)))
            add_home(homes, frame->code->model, &frame->contract);
    }
    add_home(homes, own ? own->model : identify_idle(session, &contract->id),
             own && own->loader ? own->loader : &contract->id);
    for (guint i = 0; i < session->catalog.codes->len; i++) {
        const struct code *code = session->catalog.codes->pdata[i];
        if (code->loader && b256_equal(code->loader, &contract->id))
            add_home(homes, code->model, code->loader);
    }
}

static bool list_hashed(void *target, const uint8_t *contract, const uint8_t *map_id,
                        GPtrArray *keys)
{
    return session_hashed_keys(session_of(target), contract, map_id, keys);
}

const struct value_surroundings session_surroundings = {read_block, read_sender, find_homes,
                                                        list_hashed};
