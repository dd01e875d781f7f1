// The code that a session has met, and the objects that belong to it.
#include "common/bytes.h"
#include "host/engine/index.h"
#include "host/engine/trigger.h"
#include "host/value/id_names.h"

void catalog_init(struct session *session, const struct session_options *options)
{
    struct catalog *catalog = &session->catalog;
    catalog->codes = g_ptr_array_new();
    catalog->models = g_ptr_array_new();
    catalog->abis = g_array_new(false, false, sizeof(struct given_abi));
    catalog->source = options->source;
    catalog->names = id_names_create();
    id_names_add_all(catalog->names, options->names);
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
    id_names_destroy(catalog->names);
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
        const GArray *named = index_files_named(model, file->short_path);
        for (guint i = 0; i < named->len; i++) {
            const struct model_file *other = &model->files[g_array_index(named, uint32_t, i)];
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

enum landmark landmark_of(uint8_t opcode)
{
    static const uint8_t kinds[UINT8_MAX + 1] = {
        [OP_SWW] = LANDMARK_WRITE,  [OP_SWWQ] = LANDMARK_WRITE, [OP_SCWQ] = LANDMARK_WRITE,
        [OP_SCLR] = LANDMARK_WRITE, [OP_SWRD] = LANDMARK_WRITE, [OP_SWRI] = LANDMARK_WRITE,
        [OP_SUPD] = LANDMARK_WRITE, [OP_SUPI] = LANDMARK_WRITE, [OP_S256] = LANDMARK_HASH,
        [OP_LOG] = LANDMARK_LOG,    [OP_LOGD] = LANDMARK_LOG,   [OP_LDC] = LANDMARK_LOAD,
    };
    return kinds[opcode];
}

const GArray *find_landmarks(struct arena *arena, const uint8_t *bytes, size_t size)
{
    GArray *offsets = arena_array(arena, sizeof(uint32_t));
    for (uint32_t offset = 0; offset + INSTRUCTION_SIZE <= size; offset += INSTRUCTION_SIZE) {
        if (landmark_of(bytes[offset]) != LANDMARK_NONE)
            g_array_append_vals(offsets, &(uint32_t){offset}, 1);
    }
    return offsets;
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
