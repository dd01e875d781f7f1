// From the outputs of one run to the materials of each product.
#include "common/file.h"
#include "host/build/builder.h"
#include "host/build/needs.h"
#include "host/build/printed_code.h"

// What a run gave for one member.
struct parcel {
    struct arena *arena;
    const char *stem; // of the paths of its files
    const char *map;
    GPtrArray *units;    // those that it needs
    GPtrArray *packages; // theirs
    // What forc printed: the line that names it, and then each program up to its end.
    const char *status;
    const char *first_program, *last_program;
};

static GBytes *read_output(const struct parcel *parcel, const char *suffix)
{
    GBytes *content = file_read_bytes(arena_printf(parcel->arena, "%s%s", parcel->stem, suffix),
                                      FILE_SIZE_LIMIT, NULL);
    return content ? arena_adopt(parcel->arena, content, (GDestroyNotify)g_bytes_unref) : NULL;
}

static bool put(const struct build_job *job, const char *name, const void *content, size_t size,
                GError **error)
{
    g_autofree char *path = g_build_filename(job->lock->outputs, name, NULL);
    return file_write_cache(path, content, size, error);
}

// A library has no ABI, and only a contract has slots.
static bool copy_output(const struct parcel *parcel, const char *suffix,
                        const struct build_job *job, const char *name, GError **error)
{
    GBytes *content = read_output(parcel, suffix);
    return !content ||
           put(job, name, g_bytes_get_data(content, NULL), g_bytes_get_size(content), error);
}

// As if forc had been run for this package alone, and its dependencies had printed nothing.
static bool put_listing(const struct parcel *parcel, const char *program,
                        const struct build_job *job, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < parcel->units->len; i++)
        g_string_append_printf(text, "   %s\n",
                               ((const struct forc_unit *)parcel->units->pdata[i])->status);
    g_string_append_printf(text, "   %s\n", parcel->status);
    const char *end = strstr(program, PRINTED_CODE_START);
    g_string_append_len(text, program, end ? end - program : -1);
    return put(job, MATERIAL_LISTING, text->str, text->len, error);
}

static bool give_written(const struct parcel *parcel, const struct build_job *job, GError **error)
{
    return copy_output(parcel, ".bin", job, MATERIAL_BYTECODE, error) &&
           copy_output(parcel, "-abi.json", job, MATERIAL_ABI, error) &&
           put(job, MATERIAL_MAP, parcel->map, strlen(parcel->map), error) &&
           put_listing(parcel, parcel->last_program, job, error);
}

static bool give_restored(const struct parcel *parcel, struct build_job *job, GError **error)
{
    struct printed_contract contract = {
        .without_tests = parcel->first_program,
        .with_tests = parcel->last_program,
        .bytecode = read_output(parcel, ".bin"),
        .abi = json_read_file(parcel->arena,
                              arena_printf(parcel->arena, "%s-abi.json", parcel->stem), NULL),
    };
    g_autoptr(GString) bytecode = g_string_new(NULL);
    g_autoptr(GString) abi = g_string_new(NULL);
    job->needs_own_run = !contract.bytecode || contract.without_tests == contract.with_tests ||
                         !printed_code_restore(&contract, bytecode, abi);
    return job->needs_own_run ||
           (put(job, MATERIAL_BYTECODE, bytecode->str, bytecode->len, error) &&
            put(job, MATERIAL_ABI, abi->str, abi->len, error) &&
            put_listing(parcel, parcel->first_program, job, error));
}

static bool read_programs(struct parcel *parcel, const struct forc_unit *unit, GError **error)
{
    char *text = file_read(unit->listing, CHILD_MAX_OUTPUT, &(size_t){0}, error);
    if (!text)
        return false;
    arena_adopt(parcel->arena, text, g_free);
    parcel->status = unit->status;
    parcel->first_program = parcel->last_program = text + strcspn(text, "\n");
    char *end = strstr(text, PRINTED_CODE_END);
    if (end && strstr(end, PRINTED_CODE_START)) {
        *end = '\0';
        parcel->last_program = end + strlen(PRINTED_CODE_END);
    }
    return true;
}

static bool give(const struct parcel *parcel, struct build_job *job, GPtrArray *compiled,
                 GError **error)
{
    bool is_restored = job->materials.is_restored;
    if (!(is_restored ? give_restored(parcel, job, error) : give_written(parcel, job, error)))
        return false;
    if (is_restored && job->needs_own_run)
        return true;
    job->materials.outputs = job->lock->outputs;
    job->materials.dependencies = parcel->packages;
    g_ptr_array_add(compiled, job);
    return copy_output(parcel, "-storage_slots.json", job, MATERIAL_SLOTS, error);
}

// A package by itself comes last, also under a name that we would not have given its folder.
static GArray *find_members(struct arena *arena, const struct forc_order *order,
                            const struct forc_run *run, GHashTable *members)
{
    GArray *indices = arena_array(arena, sizeof(guint));
    for (guint i = 0; i < run->units->len; i++) {
        const char *directory = ((const struct forc_unit *)run->units->pdata[i])->directory;
        if (order->is_workspace ? directory && g_hash_table_contains(members, directory)
                                : i + 1 == run->units->len)
            g_array_append_val(indices, i);
    }
    return indices;
}

bool unpack_run(struct builder *builder, const struct forc_order *order, const struct forc_run *run,
                GHashTable *members, const GPtrArray *jobs, GPtrArray *compiled, GError **error)
{
    const GArray *indices = find_members(builder->arena, order, run, members);
    if (indices->len != run->maps->len)
        return error_fail(error, "forc wrote %u programs, but says that it compiled %u of them",
                          run->maps->len, indices->len);
    const struct needs *needs = needs_load(builder->arena, run, members, error);
    for (guint i = 0; needs && i < indices->len; i++) {
        guint index = g_array_index(indices, guint, i);
        const struct forc_unit *unit = run->units->pdata[index];
        g_autoptr(arena) scratch = arena_create();
        struct parcel parcel = {
            .arena = scratch,
            .stem = arena_printf(scratch, "%s/%s", order->folder, unit->name),
            .map = run->maps->pdata[i],
            .units = arena_pointer_array(scratch),
            .packages = arena_pointer_array(builder->arena),
        };
        needs_of(needs, index, parcel.units, parcel.packages);
        if (!read_programs(&parcel, unit, error))
            return false;
        for (guint k = 0; k < jobs->len; k++) {
            struct build_job *job = jobs->pdata[k];
            if (order->is_workspace && !g_str_equal(job->site.package->directory, unit->directory))
                continue;
            job->materials.has_listing = run->has_listing;
            if (!give(&parcel, job, compiled, error))
                return false;
        }
    }
    return needs != NULL;
}
