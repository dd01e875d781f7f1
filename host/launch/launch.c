#include "host/launch/launch.h"

#include <stdio.h>

#include "common/file_guard.h"
#include "common/text.h"
#include "host/build/build.h"
#include "host/build/package.h"
#include "host/find/finder.h"
#include "host/forc/files/manifest.h"
#include "host/launch/changes.h"
#include "host/launch/labels.h"
#include "host/launch/planner.h"
#include "host/object/object.h"
#include "host/recording/recording.h"
#include "host/recording/shelf.h"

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

static bool has_calls(const struct launch_request *request)
{
    return request->calls && request->calls->len > 0;
}

// The calls themselves are planned once the finder is there. They need no package if they name a
// contract of a chain.
static bool find_root_of_calls(struct planner *planner, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS) || !manifest_names_project(path))
        return error_fail(error, "%s is no package, which a call needs", planner->request->program);
    g_autofree char *root = package_find_root(path, NULL);
    planner->plan.root = root ? arena_strdup(planner->arena, root) : NULL;
    return true;
}

static bool choose_node(struct planner *planner, GError **error)
{
    const struct launch_request *request = planner->request;
    planner->node = request->node ? arena_strdup(planner->arena, request->node) : NULL;
    return planner->node || !request->block || error_usage(error, "--block needs --node URL");
}

static bool plan_runs(struct planner *planner, GError **error)
{
    const struct launch_request *request = planner->request;
    if (request->goal == LAUNCH_SOURCES)
        return true;
    if (request->wants_recording && !request->program) {
        g_autofree char *latest = shelf_latest(planner->context, error);
        return latest && plan_recording(planner, latest, error);
    }
    const char *program = request->program ? request->program : ".";
    g_autofree char *path = launch_absolute_path(planner->context, program);
    if (has_calls(request))
        return choose_node(planner, error) && find_root_of_calls(planner, path, error);
    if (recording_is_file(path))
        return plan_recording(planner, path, error);
    if (request->entry || request->wants_recording)
        return error_usage(error, "%s is not a recording, so it has no entries", program);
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
    if (!choose_node(planner, error))
        return false;
    return manifest_names_project(path) ? plan_project(planner, path, error)
                                        : plan_object(planner, path, error);
}

// Other code may run than the plan's own, but a test meets none that is not the project's, given,
// or a node's.
static bool add_objects(struct planner *planner, GError **error)
{
    const struct launch_request *request = planner->request;
    const struct launch_run *runs = (const struct launch_run *)planner->runs->data;
    bool has_tests =
        planner->runs->len ? runs[0].kind == LAUNCH_RUN_TEST : request->goal != LAUNCH_SOURCES;
    bool is_suite = planner->searches_below || request->goal == LAUNCH_SOURCES;
    bool searches = is_suite || !has_tests || has_calls(request) || planner->node;
    struct finder *finder = finder_create(planner->context, planner->plan.root, searches);
    if (is_suite)
        finder_search_below(finder);
    planner->plan.finder = finder;
    struct build_request how = {.release = request->release, .profile = request->profile};
    for (const char *const *name = request->objects; name && *name; name++)
        if (!finder_load_given(finder, *name, &how, planner->models, error))
            return false;
    return true;
}

// What takes a trial, and so the objects of all code that may run.
static bool finish_runs(struct planner *planner, GError **error)
{
    const struct launch_request *request = planner->request;
    if (has_calls(request))
        return plan_calls(planner, error);
    for (guint i = 0; i < planner->runs->len; i++) {
        struct launch_run *run = &g_array_index(planner->runs, struct launch_run, i);
        bool is_program = run->kind == LAUNCH_RUN_TEST || run->kind == LAUNCH_RUN_SCRIPT;
        bool has_coins = run->kind == LAUNCH_RUN_TRANSACTION || run->kind == LAUNCH_RUN_REPLAY;
        const char *sender = has_coins && !planner->has_drafted ? request->sender : NULL;
        if (is_program && (planner->node || request->sender) && !plan_draft(planner, run, error))
            return false;
        if (!sender && changes_are_empty(request->changes))
            continue;
        if (run->kind == LAUNCH_RUN_TEST)
            return error_usage(error, "tests set up their own state: changes to code, storage, "
                                      "time and height are for a call, a script or a transaction");
        if (!plan_changed(planner, run, sender, error))
            return false;
    }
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

static struct planner *planner_create(const struct launch_request *request,
                                      const struct launch_context *context)
{
    struct planner *planner = g_new(struct planner, 1);
    struct arena *arena = arena_create();
    *planner = (struct planner){
        .arena = arena,
        .runs = g_array_new(false, false, sizeof(struct launch_run)),
        .models = g_ptr_array_new_with_free_func((GDestroyNotify)model_destroy),
        .abis = g_array_new(false, false, sizeof(struct given_abi)),
        .loaded = g_hash_table_new(g_str_hash, g_str_equal),
        .how = {.package = request->package ? arena_strdup(arena, request->package) : NULL,
                .release = request->release,
                .profile = request->profile ? arena_strdup(arena, request->profile) : NULL},
        .names = arena_adopt(arena, id_names_create(), (GDestroyNotify)id_names_destroy),
        .code_models = arena_table(arena, g_bytes_hash, g_bytes_equal),
        .request = request,
        .context = context,
    };
    return planner;
}

static void publish(struct planner *planner)
{
    struct launch_plan *plan = &planner->plan;
    plan->runs = (const struct launch_run *)planner->runs->data;
    plan->run_count = planner->runs->len;
    planner_publish(planner, plan);
}

struct launch_plan *launch_prepare(const struct launch_request *request,
                                   const struct launch_context *context, GError **error)
{
    struct planner *planner = planner_create(request, context);
    g_autoptr(launch_plan) plan = &planner->plan;
    if (!labels_load(planner->names, request->program, context, error) ||
        !add_abis(planner, error) || !plan_runs(planner, error) || !add_objects(planner, error) ||
        !finish_runs(planner, error) || !file_check_outputs(error))
        return NULL;
    publish(planner);
    return g_steal_pointer(&plan);
}

struct launch_plan *launch_prepare_replay(struct replay *replay, const struct launch_plan *sources,
                                          const struct launch_context *context, GError **error)
{
    struct launch_request request = {.goal = LAUNCH_TRANSACTION};
    struct planner *planner = planner_create(&request, context);
    g_autoptr(launch_plan) plan = &planner->plan;
    plan->finder = sources->finder;
    planner->borrows_finder = true;
    id_names_add_all(planner->names, sources->names);
    for (size_t i = 0; i < sources->model_count; i++)
        g_ptr_array_add(planner->models, model_ref(sources->models[i]));
    g_array_append_vals(planner->abis, sources->abis, (guint)sources->abi_count);
    if (!plan_replay(planner, replay, NULL, error))
        return NULL;
    publish(planner);
    return g_steal_pointer(&plan);
}

void launch_plan_destroy(struct launch_plan *plan)
{
    struct planner *planner = (struct planner *)plan;
    if (!planner)
        return;
    if (!planner->borrows_finder)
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
        bool is_callee = g_strcmp0(model->name, run->package) == 0 && run->call;
        bool is_own = model == run->model, is_twin = has_same_code(run->model, model);
        for (const struct model *const *own = run->contracts; own && *own; own++) {
            is_own |= model == *own;
            is_twin |= has_same_code(*own, model);
        }
        if (is_own || !is_twin)
            g_ptr_array_insert(models, is_callee ? 0 : -1, (void *)model);
    }
    return models;
}

struct tx *launch_run_transaction(const struct launch_run *run, GError **error)
{
    g_autoptr(GBytes) bytes = plan_transaction_bytes(run);
    return tx_decode(tx_bytes_data(bytes), tx_bytes_size(bytes), error);
}
