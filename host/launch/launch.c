#include "host/launch/launch.h"

#include <stdio.h>

#include "common/file_guard.h"
#include "common/text.h"
#include "host/build/build.h"
#include "host/find/finder.h"
#include "host/forc/files/manifest.h"
#include "host/launch/planner.h"
#include "host/object/object.h"

// Leaves a pipe unread.
static bool is_object(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char magic[4] = {0};
    bool is_elf = fread(magic, sizeof magic, 1, file) == 1 && object_is_elf(magic, sizeof magic);
    fclose(file);
    return is_elf;
}

static bool plan_runs(struct planner *planner, GError **error)
{
    const struct launch_request *request = planner->request;
    if (request->goal == LAUNCH_SOURCES)
        return true;
    const char *program = request->program ? request->program : ".";
    g_autofree char *path = launch_absolute_path(planner->context, program);
    struct b256 id;
    if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
        text_parse_hex_exact(program, id.bytes, sizeof id.bytes))
        return plan_transaction_id(planner, &id, error);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && request->node)
        return error_fail(
            error, "%s is neither a file nor a transaction id, which is 64 hex digits", program);
    if (!manifest_names_project(path) && !is_object(path))
        return plan_transaction_file(planner, path, error);
    if (request->goal == LAUNCH_TRANSACTION)
        return error_usage(
            error, "%s is not a transaction: `fueldbg run` and `fueldbg test` take programs",
            program);
    if (request->node)
        return error_usage(error, "--node needs a transaction: its id, or a file that holds it");
    return manifest_names_project(path) ? plan_project(planner, path, error)
                                        : plan_object(planner, path, error);
}

// Other code may run than the plan's own, but a test meets none that is not the project's or given.
static bool add_objects(struct planner *planner, GError **error)
{
    const struct launch_request *request = planner->request;
    const struct launch_run *runs = (const struct launch_run *)planner->runs->data;
    bool has_tests =
        planner->runs->len ? runs[0].kind == LAUNCH_RUN_TEST : request->goal != LAUNCH_SOURCES;
    struct finder *finder = finder_create(planner->context, planner->plan.root, !has_tests);
    planner->plan.finder = finder;
    struct build_request how = {.release = request->release, .profile = request->profile};
    for (const char *const *name = request->objects; name && *name; name++)
        if (!finder_load_given(finder, *name, &how, planner->models, error))
            return false;
    return true;
}

static bool add_abi(struct planner *planner, const char *given, GError **error)
{
    struct given_abi entry = {0};
    const char *colon = strchr(given, ':');
    g_autofree char *id = colon ? g_strndup(given, (size_t)(colon - given)) : NULL;
    bool has_id = id && text_parse_hex_exact(id, entry.id.bytes, sizeof entry.id);
    if (id && !has_id && g_str_has_prefix(id, "0x"))
        return error_usage(error, "%s is not a contract id, which is 64 hex digits", id);
    const char *path = has_id ? colon + 1 : given;
    GBytes *text = planner_read(planner, path, error);
    if (!text)
        return false;
    entry.text = g_bytes_get_data(text, NULL);
    return planner_add_abi(planner, entry, error) || error_prefix(error, "%s: ", path);
}

static bool add_abis(struct planner *planner, GError **error)
{
    for (const char *const *given = planner->request->abis; given && *given; given++)
        if (!add_abi(planner, *given, error))
            return false;
    return true;
}

struct launch_plan *launch_prepare(const struct launch_request *request,
                                   const struct launch_context *context, GError **error)
{
    struct planner *planner = g_new(struct planner, 1);
    *planner = (struct planner){
        .arena = arena_create(),
        .runs = g_array_new(false, false, sizeof(struct launch_run)),
        .models = g_ptr_array_new_with_free_func((GDestroyNotify)model_destroy),
        .abis = g_array_new(false, false, sizeof(struct given_abi)),
        .loaded = g_hash_table_new(g_str_hash, g_str_equal),
        .request = request,
        .context = context,
    };
    g_autoptr(launch_plan) plan = &planner->plan;
    if (!add_abis(planner, error) || !plan_runs(planner, error) || !add_objects(planner, error) ||
        !file_check_outputs(error))
        return NULL;
    plan->runs = (const struct launch_run *)planner->runs->data;
    plan->run_count = planner->runs->len;
    plan->models = (const struct model *const *)planner->models->pdata;
    plan->model_count = planner->models->len;
    plan->abis = (const struct given_abi *)planner->abis->data;
    plan->abi_count = planner->abis->len;
    return g_steal_pointer(&plan);
}

void launch_plan_destroy(struct launch_plan *plan)
{
    struct planner *planner = (struct planner *)plan;
    if (!planner)
        return;
    finder_destroy(plan->finder);
    g_array_unref(planner->runs);
    g_ptr_array_unref(planner->models);
    g_array_unref(planner->abis);
    g_hash_table_unref(planner->loaded);
    arena_destroy(planner->arena);
    g_free(planner);
}

static bool has_same_code(const struct model *one, const struct model *other)
{
    return one && other && one->bytecode_size == other->bytecode_size &&
           memcmp(one->bytecode, other->bytecode, one->bytecode_size) == 0;
}

GPtrArray *launch_run_models(const struct launch_plan *plan, const struct launch_run *run)
{
    GPtrArray *models = g_ptr_array_new();
    for (size_t i = 0; i < plan->model_count; i++) {
        const struct model *model = plan->models[i];
        bool is_own = model == run->model, is_twin = has_same_code(run->model, model);
        for (const struct model *const *own = run->contracts; own && *own; own++) {
            is_own |= model == *own;
            is_twin |= has_same_code(*own, model);
        }
        if (is_own || !is_twin)
            g_ptr_array_add(models, (void *)model);
    }
    return models;
}

struct tx *launch_run_transaction(const struct launch_run *run, GError **error)
{
    g_autoptr(GBytes) bytes = plan_transaction_bytes(run);
    return tx_decode(tx_bytes_data(bytes), tx_bytes_size(bytes), error);
}
