#include "host/build/product.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/tx/tx_fields.h"
#include "host/build/cache.h"
#include "host/build/inputs.h"
#include "host/build/profile.h"
#include "host/forc/plain_tests.h"
#include "host/forc/untried.h"
#include "host/model/code.h"
#include "host/object/ledger.h"
#include "host/object/object.h"
#include "host/object/store.h"

static char *object_path(const struct product_site *site)
{
    return g_strconcat(site->folder, "/", site->package->name, site->tests ? "-tests" : "",
                       ".debug", NULL);
}

static bool read_stamp(struct build_product *product, const struct json *stamp)
{
    JSON_FOR_EACH (entry, json_get(stamp, "slots")) {
        struct tx_storage_slot slot;
        if (!fields_read_json(&slot, tx_storage_slot_fields, 0, entry, NULL))
            return false;
        g_array_append_val(product->slots, slot);
    }
    JSON_FOR_EACH (entry, json_get(stamp, "calls")) {
        struct build_dependency callee = {
            .package = json_string(json_get(entry, "package")),
            .directory = json_string(json_get(entry, "directory")),
        };
        if (!callee.package || !callee.directory ||
            !fields_read_b256(entry, "salt", &callee.salt, NULL))
            return false;
        g_array_append_val(product->calls, callee);
    }
    JSON_FOR_EACH (entry, json_get(stamp, "inputs"))
        g_ptr_array_add(product->inputs, (char *)json_string(json_get(entry, "path")));
    return true;
}

// Takes over the arena, in which the stamp lives.
static struct build_product *product_from_stamp(const struct product_site *site,
                                                struct arena *arena, const struct json *stamp)
{
    struct build_product *product = ARENA_NEW(arena, struct build_product, 1);
    *product = (struct build_product){
        .arena = arena,
        .package = arena_strdup(arena, site->package->name),
        .directory = arena_strdup(arena, site->package->directory),
        .kind = site->package->kind,
        .has_tests = site->tests,
        .slots = g_array_new(false, false, sizeof(struct tx_storage_slot)),
        .calls = g_array_new(false, false, sizeof(struct build_dependency)),
        .inputs = g_ptr_array_new(),
    };
    product->notice = json_string(json_get(stamp, "notice"));
    product->hides_tests = json_is_true(json_get(stamp, "hides_tests"));
    if (json_is_true(json_get(stamp, "has_object")))
        product->object = arena_adopt(arena, object_path(site), g_free);
    if (!read_stamp(product, stamp))
        g_clear_pointer(&product, product_destroy);
    return product;
}

void product_destroy(struct build_product *product)
{
    if (!product)
        return;
    g_array_unref(product->slots);
    g_array_unref(product->calls);
    g_ptr_array_unref(product->inputs);
    arena_destroy(product->arena);
}

static char *put_in_store(const struct product_site *site, GError **error)
{
    const struct forc_tool *tool = site->tool;
    g_autofree char *object = object_path(site);
    g_autofree char *store = store_folder(tool->context->environment);
    g_autofree char *slot = g_path_get_basename(site->folder);
    struct store_entry entry = {
        .profile = tool->profile,
        .tests = site->tests,
        .slot = site->tests || g_str_equal(tool->profile, PROFILE_DEBUG) ? slot : NULL,
    };
    g_autoptr(model) loaded = object_load_briefly(object, error);
    return loaded ? ledger_store(store, loaded, entry, error) : NULL;
}

// The store can lose an object, or have it damaged or replaced, while the build stays fresh.
static void store_again(const struct product_site *site, const char *stored)
{
    g_autofree char *object = object_path(site);
    size_t our_size = 0, their_size = 0;
    g_autofree char *ours = file_read(object, OBJECT_SIZE_LIMIT, &our_size, NULL);
    g_autofree char *theirs = file_read(stored, our_size, &their_size, NULL);
    if (ours && !(theirs && our_size == their_size && memcmp(ours, theirs, our_size) == 0))
        g_free(put_in_store(site, NULL));
}

struct build_product *product_load(const struct product_site *site)
{
    g_autoptr(arena) memory = arena_create();
    g_autofree char *path = g_build_filename(site->folder, CACHE_STAMP, NULL);
    const struct json *stamp = json_read_file(memory, path, NULL);
    if (g_strcmp0(json_string(json_get(stamp, "recipe")), site->recipe) != 0 ||
        (json_is_true(json_get(stamp, "is_restored")) && !site->tool->tests) ||
        !inputs_are_unchanged(json_get(stamp, "own")) ||
        !inputs_are_unchanged(json_get(stamp, "inputs")))
        return NULL;
    const char *stored = json_string(json_get(stamp, "stored"));
    if (stored && !inputs_are_unchanged(json_get(stamp, "in_store")))
        store_again(site, stored);
    return product_from_stamp(site, g_steal_pointer(&memory), stamp);
}

static char *material_path(const struct product_materials *materials, const char *name)
{
    return g_build_filename(materials->outputs, name, NULL);
}

// A listing that we misread is no reason to keep the user from running tests. Sets `*fault` to what
// was wrong with it, unless the release is too new for that to be news.
static struct model *convert_or_make_do(struct forc_outputs files, struct compiler_version version,
                                        GError **fault, GError **error)
{
    if (compiler_is_unknown(version))
        return forc_convert_untried(&files, error);
    if (!files.listing || !files.map)
        return forc_convert(&files, error);
    struct model *model = forc_convert(&files, fault);
    files.listing = NULL;
    if (!model && !(model = forc_convert(&files, NULL)))
        g_propagate_error(error, g_steal_pointer(fault));
    return model;
}

static char *explain_lines(struct compiler_version version, const char *version_text,
                           const struct model *model, const GError *fault)
{
    if (!compiler_has_listing(version))
        return g_strdup(FORC_PLAIN_NOTICE);
    if (fault)
        return g_strdup_printf("lines only for %s, with no functions, frames or variables: %s",
                               model->name, fault->message);
    return g_strdup_printf("lines only: fueldbg knows forc up to " COMPILER_NEWEST_KNOWN
                           ", and cannot read the listing of forc %s, which functions, frames and "
                           "variables come from; update fueldbg, or pin a forc that it knows",
                           version_text);
}

static bool convert(struct json_writer *stamp, const struct product_site *site,
                    const struct product_materials *materials, const char *bytecode, GError **error)
{
    const struct forc_tool *tool = site->tool;
    g_autofree char *moved = g_strconcat(materials->stand_in, "=", site->package->directory, NULL);
    g_autofree char *listing = material_path(materials, MATERIAL_LISTING);
    g_autofree char *map = material_path(materials, MATERIAL_MAP);
    g_autofree char *abi = material_path(materials, MATERIAL_ABI);
    g_autofree char *version =
        g_strdup_printf("%u.%u.%u", tool->version.major, tool->version.minor, tool->version.patch);
    struct forc_outputs files = {
        .bytecode = bytecode,
        .map = materials->is_restored ? NULL : map,
        .listing = materials->has_listing ? listing : NULL,
        .abi = g_file_test(abi, G_FILE_TEST_EXISTS) ? abi : NULL,
        .prefix_maps = (const char *[]){moved, NULL},
        .name = site->package->name,
        .directory = site->package->directory,
        .forc_version = version,
        .texts = materials->texts,
    };
    g_autoptr(GError) fault = NULL;
    g_autoptr(model) converted = convert_or_make_do(files, tool->version, &fault, error);
    if (!converted)
        return error_prefix(error, "%s: ", site->package->name);
    if (!converted->has_frames) {
        g_autofree char *notice = explain_lines(tool->version, version, converted, fault);
        json_put_string(stamp, "notice", notice);
        converted->kind = site->package->kind;
        // How the compilers without a listing ran their tests is not known.
        json_put_bool(stamp, "hides_tests",
                      site->tests && (!compiler_has_listing(tool->version) ||
                                      !plain_add_tests(converted, site->package->directory)));
    }
    g_autofree char *object = object_path(site);
    g_autofree char *stored =
        object_write(converted, object, error) ? put_in_store(site, error) : NULL;
    if (!stored)
        return false;
    json_put_bool(stamp, "has_object", true);
    json_put_string(stamp, "stored", stored);
    json_begin_array(stamp, "in_store");
    inputs_record(stamp, stored);
    json_end_array(stamp);
    return true;
}

static bool write_slots(struct json_writer *stamp, const struct product_site *site,
                        const struct product_materials *materials, GError **error)
{
    if (site->package->kind != PROGRAM_CONTRACT)
        return true;
    g_autoptr(arena) scratch = arena_create();
    g_autofree char *path = material_path(materials, MATERIAL_SLOTS);
    const struct json *slots = json_read_file(scratch, path, error);
    if (slots)
        json_put_value(stamp, "slots", slots);
    return slots != NULL;
}

static bool write_calls(struct json_writer *stamp, const struct product_site *site,
                        const GPtrArray *dependencies, GError **error)
{
    json_begin_array(stamp, "calls");
    for (guint i = 0; i < dependencies->len; i++) {
        const struct package *callee = dependencies->pdata[i];
        if (callee->kind != PROGRAM_CONTRACT)
            continue;
        struct b256 salt = {0};
        for (guint k = 0; k <= dependencies->len; k++) {
            const struct package *caller =
                k < dependencies->len ? dependencies->pdata[k] : site->package;
            if (!package_read_salt(caller, callee->name, &salt, error))
                return false;
        }
        json_begin_object(stamp, NULL);
        json_put_string(stamp, "package", callee->name);
        json_put_string(stamp, "directory", callee->directory);
        json_put_hex(stamp, "salt", salt.bytes, sizeof salt.bytes);
        json_end_object(stamp);
    }
    json_end_array(stamp);
    return true;
}

static char *fetched_folder(const struct launch_context *context)
{
    g_autofree char *folder = g_build_filename(launch_home(context), ".forc", NULL);
    g_autofree char *real = realpath(folder, NULL);
    return g_strconcat(real ?: folder, "/", NULL);
}

static void write_inputs(struct json_writer *stamp, const struct product_site *site,
                         const struct product_materials *materials)
{
    const struct forc_tool *tool = site->tool;
    const GPtrArray *dependencies = materials->dependencies;
    const struct timespec *started = &materials->started;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i <= dependencies->len; i++) {
        const struct package *package = i ? dependencies->pdata[i - 1] : site->package;
        inputs_add_package(paths, package);
        inputs_add_routes(paths, package);
    }
    inputs_add_surroundings(paths, site->package);
    if (site->root_lock)
        g_ptr_array_add(paths, g_strdup(site->root_lock));
    // What forc has fetched may be newer than its start, but does not change afterwards.
    g_autofree char *fetched = fetched_folder(tool->context);
    json_begin_array(stamp, "inputs");
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const struct timespec *read_at =
            forc_hold_kept_unread(materials->hold, path) ? &materials->hold->released : started;
        inputs_record_read(materials->inputs, stamp, path,
                           g_str_has_prefix(path, fetched) ? NULL : read_at);
    }
    json_end_array(stamp);

    g_autofree char *object = object_path(site);
    json_begin_array(stamp, "own");
    inputs_record_read(materials->inputs, stamp, tool->path, started);
    inputs_record(stamp, object);
    json_end_array(stamp);
}

// A library without tests compiles to a bare prelude.
static bool is_empty(const char *path)
{
    size_t size = 0;
    g_autofree uint8_t *code = (uint8_t *)file_read(path, BYTECODE_SIZE_LIMIT, &size, NULL);
    return !code || size < CODE_PRELUDE_SIZE || size == code_signs(code, size).prelude_size;
}

struct build_product *product_make(const struct product_site *site,
                                   const struct product_materials *materials, GError **error)
{
    g_autofree char *bytecode = material_path(materials, MATERIAL_BYTECODE);
    bool has_code = site->package->kind != PROGRAM_LIBRARY || !is_empty(bytecode);

    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(text);
    json_begin_object(writer, NULL);
    json_put_string(writer, "recipe", site->recipe);
    json_put_bool(writer, "is_restored", materials->is_restored);
    if ((has_code && !convert(writer, site, materials, bytecode, error)) ||
        !write_slots(writer, site, materials, error) ||
        !write_calls(writer, site, materials->dependencies, error))
        return NULL;
    write_inputs(writer, site, materials);
    json_end_object(writer);

    g_autoptr(arena) memory = arena_create();
    const struct json *stamp = json_parse(memory, text->str, text->len, error);
    g_autofree char *path = g_build_filename(site->folder, CACHE_STAMP, NULL);
    if (!stamp || !file_write_cache(path, text->str, text->len, error))
        return NULL;
    struct build_product *product = product_from_stamp(site, g_steal_pointer(&memory), stamp);
    if (!product)
        return error_null(error, "the storage slots of %s are not 32-byte keys and values",
                          site->package->name);
    product->rebuilt = true;
    return product;
}
