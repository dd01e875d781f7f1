#include <string.h>

#include "common/file.h"
#include "common/file_guard.h"
#include "common/os/elf.h"
#include "host/object/bytecode.h"
#include "host/object/dwarf_job.h"
#include "host/object/index.h"
#include "host/object/object.h"
#include "host/object/variables_section.h"

bool object_is_elf(const void *data, size_t size)
{
    return size >= SELFMAG && memcmp(data, ELFMAG, SELFMAG) == 0;
}

static const struct variable_table *keep(const struct model *model, struct variable_table *table)
{
    return table ? arena_adopt(model->arena, table, (GDestroyNotify)variable_table_destroy) : NULL;
}

static const struct variable_table *variables_from_dwarf(const struct model *model, GError **error)
{
    if (!model->has_frames)
        return NULL;
    g_autoptr(dwarf_job) job = dwarf_job_start(model, DWARF_JOB_VARIABLES, error);
    return job ? keep(model, dwarf_job_take_variables(job, model, error)) : NULL;
}

static bool find_variables(const struct model *model, struct index_bytes *section_ret)
{
    return fueldbg_elf_section(index_bytes_of(model->object), VARIABLES_SECTION, section_ret) ==
           FUELDBG_LOOKUP_OK;
}

static const struct variable_table *variables_from_section(const struct model *model,
                                                           GError **error)
{
    struct index_bytes section = {0};
    find_variables(model, &section);
    return keep(model, variables_section_decode(section, error));
}

bool object_has_variable_table(const struct model *model)
{
    return model->load_variables == variables_from_section;
}

static bool fill_from_dwarf(struct model *model, GError **error)
{
    g_autoptr(dwarf_job) job = dwarf_job_start(model, DWARF_JOB_MODEL_WITH_SOURCES, error);
    return job && dwarf_job_take_model(job, model, error);
}

static bool fill_model(struct model *model, bool needs_bytecode, GError **error)
{
    struct index_bytes file = index_bytes_of(model->object);
    if (file.size > OBJECT_SIZE_LIMIT)
        return error_fail(error, "larger than the limit of %d MiB", OBJECT_SIZE_LIMIT >> 20);
    if (!bytecode_find(file, model, error))
        return false;
    model->load_variables = variables_from_dwarf;
    struct index_view index;
    enum fueldbg_lookup_status status = fueldbg_index_find(file, &index);
    if (status == FUELDBG_LOOKUP_NO_INDEX && !model->bytecode && needs_bytecode)
        return error_fail(error, "it has no bytecode; if it is forc's debug_symbols.obj, give it "
                                 "to `fueldbg convert` as --map");
    if (status == FUELDBG_LOOKUP_NO_INDEX)
        return fill_from_dwarf(model, error);
    if (status != FUELDBG_LOOKUP_OK)
        return error_fail(error, "%s", fueldbg_lookup_message(status));
    if (!model->bytecode)
        return error_fail(error, "it has lost its bytecode");
    // The section has the index's numbers for scopes, so it is of no use without the index.
    if (find_variables(model, &(struct index_bytes){0}))
        model->load_variables = variables_from_section;
    return index_decode(&index, model, error);
}

enum load_options { LOAD_BRIEFLY = 1, LOAD_EVEN_LINES = 2 };

static struct model *decode(GBytes *object, const char *name, enum load_options options,
                            GError **error)
{
    g_autoptr(model) model = model_create();
    struct index_bytes file = index_bytes_of(object);
    bool aligned = (uintptr_t)file.data % INDEX_ALIGNMENT == 0;
    model->object = aligned ? g_bytes_ref(object) : g_bytes_new(file.data, file.size);
    arena_adopt(model->arena, model->object, (GDestroyNotify)g_bytes_unref);
    model->path = arena_strdup(model->arena, name);
    model->is_brief = options & LOAD_BRIEFLY;
    if (!fill_model(model, !(options & LOAD_EVEN_LINES), error)) {
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    if (model->hashing.style == KEYS_NOT_STATED)
        model->hashing.style = library_key_style(model);
    return g_steal_pointer(&model);
}

// For a long session the file is read and not mapped, so that nothing done to it later can do harm.
static struct model *load(const char *path, enum load_options options, GError **error)
{
    g_autoptr(GBytes) object =
        (options & LOAD_BRIEFLY ? file_map : file_read_bytes)(path, OBJECT_SIZE_LIMIT, error);
    struct model *model = object ? decode(object, path, options, error) : NULL;
    for (uint32_t i = 0; model && i < model->file_count; i++)
        file_note_input(model->files[i].path);
    return model;
}

struct model *object_load(const char *path, GError **error)
{
    return load(path, 0, error);
}

struct model *object_load_briefly(const char *path, GError **error)
{
    return load(path, LOAD_BRIEFLY, error);
}

// Mapped, since this touches only a few pages, and the model is not kept.
struct model *object_peek(const char *path)
{
    GBytes *file = file_map(path, OBJECT_SIZE_LIMIT, NULL);
    if (!file)
        return NULL;
    g_autoptr(model) model = model_create();
    model->object = arena_adopt(model->arena, file, (GDestroyNotify)g_bytes_unref);
    struct index_bytes bytes = index_bytes_of(model->object);
    struct index_view index;
    if (fueldbg_index_find(bytes, &index) != FUELDBG_LOOKUP_OK)
        return object_load(path, NULL);
    bool is_read = bytecode_find(bytes, model, NULL) && index_decode_files(&index, model, NULL);
    return is_read && model->bytecode ? g_steal_pointer(&model) : NULL;
}

struct model *object_decode(GBytes *object, const char *name, GError **error)
{
    return decode(object, name, 0, error);
}

struct model *object_load_lines(const char *path, GError **error)
{
    return load(path, LOAD_BRIEFLY | LOAD_EVEN_LINES, error);
}

struct model *object_decode_lines(GBytes *object, const char *name, GError **error)
{
    return decode(object, name, LOAD_EVEN_LINES, error);
}
