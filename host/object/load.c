#include <elf.h>
#include <string.h>

#include "common/file.h"
#include "host/object/index.h"
#include "host/object/object.h"
#include "host/object/read_model.h"
#include "host/object/variables_dwarf.h"

bool object_is_elf(const void *data, size_t size)
{
    return size >= SELFMAG && memcmp(data, ELFMAG, SELFMAG) == 0;
}

// Leaves the request as it is for forc's own object, which has no bytecode.
static bool find_bytecode(struct index_bytes file, struct dwarf_model_request *request,
                          GError **error)
{
    struct index_bytes code, data;
    enum fueldbg_lookup_status status = fueldbg_elf_section(file, OBJECT_CODE_SECTION, &code);
    if (status == FUELDBG_LOOKUP_NOT_FOUND)
        return true;
    if (status != FUELDBG_LOOKUP_OK)
        return error_fail(error, "%s", fueldbg_lookup_message(status));
    if (((const Elf64_Ehdr *)file.data)->e_machine != EM_NONE)
        return error_fail(error, "not a debug object: its code is not the Fuel VM's");
    if (fueldbg_elf_section(file, OBJECT_DATA_SECTION, &data) != FUELDBG_LOOKUP_OK ||
        (data.size && data.data != code.data + code.size))
        return error_fail(error, "its bytecode has lost its data section");
    request->bytecode = code.data;
    request->bytecode_size = (uint32_t)(code.size + data.size);
    request->instruction_count = (uint32_t)(code.size / MODEL_INSTRUCTION_SIZE);
    return true;
}

static bool fill_model(struct model *model, bool needs_bytecode, GError **error)
{
    struct index_bytes file = index_bytes_of(model->object);
    if (file.size > OBJECT_SIZE_LIMIT)
        return error_fail(error, "larger than the limit of %d MiB", OBJECT_SIZE_LIMIT >> 20);
    struct dwarf_model_request request = {.read_sources = true};
    if (!find_bytecode(file, &request, error))
        return false;
    struct index_view index;
    enum fueldbg_lookup_status status = fueldbg_index_find(file, &index);
    if (status == FUELDBG_LOOKUP_NO_INDEX && !request.bytecode && needs_bytecode)
        return error_fail(error, "it has no bytecode; if it is forc's debug_symbols.obj, give it "
                                 "to `fueldbg convert` as --map");
    if (status == FUELDBG_LOOKUP_NO_INDEX)
        return dwarf_read_model(model->object, &request, model, error);
    if (status != FUELDBG_LOOKUP_OK)
        return error_fail(error, "%s", fueldbg_lookup_message(status));
    if (!request.bytecode)
        return error_fail(error, "it has lost its bytecode");
    model->bytecode = request.bytecode;
    model->bytecode_size = request.bytecode_size;
    return index_decode(&index, model, error);
}

static struct model *decode(GBytes *object, const char *name, bool needs_bytecode, GError **error)
{
    g_autoptr(model) model = model_create();
    struct index_bytes file = index_bytes_of(object);
    bool aligned = (uintptr_t)file.data % INDEX_ALIGNMENT == 0;
    model->object = aligned ? g_bytes_ref(object) : g_bytes_new(file.data, file.size);
    arena_adopt(model->arena, model->object, (GDestroyNotify)g_bytes_unref);
    model->path = arena_strdup(model->arena, name);
    model->load_variables = dwarf_read_variables;
    if (fill_model(model, needs_bytecode, error))
        return g_steal_pointer(&model);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

// The file is read and not mapped, so that nothing done to it later can harm a long session.
static struct model *load(const char *path, bool needs_bytecode, GError **error)
{
    size_t size = 0;
    char *data = file_read(path, OBJECT_SIZE_LIMIT, &size, error);
    if (!data)
        return NULL;
    g_autoptr(GBytes) object = g_bytes_new_take(data, size);
    return decode(object, path, needs_bytecode, error);
}

struct model *object_load(const char *path, GError **error)
{
    return load(path, true, error);
}

struct model *object_decode(GBytes *object, const char *name, GError **error)
{
    return decode(object, name, true, error);
}

struct model *object_load_lines(const char *path, GError **error)
{
    return load(path, false, error);
}

struct model *object_decode_lines(GBytes *object, const char *name, GError **error)
{
    return decode(object, name, false, error);
}
