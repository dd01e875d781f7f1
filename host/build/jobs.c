// What a build has to make.
#include "common/file.h"
#include "host/build/builder.h"
#include "host/build/profile.h"
#include "host/build/toolchain.h"

bool lock_follows_branch(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LOCK_NAME, NULL);
    g_autofree char *text = file_read(path, TOML_MAX_SIZE, &(size_t){0}, NULL);
    return text && (strstr(text, "?branch=") || strstr(text, "?default-branch"));
}

// forc compiles a dependency with the compiler, profile and commits of the root, which may not be
// those that it would have by itself. Such a build has a folder of its own.
void job_find_site(const struct builder *builder, struct build_job *job)
{
    const struct forc_tool *tool = &builder->tool;
    struct product_site *site = &job->site;
    g_autofree char *own_profile =
        job->is_outside ? profile_definition(site->package->directory, tool->profile) : NULL;
    if (job->is_outside && !g_str_equal(own_profile, builder->profile))
        site->profile = builder->profile;
    if (job->is_outside && lock_follows_branch(builder->workspace))
        site->root_lock = arena_printf(builder->arena, "%s/" LOCK_NAME, builder->workspace);
    g_autofree char *toolchain = toolchain_find_file(tool->directory);
    g_autofree char *variant = g_strconcat(toolchain ?: "", site->root_lock ?: "",
                                           site->profile ? "\n" : "", site->profile, NULL);
    char *folder = cache_folder(tool->context, site->package, tool->profile, variant, site->tests);
    site->folder = arena_adopt(builder->arena, folder, g_free);
    site->recipe = builder->recipe;
}

static struct build_job *add_job(struct builder *builder, const struct package *package, bool tests)
{
    struct build_job *job = ARENA_NEW(builder->arena, struct build_job, 1);
    job->site = (struct product_site){.tool = &builder->tool, .package = package, .tests = tests};
    job->index = builder->jobs->len;
    job->callees = arena_pointer_array(builder->arena);
    g_ptr_array_add(builder->jobs, job);
    g_ptr_array_add(builder->build.products, NULL);
    if (!tests)
        g_hash_table_insert(builder->plain_jobs, package->directory, job);
    return job;
}

static struct build_job *need_contract(struct builder *builder, const char *directory,
                                       GError **error)
{
    struct build_job *job = g_hash_table_lookup(builder->plain_jobs, directory);
    struct package *package = job ? NULL : package_load(directory, error);
    if (!package)
        return job;
    arena_adopt(builder->arena, package, (GDestroyNotify)package_destroy);
    // Since the caller was built, a link may have come to stand where the package was.
    if ((job = g_hash_table_lookup(builder->plain_jobs, package->directory)))
        return job;
    g_autofree char *workspace = package_find_workspace(package->directory);
    job = add_job(builder, package, false);
    job->is_dependency = true;
    job->is_outside = !g_str_equal(workspace, builder->workspace);
    return job;
}

const struct build_job *jobs_add_callee(struct builder *builder, struct build_job *caller,
                                        const char *directory, GError **error)
{
    struct build_job *callee = need_contract(builder, directory, error);
    if (callee)
        g_ptr_array_add(caller->callees, callee);
    return callee;
}

// Contracts that are known beforehand can share their caller's run. forc tells of the others, and
// of what is wrong with these.
static void foresee_contracts(struct builder *builder)
{
    for (guint i = 0; i < builder->jobs->len; i++) {
        const struct build_job *job = builder->jobs->pdata[i];
        const GArray *all = package_dependencies(builder->arena, job->site.package);
        for (guint k = 0; k < all->len; k++) {
            const struct package_dependency *one =
                &g_array_index(all, struct package_dependency, k);
            g_autoptr(package) callee =
                one->is_contract && one->directory ? package_load(one->directory, NULL) : NULL;
            if (callee && callee->kind == PROGRAM_CONTRACT)
                need_contract(builder, one->directory, NULL);
        }
    }
}

bool jobs_add_members(struct builder *builder, const GPtrArray *members, GError **error)
{
    bool tests = builder->tool.tests;
    for (guint i = 0; i < members->len; i++) {
        const struct package *member = members->pdata[i];
        guint before = builder->jobs->len;
        if (tests)
            add_job(builder, member, true);
        if (tests ? member->kind == PROGRAM_CONTRACT : member->kind != PROGRAM_LIBRARY)
            add_job(builder, member, false);
        builder->member_count += builder->jobs->len > before;
    }
    foresee_contracts(builder);
    return builder->jobs->len > 0 ||
           error_fail(error, "%s is a library, which has no code of its own: try --tests",
                      ((struct package *)members->pdata[0])->name);
}
