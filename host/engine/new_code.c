// Code that runs for the first time: finds its object, and arms what belongs in it.
#include "common/bytes.h"
#include "common/vm_memory.h"
#include "host/engine/code_name.h"
#include "host/engine/trigger.h"
#include "host/model/code.h"

static void identify(struct session *session, struct code *code, GBytes *bytes, char **note_ret)
{
    struct catalog *catalog = &session->catalog;
    g_autoptr(GError) error = NULL;
    code->model = identify_model(catalog->models, catalog->source, bytes, code->kind, note_ret);
    code->abi = identify_abi((const struct given_abi *)catalog->abis->data, catalog->abis->len,
                             &code->id, code->model, &error);
    if (error)
        session_note(session, "%s", error->message);
}

static const char *name_code(struct arena *arena, const struct code *code)
{
    bool is_named = code->model && code->model->name && code->model->name[0];
    return is_named ? code->model->name : code_name_without_model(arena, code->kind, &code->id);
}

// As opposed to the empty script beside a predicate, the first of several blobs, or the
// configurables that a loader adds.
static bool is_whole_program(const struct code *code)
{
    uint64_t hashed_size = code_hashed_size(code->bytes, code->size);
    if (hashed_size == 0 && code->kind >= FUELDBG_CODE_LOADED_BLOB)
        return false;
    return code->size > CODE_PRELUDE_SIZE && hashed_size <= code->size;
}

// The contract that is running, if it has loaded this code.
static const struct b256 *find_loader(struct session *session, const struct code *code)
{
    uint64_t fp = session_stop(session)->registers[REG_FP];
    struct b256 id;
    return code->kind > FUELDBG_CODE_CONTRACT && fp &&
                   session_read_memory(session, fp + CALL_FRAME_CONTRACT, &id, sizeof id) ==
                       sizeof id
               ? arena_copy(session->arena, &id, sizeof id)
               : NULL;
}

static bool learn_code(struct session *session, const struct fueldbg_mapping *mapping,
                       GError **error)
{
    struct fueldbg_access access = {.space = FUELDBG_SPACE_CODE, .id = mapping->id};
    GBytes *bytes = link_read(session->link, &access, error);
    if (!bytes)
        return false;
    arena_adopt(session->arena, bytes, (GDestroyNotify)g_bytes_unref);
    struct code *code = ARENA_NEW(session->arena, struct code, 1);
    *code = (struct code){.id = b256_load(mapping->id),
                          .kind = mapping->kind,
                          .bytes = g_bytes_get_data(bytes, NULL),
                          .size = g_bytes_get_size(bytes)};
    code->landmarks = find_landmarks(session->arena, code->bytes, code->size);
    size_t known_models = session->catalog.models->len;
    g_autofree char *note = NULL;
    identify(session, code, bytes, &note);
    code->name = name_code(session->arena, code);
    code->loader = find_loader(session, code);
    g_ptr_array_add(session->catalog.codes, code);
    if (!code->model && is_whole_program(code))
        session_note(session, "no debug object matches the code of %s, so it has no source",
                     code->name);
    if (note)
        session_note(session, "%s", note);
    logs_meet_code(session, code);
    breakpoints_meet_code(session, code, session->catalog.models->len > known_models);
    return true;
}

void catalog_trap_new_code(struct session *session)
{
    if (!session_supports(session, FUELDBG_ON_ENTER))
        return;
    GPtrArray *codes = session->catalog.codes;
    g_autofree struct b256 *ids = g_new(struct b256, codes->len);
    for (size_t i = 0; i < codes->len; i++)
        ids[i] = ((const struct code *)codes->pdata[i])->id;
    link_clear_traps(session->link, TRAP_NEW_CODE);
    link_set_trap(session->link, &(struct link_trap){.id = TRAP_NEW_CODE,
                                                     .trigger = FUELDBG_ON_ENTER,
                                                     .keys = (const uint8_t *)ids,
                                                     .key_count = codes->len});
}

bool catalog_learn(struct session *session, bool *learned_ret, GError **error)
{
    GArray *mappings = session_stop(session)->mappings;
    for (size_t i = session_stop(session)->old_mappings; i < mappings->len; i++) {
        const struct fueldbg_mapping *mapping = &g_array_index(mappings, struct fueldbg_mapping, i);
        if (session_find_code(session, mapping->id))
            continue;
        if (!learn_code(session, mapping, error))
            return false;
        *learned_ret = true;
    }
    if (*learned_ret)
        catalog_trap_new_code(session);
    return true;
}
