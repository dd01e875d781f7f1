#include "host/forc/convert.h"

#include <string.h>

#include "common/bytes.h"
#include "common/file.h"
#include "common/json.h"
#include "common/text.h"
#include "host/abi/abi.h"
#include "host/forc/files/modules.h"
#include "host/forc/join/callee_spans.h"
#include "host/forc/plain.h"
#include "host/forc/twins/separate.h"
#include "host/forc/variables/recover.h"
#include "host/model/code.h"

// The parsing of the IR, which another thread does while this one reads the map and the sources.
struct ir_job {
    struct arena *arena;
    enum type_style style;
    struct listing_section text;
    struct ir_module *module;
    GError *error;
};

struct conversion {
    const struct forc_outputs *outputs;
    struct model *model;
    struct join join;
    struct forc_signs signs;
    struct ir_module *module;
    GBytes **listing_text;                 // freed as soon as it is parsed
    const struct listing_program *program; // NULL without a listing that can be joined
};

static void choose_conventions(struct conversion *conversion)
{
    conversion->model->conventions = conversion->join.conventions =
        conventions_choose(&conversion->signs);
}

// The prelude holds the offset of the data section, where the instructions end.
static bool read_bytecode(struct conversion *conversion, GError **error)
{
    enum { DATA_OFFSET_AT = 8 };
    const char *path = conversion->outputs->bytecode;
    struct model *model = conversion->model;
    size_t size = 0;
    char *bytes = file_read(path, BYTECODE_SIZE_LIMIT, &size, error);
    if (!bytes)
        return false;
    model->bytecode = arena_adopt(model->arena, bytes, g_free);
    model->bytecode_size = (uint32_t)size;
    if (code_hashed_size(model->bytecode, size) == 0)
        return error_fail(error, "%s is not bytecode from forc: it lacks the prelude", path);
    uint64_t code_size = load_be64(bytes + DATA_OFFSET_AT);
    if (code_size > size)
        return error_fail(
            error,
            "%s is cut short: it has %zu bytes, but its instructions take %" G_GUINT64_FORMAT, path,
            size, code_size);
    model->row_count = (uint32_t)(code_size / INSTRUCTION_SIZE);
    conversion->join.bytecode = model->bytecode;
    conversion->join.bytecode_size = size;
    conversion->signs = code_signs(model->bytecode, size);
    conversion->signs.release = model->forc_release =
        forc_release_parse(conversion->outputs->forc_version);
    choose_conventions(conversion);
    return true;
}

static enum program_kind kind_named(const char *name)
{
    static const char *const names[] = {[PROGRAM_SCRIPT] = "script",
                                        [PROGRAM_CONTRACT] = "contract",
                                        [PROGRAM_PREDICATE] = "predicate",
                                        [PROGRAM_LIBRARY] = "library"};
    for (size_t kind = 0; name && kind < G_N_ELEMENTS(names); kind++)
        if (g_strcmp0(name, names[kind]) == 0)
            return (enum program_kind)kind;
    return PROGRAM_UNKNOWN;
}

static bool read_abi(struct conversion *conversion, GError **error)
{
    const char *path = conversion->outputs->abi;
    struct model *model = conversion->model;
    size_t size = 0;
    char *text = file_read(path, ABI_MAX_SIZE, &size, error);
    if (!text)
        return false;
    model->abi = arena_adopt(model->arena, text, g_free);
    const struct json *abi = json_parse(conversion->join.arena, text, size, error);
    if (!abi)
        return error_prefix(error, "%s: ", path);
    if (!json_get(abi, "functions") || !(json_get(abi, "concreteTypes") || json_get(abi, "types")))
        return error_fail(error, "%s is not an ABI file of forc's: it lacks its functions or types",
                          path);
    model->kind = kind_named(json_string(json_get(abi, "programType")));
    return true;
}

// The package that was asked for comes last, so the search goes backwards.
static bool find_program(struct conversion *conversion, const struct listing *listing,
                         GError **error)
{
    struct join *join = &conversion->join;
    g_autoptr(GError) first_difference = NULL;
    for (uint32_t i = listing->program_count; i-- > 0;) {
        const struct listing_program *program = &listing->programs[i];
        if (assembly_parse(join->arena, join->conventions, program->assembly, join->bytecode,
                           conversion->model->row_count, &join->assembly,
                           first_difference ? NULL : &first_difference)) {
            conversion->program = program;
            return true;
        }
    }
    if (!first_difference)
        return error_fail(
            error,
            "%s holds no final IR and assembly; it must be what `forc build --ir final "
            "print-md --asm final` prints",
            conversion->outputs->listing);
    return error_fail(error, "%s is not the listing of %s: %s", conversion->outputs->listing,
                      conversion->outputs->bytecode, first_difference->message);
}

static bool read_listing(struct conversion *conversion, GError **error)
{
    struct join *join = &conversion->join;
    *conversion->listing_text = file_map(conversion->outputs->listing, LISTING_SIZE_LIMIT, error);
    if (!*conversion->listing_text)
        return false;
    size_t size = 0;
    const char *text = g_bytes_get_data(*conversion->listing_text, &size);
    if (text_is_utf16(text, size))
        return error_fail(error, "%s is in UTF-16, as PowerShell's `>` writes; save it as UTF-8",
                          conversion->outputs->listing);
    struct listing listing = listing_split(join->arena, text, size);
    join->packages = listing.packages;
    join->package_count = listing.package_count;
    listing_add_signs(&listing, &conversion->signs);
    choose_conventions(conversion);
    join->sources->log_encoder = conventions_log_encoder(join->conventions);
    if (!conversion->signs.comments && listing.program_count > 0)
        return true;
    if (!find_program(conversion, &listing, error))
        return false;
    const struct listing_package *package = &conversion->program->package;
    if (package->directory)
        join->sources->own_directory = sources_map_path(join->sources, package->directory);
    if (package->name)
        conversion->model->name = arena_strdup(conversion->model->arena, package->name);
    return true;
}

static bool read_map(struct conversion *conversion, GError **error)
{
    const char *path = conversion->outputs->map;
    struct join *join = &conversion->join;
    if (!path) {
        join->map.spans = ARENA_NEW(join->arena, struct map_span, conversion->model->row_count);
        join->map.is_absent = true;
        return conversion->program || error_fail(error, "there is neither a map nor a listing");
    }
    g_autoptr(GBytes) file = file_map(path, JSON_SIZE_LIMIT, error);
    if (!file)
        return false;
    size_t size = 0;
    const char *data = g_bytes_get_data(file, &size);
    return source_map_parse(join->sources, data, size, conversion->model->row_count, &join->map,
                            error) ||
           error_prefix(error, "%s: ", path);
}

static bool not_understood(const struct conversion *conversion, GError **error)
{
    const char *version = conversion->outputs->forc_version;
    return error_prefix(
        error,
        "%s: this listing%s%s differs from those of forc 0.61 to 0.72, which are the "
        "ones that fueldbg knows: ",
        conversion->outputs->listing, version ? " from forc " : "", version ? version : "");
}

static void *parse_ir(void *data)
{
    struct ir_job *job = data;
    job->module = ir_module_parse(job->arena, job->style, job->text.text, job->text.size,
                                  job->text.first_line, &job->error);
    return NULL;
}

static bool read_map_and_ir(struct conversion *conversion, GError **error)
{
    if (!conversion->program)
        return read_map(conversion, error);
    struct join *join = &conversion->join;
    struct ir_job job = {
        .arena = arena_adopt(join->arena, arena_create(), (GDestroyNotify)arena_destroy),
        .style = join->conventions->types,
        .text = conversion->program->ir};
    GThread *thread = g_thread_try_new("ir", parse_ir, &job, NULL);
    bool has_map = read_map(conversion, error);
    if (thread)
        g_thread_join(thread);
    else
        parse_ir(&job);
    g_clear_pointer(conversion->listing_text, g_bytes_unref);
    conversion->module = job.module;
    if (job.error)
        g_propagate_error(has_map ? error : NULL, job.error);
    return has_map && (job.module || not_understood(conversion, error));
}

static bool load_files(struct join *join, GError **error)
{
    join->files = ARENA_NEW(join->arena, const struct source *, join->module->file_count);
    for (uint32_t i = 0; i < join->module->file_count; i++) {
        const struct ir_file *file = &join->module->files[i];
        if (file->path && sources_is_generated_path(file->path))
            continue;
        join->files[i] = file->path ? sources_load(join->sources, file->path, error)
                                    : sources_add_generated(join->sources, file->text, file->size);
        if (!join->files[i])
            return false;
    }
    return true;
}

static bool not_the_map(const struct conversion *conversion, GError **error)
{
    return error_prefix(error, "%s is not the map of %s: ", conversion->outputs->map,
                        conversion->outputs->bytecode);
}

static bool join_listing(struct conversion *conversion, GError **error)
{
    struct join *join = &conversion->join;
    join->module = conversion->module;
    if (join->module->span_count == 0 && join->module->function_count > 0)
        return error_fail(error, "%s has no metadata; build with `--ir final print-md`",
                          conversion->outputs->listing);
    if (!load_files(join, error))
        return false;
    if (join->conventions->comments == COMMENTS_TERSE)
        callee_spans_add(join, conversion->module);
    if (!join_align(join, error))
        return not_understood(conversion, error);
    struct declarations *declarations = declarations_load(join);
    struct monomorphs *monomorphs = monomorphs_create(join, declarations);
    if (!join_place(join, error))
        return false;
    if (join->map.has_ends && join->mismapped_count > join->mapped_count / 8) {
        error_set(error, ERROR_FAILED,
                  "%u of %u positions differ from the listing's, or else the sources have changed",
                  join->mismapped_count, join->mapped_count);
        return not_the_map(conversion, error);
    }
    conversion->model->kind = kind_named(join->module->kind);
    twins_separate(join, monomorphs);
    join_fill_model(join, conversion->model);
    forc_variables_recover(join, declarations, conversion->model);
    return true;
}

// The compiler names only the files that it took code from, and coverage must count the others.
// A listing may hold a whole workspace, and a package comes after those that it uses.
static void load_other_modules(const struct join *join)
{
    struct sources *sources = join->sources;
    for (uint32_t i = join->package_count; i-- > 0;) {
        const struct listing_package *package = &join->packages[i];
        const char *folder =
            package->directory ? sources_map_path(sources, package->directory) : NULL;
        if (folder && !modules_is_fetched(folder) && !sources_is_standard_library(folder) &&
            modules_use_package(sources, package->name, folder))
            modules_load_package(sources, folder);
    }
}

static const char *default_name(const struct forc_outputs *outputs, struct arena *arena)
{
    g_autofree char *name =
        outputs->name ? g_strdup(outputs->name) : g_path_get_basename(outputs->bytecode);
    if (!outputs->name && g_str_has_suffix(name, ".bin"))
        name[strlen(name) - strlen(".bin")] = '\0';
    return arena_strdup(arena, name);
}

struct model *forc_convert(const struct forc_outputs *outputs, GError **error)
{
    g_autoptr(model) result = model_create();
    g_autoptr(arena) scratch = arena_create();
    g_autoptr(GBytes) listing_text = NULL;
    struct conversion conversion = {
        .outputs = outputs,
        .model = result,
        .listing_text = &listing_text,
        .join = {.arena = scratch,
                 .sources = sources_create(scratch, result->arena, outputs->prefix_maps)},
    };
    conversion.join.sources->own_directory = outputs->directory;
    if (outputs->texts)
        conversion.join.sources->texts = outputs->texts;
    result->name = default_name(outputs, result->arena);
    if (!read_bytecode(&conversion, error) || (outputs->abi && !read_abi(&conversion, error)) ||
        (outputs->listing && !read_listing(&conversion, error)) ||
        !read_map_and_ir(&conversion, error))
        return NULL;
    bool is_filled = conversion.program ? join_listing(&conversion, error)
                                        : plain_fill_model(&conversion.join.map, result, error) ||
                                              not_the_map(&conversion, error);
    if (!is_filled)
        return NULL;
    load_other_modules(&conversion.join);
    sources_fill_model(conversion.join.sources, result);
    return model_finish(result, error) ? g_steal_pointer(&result) : NULL;
}
