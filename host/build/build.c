// Decides what to build, and runs a forc for each product that is out of date.
//
// Each product takes a run of its own, because forc writes one source map however many programs it
// compiles. The runs go side by side.
#include "host/build/build.h"

#include "common/file.h"
#include "common/file_guard.h"
#include "host/build/cache.h"
#include "host/build/inputs.h"
#include "host/build/product.h"
#include "host/build/profile.h"
#include "host/build/recipe.h"
#include "host/build/toolchain.h"

// A forc on the standard library takes about half a gigabyte.
enum { MAX_RUNS_AT_ONCE = 4 };

struct job {
    struct product_site site;
    bool is_dependency;
    struct cache_lock *lock;
    struct forc_run *run;
    struct timespec started;
    struct build_product *product; // once it is done
};

struct builder {
    struct arena *arena;
    struct forc_tool tool;
    const char *workspace; // the root's, or the root itself
    const char *profile;   // its definition there
    char *recipe;
    bool knows_version;
    bool has_planned; // a forc has written the lock file, which two at once would race to do
    bool is_waiting;
    GPtrArray *jobs;
};

static void job_destroy(void *pointer)
{
    struct job *job = pointer;
    forc_run_destroy(job->run);
    cache_unlock(job->lock);
    product_destroy(job->product);
    g_free(job);
}

static char *keep(struct builder *builder, char *text)
{
    return text ? arena_adopt(builder->arena, text, g_free) : NULL;
}

// forc takes the newest commit of a branch at each build, and notes it in the lock file. NULL
// unless the root's has such a dependency.
static const char *find_moving_lock(struct builder *builder)
{
    char *path = keep(builder, g_build_filename(builder->workspace, LOCK_NAME, NULL));
    g_autofree char *text = file_read(path, TOML_MAX_SIZE, &(size_t){0}, NULL);
    return text && (strstr(text, "?branch=") || strstr(text, "?default-branch")) ? path : NULL;
}

// forc compiles a dependency with the compiler, profile and commits of the root, which may not be
// those that it would have by itself. Such a build has a folder of its own.
static void add_job(struct builder *builder, const struct package *package, bool tests,
                    bool is_dependency)
{
    const struct forc_tool *tool = &builder->tool;
    g_autofree char *workspace = is_dependency ? package_find_workspace(package->directory) : NULL;
    bool is_outside = workspace && !g_str_equal(workspace, builder->workspace);
    g_autofree char *own_profile = is_outside ? profile_definition(workspace, tool->profile) : NULL;
    const char *profile =
        is_outside && !g_str_equal(own_profile, builder->profile) ? builder->profile : NULL;
    const char *lock = is_outside ? find_moving_lock(builder) : NULL;
    g_autofree char *toolchain = toolchain_find_file(tool->directory);
    g_autofree char *variant =
        g_strconcat(toolchain ?: "", lock ?: "", profile ? "\n" : "", profile, NULL);
    struct job *job = g_new0(struct job, 1);
    job->site = (struct product_site){
        .package = package,
        .tests = tests,
        .profile = profile,
        .root_lock = lock,
        .folder =
            keep(builder, cache_folder(tool->context, package, tool->profile, variant, tests)),
    };
    job->is_dependency = is_dependency;
    g_ptr_array_add(builder->jobs, job);
}

static bool has_plain_job(const struct builder *builder, const char *directory)
{
    for (guint i = 0; i < builder->jobs->len; i++) {
        const struct job *job = builder->jobs->pdata[i];
        if (!job->site.tests && g_str_equal(job->site.package->directory, directory))
            return true;
    }
    return false;
}

static void note_inputs(const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++)
        file_note_input(paths->pdata[i]);
}

static bool complete(struct builder *builder, struct job *job, struct build_product *product,
                     GError **error)
{
    job->product = product;
    note_inputs(product->inputs);
    if (product->notice)
        forc_tool_report_once(&builder->tool, LAUNCH_NOTE, product->notice);
    product->is_dependency = job->is_dependency;
    g_clear_pointer(&job->run, forc_run_destroy);
    g_clear_pointer(&job->lock, cache_unlock);
    for (guint i = 0; i < product->calls->len; i++) {
        struct build_dependency *call = &g_array_index(product->calls, struct build_dependency, i);
        if (has_plain_job(builder, call->directory))
            continue;
        struct package *callee = package_load(call->directory, error);
        if (!callee)
            return false;
        arena_adopt(builder->arena, callee, (GDestroyNotify)package_destroy);
        // Since the product was built, a link may have come to stand where the package was.
        call->directory = arena_strdup(product->arena, callee->directory);
        if (!has_plain_job(builder, call->directory))
            add_job(builder, callee, false, true);
    }
    return true;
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
    g_free(builder->recipe);
    builder->recipe = recipe_make(tool, builder->profile);
    return true;
}

static bool start_run(struct builder *builder, struct job *job, GError **error)
{
    struct forc_tool *tool = &builder->tool;
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    inputs_add_package(inputs, job->site.package);
    inputs_add_surroundings(inputs, job->site.package);
    note_inputs(inputs);
    if (!file_check_outputs(error) || (!builder->knows_version && !learn_version(builder, error)))
        return false;
    job->site.recipe = builder->recipe;
    clock_gettime(CLOCK_REALTIME, &job->started);
    job->run = forc_run_start(tool, job->site.package, job->site.tests, job->site.profile,
                              job->lock->outputs, error);
    return job->run != NULL;
}

// Takes the product from the cache, or starts forc, or leaves the job to wait for another build.
static bool begin(struct builder *builder, struct job *job, GError **error)
{
    job->site.recipe = builder->recipe;
    struct build_product *cached = product_load(&job->site);
    if (!cached && !cache_try_lock(job->site.folder, job->site.package, &job->lock, error))
        return false;
    if (job->lock)
        cached = product_load(&job->site);
    if (cached)
        return complete(builder, job, cached, error);
    if (job->lock)
        return start_run(builder, job, error);
    if (!builder->is_waiting)
        launch_report(builder->tool.context, LAUNCH_PROGRESS, "Waiting for another build of %s",
                      job->site.package->name);
    builder->is_waiting = true;
    return true;
}

static bool follow(struct builder *builder, struct job *job, GError **error)
{
    forc_run_follow(job->run);
    builder->has_planned |= job->run->units->len > 0 || job->run->child->ended;
    if (!job->run->child->ended)
        return true;
    if (forc_run_was_refused(job->run)) {
        // The job then begins again.
        builder->tool.refuses_listing = true;
        builder->has_planned = false;
        g_clear_pointer(&job->run, forc_run_destroy);
        g_clear_pointer(&job->lock, cache_unlock);
        return true;
    }
    if (!forc_run_finish(job->run, error))
        return false;
    struct build_product *product =
        product_make(&job->site, job->run, job->lock->outputs, &job->started, error);
    return product && complete(builder, job, product, error);
}

// Whether a forc of this build has yet to get past fuelup.
static bool holds_turn(const struct builder *builder)
{
    for (guint i = 0; i < builder->jobs->len; i++) {
        const struct job *job = builder->jobs->pdata[i];
        if (job->run && job->run->turn >= 0)
            return true;
    }
    return false;
}

// Moves each job on as far as it goes without waiting, and lists the children to wait for.
static bool advance(struct builder *builder, GPtrArray *running, bool *done, GError **error)
{
    for (guint i = 0; i < builder->jobs->len; i++) {
        struct job *job = builder->jobs->pdata[i];
        if (job->run && !follow(builder, job, error))
            return false;
        if (job->run)
            g_ptr_array_add(running, job->run->child);
    }
    guint room = builder->has_planned ? MIN(g_get_num_processors(), MAX_RUNS_AT_ONCE) : 1;
    *done = true;
    for (guint i = 0; i < builder->jobs->len; i++) {
        struct job *job = builder->jobs->pdata[i];
        if (!job->product && !job->run && running->len < room && !holds_turn(builder)) {
            if (!begin(builder, job, error))
                return false;
            if (job->run)
                g_ptr_array_add(running, job->run->child);
        }
        *done = *done && job->product;
    }
    return true;
}

static bool run_jobs(struct builder *builder, GError **error)
{
    for (;;) {
        g_autoptr(GPtrArray) running = g_ptr_array_new();
        bool done = false;
        if (!advance(builder, running, &done, error))
            return false;
        if (done)
            return true;
        if (!child_poll((struct child **)running->pdata, running->len, builder->tool.context,
                        error))
            return false;
    }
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

static bool add_members(struct builder *builder, const GPtrArray *members, bool tests,
                        GError **error)
{
    for (guint i = 0; i < members->len; i++) {
        const struct package *member = members->pdata[i];
        if (tests)
            add_job(builder, member, true, false);
        if (tests ? member->kind == PROGRAM_CONTRACT : member->kind != PROGRAM_LIBRARY)
            add_job(builder, member, false, false);
    }
    return builder->jobs->len > 0 ||
           error_fail(error, "%s is a library, which has no code of its own: try --tests",
                      ((struct package *)members->pdata[0])->name);
}

static void builder_clear(struct builder *builder)
{
    g_ptr_array_unref(builder->jobs);
    g_hash_table_unref(builder->tool.reported);
    g_free(builder->tool.path);
    g_free(builder->recipe);
    arena_destroy(builder->arena);
}

struct build *build_project(const struct build_request *request,
                            const struct launch_context *context, GError **error)
{
    g_autofree char *path = launch_absolute_path(context, request->path ? request->path : ".");
    g_autofree char *root = package_find_root(path, error);
    g_autoptr(GPtrArray) members =
        root ? package_load_members(root, request->package, error) : NULL;
    const char *profile = members ? choose_profile(request, root, error) : NULL;
    char *forc = profile ? compiler_find(context, error) : NULL;
    if (!forc)
        return NULL;

    __attribute__((cleanup(builder_clear))) struct builder builder = {
        .arena = arena_create(),
        .tool = {.context = context,
                 .path = forc,
                 .directory = root,
                 .profile = profile,
                 .tests = request->tests},
        .jobs = g_ptr_array_new_with_free_func(job_destroy),
    };
    builder.tool.reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    builder.workspace = keep(&builder, package_find_workspace(root));
    builder.profile = keep(&builder, profile_definition(root, profile));
    builder.recipe = recipe_make(&builder.tool, builder.profile);
    if (!add_members(&builder, members, request->tests, error) || !run_jobs(&builder, error))
        return NULL;

    struct build *build = g_new(struct build, 1);
    build->root = g_steal_pointer(&root);
    build->products = g_ptr_array_new_with_free_func((GDestroyNotify)product_destroy);
    for (guint i = 0; i < builder.jobs->len; i++) {
        struct job *job = builder.jobs->pdata[i];
        g_ptr_array_add(build->products, g_steal_pointer(&job->product));
    }
    return build;
}

void build_destroy(struct build *build)
{
    if (!build)
        return;
    g_free(build->root);
    g_ptr_array_unref(build->products);
    g_free(build);
}

const struct build_product *build_find(const struct build *build, const char *directory,
                                       bool has_tests)
{
    for (guint i = 0; i < build->products->len; i++) {
        const struct build_product *product = build->products->pdata[i];
        if (product->has_tests == has_tests && g_str_equal(product->directory, directory))
            return product;
    }
    return NULL;
}
