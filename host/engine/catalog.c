// The code that a session has met, and the objects that belong to it.
#include "common/bytes.h"
#include "common/text.h"
#include "host/engine/trigger.h"
#include "host/model/code.h"

void catalog_init(struct session *session, const struct session_options *options)
{
    struct catalog *catalog = &session->catalog;
    catalog->codes = g_ptr_array_new();
    catalog->models = g_ptr_array_new();
    catalog->abis = g_array_new(false, false, sizeof(struct given_abi));
    catalog->store = g_strdup(options->store);
    if (options->tested_contract)
        catalog->tested_contract =
            arena_copy(session->arena, options->tested_contract, sizeof(struct b256));
    for (size_t i = 0; i < options->model_count; i++)
        g_ptr_array_add(catalog->models, (void *)options->models[i]);
    g_array_append_vals(catalog->abis, options->abis, options->abi_count);
}

void catalog_clear(struct catalog *catalog)
{
    g_ptr_array_unref(catalog->codes);
    g_ptr_array_unref(catalog->models);
    g_array_unref(catalog->abis);
    g_free(catalog->store);
}

const struct model *const *session_models(const struct session *session, size_t *count_ret)
{
    *count_ret = session->catalog.models->len;
    return (const struct model *const *)session->catalog.models->pdata;
}

static bool has_namesake(const struct catalog *catalog, const struct model_file *file)
{
    for (size_t m = 0; m < catalog->models->len; m++) {
        const struct model *model = catalog->models->pdata[m];
        for (uint32_t i = 0; i < model->file_count; i++) {
            const struct model_file *other = &model->files[i];
            if (other->origin == ORIGIN_USER && strcmp(other->short_path, file->short_path) == 0 &&
                strcmp(other->path, file->path) != 0)
                return true;
        }
    }
    return false;
}

const char *session_file_label(const struct session *session, const struct model_file *file)
{
    if (!g_str_has_suffix(file->path, file->short_path) || !has_namesake(&session->catalog, file))
        return file->short_path;
    const char *label = file->path + strlen(file->path) - strlen(file->short_path);
    label -= label > file->path;
    while (label > file->path && label[-1] != '/')
        label--;
    return label;
}

const struct code *session_find_code(const struct session *session, const uint8_t *id)
{
    for (size_t i = 0; i < session->catalog.codes->len; i++) {
        const struct code *code = session->catalog.codes->pdata[i];
        if (memcmp(code->id.bytes, id, sizeof code->id) == 0)
            return code;
    }
    return NULL;
}

const struct code *session_code_at(struct session *session, uint64_t address, uint64_t *base_ret)
{
    const struct fueldbg_mapping *mapping = link_stop_mapping_at(session_stop(session), address);
    if (!mapping)
        return NULL;
    *base_ret = (uint64_t)mapping->address - mapping->offset;
    return session_find_code(session, mapping->id);
}

bool code_instruction(const struct code *code, uint32_t offset, struct instruction *ret)
{
    return code && (uint64_t)offset + INSTRUCTION_SIZE <= code->size &&
           instruction_decode(load_be32(code->bytes + offset), ret);
}

const struct model_row *code_row(const struct code *code, uint32_t offset)
{
    return code && code->model ? model_row_at(code->model, offset) : NULL;
}

static void identify(struct session *session, struct code *code, GBytes *bytes)
{
    struct catalog *catalog = &session->catalog;
    g_autoptr(GError) error = NULL;
    code->model = identify_model(catalog->models, catalog->store, bytes, session->arena, &error);
    code->abi = identify_abi((const struct given_abi *)catalog->abis->data, catalog->abis->len,
                             &code->id, code->model, session->arena, error ? NULL : &error);
    if (error)
        session_note(session, "%s", error->message);
}

static const char *name_code(struct arena *arena, const struct code *code)
{
    static const char *const kinds[] = {
        [FUELDBG_CODE_PREDICATE] = "predicate",       [FUELDBG_CODE_CONTRACT] = "contract",
        [FUELDBG_CODE_LOADED_CONTRACT] = "contract",  [FUELDBG_CODE_LOADED_BLOB] = "blob",
        [FUELDBG_CODE_LOADED_MEMORY] = "loaded code",
    };
    if (code->model && code->model->name && code->model->name[0])
        return code->model->name;
    if (code->kind == FUELDBG_CODE_SCRIPT || code->kind >= G_N_ELEMENTS(kinds))
        return "script";
    return arena_printf(arena, "%s 0x%08x", kinds[code->kind], load_be32(code->id.bytes));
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
    size_t known_models = session->catalog.models->len;
    identify(session, code, bytes);
    code->name = name_code(session->arena, code);
    g_ptr_array_add(session->catalog.codes, code);
    if (!code->model && is_whole_program(code))
        session_note(session, "no debug object matches the code of %s, so it has no source",
                     code->name);
    logs_meet_code(session, code);
    breakpoints_meet_code(session, code, session->catalog.models->len > known_models);
    return true;
}

// Has the agent stop in any code but that which is known, before its first instruction.
static void trap_new_code(struct session *session)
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
    for (size_t i = 0; i < mappings->len; i++) {
        const struct fueldbg_mapping *mapping = &g_array_index(mappings, struct fueldbg_mapping, i);
        if (session_find_code(session, mapping->id))
            continue;
        if (!learn_code(session, mapping, error))
            return false;
        *learned_ret = true;
    }
    if (*learned_ret)
        trap_new_code(session);
    return true;
}
