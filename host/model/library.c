#include "host/model/library.h"

#include <string.h>

#include "common/tx/b256.h"
#include "host/model/conventions.h"
#include "host/model/model.h"

#define ANY UINT32_MAX

static const struct library_type {
    enum library_role role;
    struct type_signs signs;
} library_types[] = {
    {ROLE_VEC, {"Vec", "buf", 1, VEC_SIZE}},
    {ROLE_BYTES, {"Bytes", "buf", 0, VEC_SIZE}},
    {ROLE_STRING, {"String", "bytes", 0, VEC_SIZE}},
    {ROLE_ID, {"Address", "bits", 0, 32}},
    {ROLE_ID, {"ContractId", "bits", 0, 32}},
    {ROLE_ID, {"AssetId", "bits", 0, 32}},
    {ROLE_ID, {"EvmAddress", "bits", 0, 32}},
    {ROLE_B512, {"B512", "bits", 0, 64}},
    {ROLE_U128, {"U128", "upper", 0, 16}},
    {ROLE_OPTION, {"Option", "None", ANY, ANY}},
    {ROLE_RESULT, {"Result", "Ok", ANY, ANY}},
    {ROLE_IDENTITY, {"Identity", "Address", 0, 40}},
    {ROLE_STORAGE_KEY, {"StorageKey", "slot", 1, STORAGE_KEY_SIZE}},
    {ROLE_STORAGE_MAP, {"StorageMap", "", 2, 0}},
    {ROLE_STORAGE_VEC, {"StorageVec", "", 1, 0}},
    {ROLE_STORAGE_BYTES, {"StorageBytes", "", 0, 0}},
    {ROLE_STORAGE_STRING, {"StorageString", "", 0, 0}},
};

enum library_role library_role_of(const struct type_signs *type)
{
    size_t length = strcspn(type->name, "<");
    for (size_t i = 0; i < G_N_ELEMENTS(library_types); i++) {
        const struct type_signs *known = &library_types[i].signs;
        if (strncmp(known->name, type->name, length) == 0 && known->name[length] == '\0' &&
            g_str_equal(known->first_member, type->first_member) &&
            (known->argument_count == ANY || known->argument_count == type->argument_count) &&
            (known->size == ANY || known->size == type->size))
            return library_types[i].role;
    }
    return ROLE_NONE;
}

char *library_field_path(const char *name)
{
    const char *last = g_strrstr(name, "::");
    return last ? g_strdup_printf("storage::%.*s.%s", (int)(last - name), name, last + 2)
                : g_strdup_printf("storage.%s", name);
}

void library_field_id(struct key_hashing hashing, const char *path, uint8_t id[32])
{
    uint8_t domain = STORAGE_FIELD_DOMAIN;
    struct b256 hash = b256_sha256_pair(&domain, hashing.no_domains ? 0 : 1, path, strlen(path));
    memcpy(id, hash.bytes, sizeof hash.bytes);
}

// Whether `attribute` stands on the function at `offset`, or on the `impl` around it.
static bool is_under(const char *text, uint32_t offset, const char *attribute)
{
    const char *previous_item_end = g_strrstr_len(text, offset, "\n}");
    const char *start = previous_item_end ? previous_item_end : text;
    return g_strstr_len(start, text + offset - start, attribute);
}

// From forc 0.69.1 the library has each Hash of a text or a list twice, and one is compiled.
enum key_style library_key_style(const struct model *model)
{
    for (uint32_t i = 0; i < model->function_count; i++) {
        const struct model_function *function = &model->functions[i];
        const struct model_position *at = &function->declaration;
        const struct model_file *file = at->file == MODEL_NONE ? NULL : &model->files[at->file];
        if (!file || !file->text || file->origin != ORIGIN_STANDARD_LIBRARY)
            continue;
        if (g_str_equal(function->name, "sha256") && !strstr(file->text, "trait Hash"))
            return KEYS_ENCODED;
        if (!g_str_has_suffix(function->name, "::hash"))
            continue;
        if (is_under(file->text, at->start, "experimental_new_hashing = true"))
            return KEYS_COUNTED;
        if (is_under(file->text, at->start, "experimental_new_hashing = false"))
            return KEYS_PLAIN;
    }
    return model->conventions->usual_hashing.style;
}

bool library_shows_field(const struct model *model, struct key_hashing hashing, const char *path)
{
    uint8_t id[32];
    library_field_id(hashing, path, id);
    return memmem(model->bytecode, model->bytecode_size, id, sizeof id);
}

bool library_logs_operands(const struct model *model, uint32_t scope)
{
    if (scope == MODEL_NONE || !model_scope_is_library(model, scope))
        return false;
    const char *name = model_function_of(model, scope)->name;
    return g_str_equal(name, "assert_eq") || g_str_equal(name, "assert_ne");
}
