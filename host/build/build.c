// Takes each product from the cache, or else has it compiled and converted.
#include <unistd.h>

#include "common/file.h"
#include "common/file_guard.h"
#include "host/build/builder.h"
#include "host/build/inputs.h"
#include "host/build/profile.h"
#include "host/build/recipe.h"
#include "host/build/toolchain.h"

enum { PATIENCE_US = 100 * G_TIME_SPAN_MILLISECOND };

static char *keep(struct builder *builder, char *text)
{
    return arena_adopt(builder->arena, text, g_free);
}

static void note_inputs(const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++)
        file_note_input(paths->pdata[i]);
}

static bool complete(struct builder *builder, struct build_job *job, GError **error)
{
    struct build_product *product = job->product;
    job->stage = JOB_DONE;
    note_inputs(product->inputs);
    if (product->notice)
        forc_tool_report_once(&builder->tool, LAUNCH_NOTE, product->notice);
    product->is_dependency = job->is_dependency;
    g_ptr_array_set_size(job->callees, 0);
    for (guint i = 0; i < product->calls->len; i++) {
        struct build_dependency *call = &g_array_index(product->calls, struct build_dependency, i);
        const struct build_job *callee = jobs_add_callee(builder, job, call->directory, error);
        if (!callee)
            return false;
        call->directory = arena_strdup(product->arena, callee->site.package->directory);
    }
    return true;
}

static void reopen(struct build_job *job)
{
    g_clear_pointer(&job->product, product_destroy);
    g_clear_error(&job->failure);
    job->is_converted = false;
    job->stage = JOB_OPEN;
}

static bool learn_version(struct builder *builder, GError **error)
{
    struct forc_tool *tool = &builder->tool;
    cache_prune(tool->context);
    AUTO_CLOSE int turn = -1;
    if (!toolchain_take_turn(tool->path, tool->directory, tool->context, &turn, error) ||
        !compiler_read_version(tool->path, tool->directory, tool->context, &tool->version, error))
        return false;
    builder->knows_version = true;
    // fuelup may have installed the toolchain just now.
    builder->recipe = keep(builder, recipe_make(tool, builder->profile));
    return true;
}

// Runs on a thread of the pool.
static void convert(void *pointer, void *user)
{
    struct build_job *job = pointer;
    struct builder *builder = user;
    job->product = product_make(&job->site, &job->materials, &job->failure);
    g_clear_pointer(&job->lock, cache_unlock);
    g_mutex_lock(&builder->mutex);
    job->is_converted = true;
    g_cond_broadcast(&builder->news);
    g_mutex_unlock(&builder->mutex);
}

static bool start_conversion(struct builder *builder, struct build_job *job, GError **error)
{
    const GPtrArray *dependencies = job->materials.dependencies;
    for (guint i = 0; i < dependencies->len; i++) {
        const struct package *package = dependencies->pdata[i];
        if (package->kind == PROGRAM_CONTRACT &&
            !jobs_add_callee(builder, job, package->directory, error))
            return false;
    }
    if (!builder->converters)
        builder->converters =
            g_thread_pool_new(convert, builder, (int)g_get_num_processors(), true, error);
    if (!builder->converters)
        return false;
    job->site.recipe = builder->recipe;
    job->stage = JOB_CONVERTING;
    return g_thread_pool_push(builder->converters, job, error);
}

static bool compile(struct builder *builder, const GPtrArray *stale, GError **error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < stale->len; i++) {
        const struct build_job *job = stale->pdata[i];
        inputs_add_package(inputs, job->site.package);
        inputs_add_surroundings(inputs, job->site.package);
    }
    note_inputs(inputs);
    g_autoptr(GPtrArray) compiled = g_ptr_array_new();
    if (!file_check_outputs(error) || (!builder->knows_version && !learn_version(builder, error)) ||
        !batch_compile(builder, stale, compiled, error))
        return false;
    // In the order in which they will be awaited, not in forc's.
    for (guint i = 0; i < stale->len; i++)
        if (g_ptr_array_find(compiled, stale->pdata[i], NULL) &&
            !start_conversion(builder, stale->pdata[i], error))
            return false;
    // What was up to date may not be so now.
    for (guint i = 0; builder->follows_branch && i < builder->jobs->len; i++) {
        struct build_job *job = builder->jobs->pdata[i];
        if (job->stage == JOB_DONE && !job->product->rebuilt && !builder->has_started)
            reopen(job);
    }
    return true;
}

// NULL if it is out of date, or is about to be.
static struct build_product *load(const struct builder *builder, const struct build_job *job)
{
    struct build_product *product = product_load(&job->site);
    g_autofree char *foreseen =
        forc_hold_is_on(builder->hold) ? manifest_path(builder->hold->package->directory) : NULL;
    if (product && foreseen &&
        g_ptr_array_find_with_equal_func(product->inputs, foreseen, g_str_equal, NULL))
        g_clear_pointer(&product, product_destroy);
    return product;
}

// Takes what is up to date from the cache, and locks the rest and adds it to `stale`. Stops at a
// job that another build holds, and sets `*busy_ret` to it.
static bool take_stock(struct builder *builder, GPtrArray *stale, const struct build_job **busy_ret,
                       GError **error)
{
    // A lock is an open file.
    size_t most = (size_t)sysconf(_SC_OPEN_MAX) / 2;
    for (guint i = 0; i < builder->jobs->len && stale->len < most && !*busy_ret; i++) {
        struct build_job *job = builder->jobs->pdata[i];
        if (job->stage != JOB_OPEN)
            continue;
        job_find_site(builder, job);
        job->product = load(builder, job);
        if (!job->product &&
            !cache_try_lock(job->site.folder, job->site.package, &job->lock, error))
            return false;
        if (job->lock)
            job->product = load(builder, job);
        if (job->product && !complete(builder, job, error))
            return false;
        if (!job->product && job->lock)
            g_ptr_array_add(stale, job);
        else if (!job->product)
            *busy_ret = job;
    }
    return true;
}

static void unlock_idle_jobs(const struct builder *builder)
{
    for (guint i = 0; i < builder->jobs->len; i++) {
        struct build_job *job = builder->jobs->pdata[i];
        if (job->stage != JOB_CONVERTING)
            g_clear_pointer(&job->lock, cache_unlock);
    }
}

// Goes on until no job is open. It holds no lock while it waits for another.
static bool compile_all(struct builder *builder, GError **error)
{
    for (bool has_told = false;;) {
        g_autoptr(GPtrArray) stale = g_ptr_array_new();
        const struct build_job *busy = NULL;
        bool ok = take_stock(builder, stale, &busy, error) &&
                  (busy || stale->len == 0 || compile(builder, stale, error));
        unlock_idle_jobs(builder);
        if (!ok || (!busy && stale->len == 0))
            return ok;
        if (launch_is_cancelled(builder->tool.context))
            return error_fail(error, "cancelled");
        if (busy && !has_told)
            launch_report(builder->tool.context, LAUNCH_PROGRESS, "Waiting for another build of %s",
                          busy->site.package->name);
        has_told |= busy != NULL;
        if (busy)
            g_usleep(PATIENCE_US);
    }
}

static bool wait_for_conversion(struct builder *builder, const struct build_job *job,
                                GError **error)
{
    for (bool is_converted = false; !is_converted;) {
        if (launch_is_cancelled(builder->tool.context))
            return error_fail(error, "cancelled");
        g_mutex_lock(&builder->mutex);
        if (!job->is_converted)
            g_cond_wait_until(&builder->news, &builder->mutex,
                              g_get_monotonic_time() + PATIENCE_US);
        is_converted = job->is_converted;
        g_mutex_unlock(&builder->mutex);
    }
    return true;
}

static bool await_job(struct builder *builder, struct build_job *job, GError **error)
{
    if (job->stage == JOB_OPEN && !compile_all(builder, error))
        return false;
    if (job->stage == JOB_CONVERTING) {
        if (!wait_for_conversion(builder, job, error))
            return false;
        // With forc's own map, a listing that is not understood still gives lines.
        if (!job->product && job->materials.is_restored) {
            reopen(job);
            job->needs_own_run = true;
            return await_job(builder, job, error);
        }
        if (!job->product)
            return error_fail(error, "%s", job->failure->message);
        if (!complete(builder, job, error))
            return false;
    }
    builder->build.products->pdata[job->index] = job->product;
    return true;
}

bool build_await(struct build *build, const char *directory, GError **error)
{
    struct builder *builder = (struct builder *)build;
    for (guint i = 0; i < builder->jobs->len; i++) {
        struct build_job *job = builder->jobs->pdata[i];
        if (!g_str_equal(job->site.package->directory, directory))
            continue;
        if (!await_job(builder, job, error))
            return false;
        for (guint k = 0; k < job->callees->len; k++)
            if (!await_job(builder, job->callees->pdata[k], error))
                return false;
    }
    return true;
}

static const char *choose_profile(const struct build_request *request, const char *root,
                                  GError **error)
{
    if (!request->profile)
        return request->release ? PROFILE_RELEASE : PROFILE_DEBUG;
    if (request->release) {
        error_set(error, ERROR_USAGE,
                  "give either the release profile or a build profile, not both");
        return NULL;
    }
    // forc would build with the debug profile, under that name.
    g_auto(GStrv) names = profile_names(root);
    g_autofree char *list = g_strjoinv(", ", names);
    return g_strv_contains((const char *const *)names, request->profile)
               ? request->profile
               : error_null(error, "%s has no build profile named %s, only %s", root,
                            request->profile, list);
}

struct build *build_start(const struct build_request *request, const struct launch_context *context,
                          GError **error)
{
    g_autofree char *path = launch_absolute_path(context, request->path ? request->path : ".");
    g_autofree char *root = package_find_root(path, error);
    g_autoptr(GPtrArray) members =
        root ? package_load_members(root, request->package, error) : NULL;
    const char *profile = members ? choose_profile(request, root, error) : NULL;
    char *forc = profile ? compiler_find(context, error) : NULL;
    if (!forc)
        return NULL;

    struct arena *arena = arena_create();
    struct builder *builder = ARENA_NEW(arena, struct builder, 1);
    *builder = (struct builder){
        .build = {arena_strdup(arena, root), g_ptr_array_ref(members), arena_pointer_array(arena)},
        .arena = arena,
        .hold = request->hold,
        .tool = {.context = context,
                 .path = arena_adopt(arena, forc, g_free),
                 .profile = arena_strdup(arena, profile),
                 .tests = request->tests,
                 .reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)},
        .jobs = arena_pointer_array(arena),
        .plain_jobs = arena_table(arena, g_str_hash, g_str_equal),
    };
    g_mutex_init(&builder->mutex);
    g_cond_init(&builder->news);
    g_autoptr(build) started = &builder->build;
    builder->tool.directory = started->root;
    builder->workspace = keep(builder, package_find_workspace(root));
    builder->wants_workspace = !request->package && g_str_equal(root, builder->workspace);
    builder->follows_branch = lock_follows_branch(builder->workspace);
    builder->profile = keep(builder, profile_definition(root, profile));
    builder->recipe = keep(builder, recipe_make(&builder->tool, builder->profile));
    if (!jobs_add_members(builder, members, error) || !compile_all(builder, error))
        return NULL;
    builder->has_started = true;
    return g_steal_pointer(&started);
}

struct build *build_project(const struct build_request *request,
                            const struct launch_context *context, GError **error)
{
    g_autoptr(build) started = build_start(request, context, error);
    struct builder *builder = (struct builder *)started;
    for (guint i = 0; builder && i < builder->jobs->len; i++)
        if (!await_job(builder, builder->jobs->pdata[i], error))
            return NULL;
    return g_steal_pointer(&started);
}

void build_destroy(struct build *build)
{
    struct builder *builder = (struct builder *)build;
    if (!builder)
        return;
    if (builder->converters)
        g_thread_pool_free(builder->converters, launch_is_cancelled(builder->tool.context), true);
    for (guint i = 0; i < builder->jobs->len; i++) {
        struct build_job *job = builder->jobs->pdata[i];
        cache_unlock(job->lock);
        reopen(job);
    }
    g_mutex_clear(&builder->mutex);
    g_cond_clear(&builder->news);
    g_hash_table_unref(builder->tool.reported);
    g_ptr_array_unref(build->members);
    arena_destroy(builder->arena);
}

const struct build_product *build_find(const struct build *build, const char *directory,
                                       bool has_tests)
{
    for (guint i = 0; i < build->products->len; i++) {
        const struct build_product *product = build->products->pdata[i];
        if (product && product->has_tests == has_tests &&
            g_str_equal(product->directory, directory))
            return product;
    }
    return NULL;
}
