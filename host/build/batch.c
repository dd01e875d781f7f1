// One run of forc for many products, so that it compiles the standard library only once.
//
// forc builds one package or a whole workspace. For any other choice of packages we write a
// workspace of our own, whose members are the user's folders.
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/file.h"
#include "host/build/builder.h"
#include "host/build/inputs.h"
#include "host/build/stand_in.h"
#include "host/forc/files/texts.h"

struct batch {
    struct builder *builder;
    struct arena *arena;
    GPtrArray *jobs;
    GHashTable *packages; // by name, which forc wants to be unique
    bool tests;
    bool has_outsider;
    bool may_choose_members;
};

static bool mentions_tests(const struct package *package)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    inputs_add_package(paths, package);
    for (guint i = 0; i < paths->len; i++)
        if (package_file_has_tests(paths->pdata[i]))
            return true;
    return false;
}

static bool can_join(const struct batch *batch, const struct build_job *job)
{
    const struct builder *builder = batch->builder;
    const struct build_job *first = batch->jobs->pdata[0];
    const struct package *package = job->site.package;
    if (!compiler_has_listing(builder->tool.version) || builder->takes_one_at_a_time ||
        first->site.profile || job->site.profile)
        return false;
    // A listing that we may misread is checked against the map, which a restored contract lacks.
    bool can_restore = !job->needs_own_run && !compiler_is_unknown(builder->tool.version);
    if (job->site.tests ? !batch->tests : batch->tests && !can_restore)
        return false;
    const struct package *namesake = g_hash_table_lookup(batch->packages, package->name);
    if (namesake)
        return g_str_equal(namesake->directory, package->directory);
    // As a member it would be built with its tests, which need not compile in a dependency.
    if (job->is_outside && batch->tests && mentions_tests(package))
        return false;
    return batch->may_choose_members ||
           (builder->wants_workspace && !job->is_outside && !first->is_outside);
}

static void gather(struct batch *batch, const GPtrArray *jobs)
{
    for (guint i = 0; i < jobs->len; i++) {
        struct build_job *job = jobs->pdata[i];
        if (i > 0 && !can_join(batch, job))
            continue;
        g_ptr_array_add(batch->jobs, job);
        g_hash_table_insert(batch->packages, job->site.package->name, (void *)job->site.package);
        batch->has_outsider |= job->is_outside;
    }
}

// Each member still takes its patches from the workspace that it lies in.
static bool write_workspace(const struct batch *batch, const char *folder, GError **error)
{
    g_autoptr(GString) text = g_string_new("[workspace]\nmembers = [\n");
    g_autoptr(GList) packages = g_hash_table_get_values(batch->packages);
    for (const GList *package = packages; package; package = package->next) {
        toml_append_string(text, ((const struct package *)package->data)->directory);
        g_string_append(text, ",\n");
    }
    g_string_append(text, "]\n");
    g_autofree char *manifest = manifest_path(folder);
    g_autofree char *their_lock = g_build_filename(batch->builder->workspace, LOCK_NAME, NULL);
    g_autofree char *our_lock = g_build_filename(folder, LOCK_NAME, NULL);
    size_t size = 0;
    g_autofree char *pins = file_read(their_lock, TOML_MAX_SIZE, &size, NULL);
    return file_write_cache(manifest, text->str, text->len, error) &&
           (!pins || file_write_cache(our_lock, pins, size, error));
}

// Gives the folder of the manifest for forc, and adds those of the packages that it will write.
static const char *choose_manifest(const struct batch *batch, const char *folder,
                                   GHashTable *members, GError **error)
{
    const struct builder *builder = batch->builder;
    struct build_job *first = batch->jobs->pdata[0];
    guint count = g_hash_table_size(batch->packages);
    if (first->site.profile) {
        char *copy = stand_in_write(first->site.package, first->site.profile, folder, error);
        if (copy)
            g_hash_table_add(members, arena_adopt(builder->arena, copy, g_free));
        return first->materials.stand_in = copy;
    }
    for (guint i = 0; i < batch->jobs->len; i++)
        g_hash_table_add(members,
                         ((struct build_job *)batch->jobs->pdata[i])->site.package->directory);
    if (count == 1)
        return first->site.package->directory;
    if (!builder->wants_workspace || batch->has_outsider ||
        (batch->may_choose_members && count < builder->member_count))
        return write_workspace(batch, folder, error) ? folder : NULL;
    for (guint i = 0; i < builder->build.members->len; i++)
        g_hash_table_add(members, ((struct package *)builder->build.members->pdata[i])->directory);
    return builder->workspace;
}

// A member that is up to date may be compiled again for the sake of another.
static GHashTable *list_settled(const struct batch *batch)
{
    GHashTable *names = arena_table(batch->arena, g_str_hash, g_str_equal);
    const GPtrArray *jobs = batch->builder->jobs;
    for (guint i = 0; i < jobs->len; i++) {
        const struct build_job *job = jobs->pdata[i];
        if (job->stage == JOB_DONE &&
            !g_hash_table_contains(batch->packages, job->product->package))
            g_hash_table_add(names, job->site.package->name);
    }
    return names;
}

// Clears `*has_all` if another build has taken one of the jobs.
static bool lock_again(const struct batch *batch, bool *has_all, GError **error)
{
    for (guint i = 0; i < batch->jobs->len && *has_all; i++) {
        struct build_job *job = batch->jobs->pdata[i];
        if (!cache_try_lock(job->site.folder, job->site.package, &job->lock, error))
            return false;
        *has_all = job->lock != NULL;
    }
    return true;
}

bool batch_compile(struct builder *builder, const GPtrArray *jobs, GPtrArray *compiled,
                   GError **error)
{
    const struct build_job *first = jobs->pdata[0];
    g_autoptr(arena) scratch = arena_create();
    struct batch batch = {
        .builder = builder,
        .arena = scratch,
        .jobs = arena_pointer_array(scratch),
        .packages = arena_table(scratch, g_str_hash, g_str_equal),
        .tests = first->site.tests,
        // Any member may define the profile, and the root's lock file must see a branch move.
        .may_choose_members = !*builder->profile && !builder->follows_branch,
    };
    gather(&batch, jobs);
    struct forc_hold *hold = forc_hold_is_on(builder->hold) ? builder->hold : NULL;
    if (hold && first->site.profile)
        return error_fail(error, "forc cannot be held at a copy of the sources");
    struct forc_order order = {
        .is_workspace = g_hash_table_size(batch.packages) > 1,
        .tests = batch.tests,
        .folder = arena_printf(scratch, "%s/run", hold ? hold->folder : first->lock->outputs),
        .hold = hold,
        .settled = list_settled(&batch),
    };
    struct product_materials shared = {
        .hold = hold,
        .texts = source_texts_create(builder->arena),
        .inputs = input_memo_create(builder->arena),
    };
    clock_gettime(CLOCK_REALTIME, &shared.started);
    for (guint i = 0; i < batch.jobs->len; i++) {
        struct build_job *job = batch.jobs->pdata[i];
        job->materials = shared;
        job->materials.is_restored = batch.tests && !job->site.tests;
        order.prints_bytecode |= job->materials.is_restored;
    }
    if (mkdir(order.folder, 0700) != 0)
        return error_fail(error, "cannot create %s: %s", order.folder, g_strerror(errno));
    GHashTable *members = arena_table(scratch, g_str_hash, g_str_equal);
    order.directory = choose_manifest(&batch, order.folder, members, error);
    order.is_attempt = order.directory == order.folder;
    // A held run may wait for hours, and must not keep other builds waiting too.
    for (guint i = 0; hold && i < jobs->len; i++)
        g_clear_pointer(&((struct build_job *)jobs->pdata[i])->lock, cache_unlock);
    g_autoptr(forc_run) run =
        order.directory ? forc_run_build(&builder->tool, &order, error) : NULL;
    bool has_locks = true;
    if (!run || (hold && !lock_again(&batch, &has_locks, error)))
        return false;
    if (!has_locks)
        return true;
    builder->follows_branch |=
        lock_follows_branch(order.is_attempt ? order.folder : builder->workspace);
    // The root's lock file was out of date, and only a run on the user's own manifest renews it.
    if (order.is_attempt && builder->follows_branch)
        return true;
    // forc stumbles over members whose path dependencies share a name, and one that is newer than
    // we know may write a workspace in another way.
    if (order.is_workspace && run->maps->len != g_hash_table_size(members)) {
        builder->takes_one_at_a_time = true;
        return true;
    }
    return unpack_run(builder, &order, run, members, batch.jobs, compiled, error);
}
