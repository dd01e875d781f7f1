#include "host/find/search.h"

#include "host/build/build.h"
#include "host/build/profile.h"
#include "host/find/below.h"
#include "host/find/likeness.h"
#include "host/model/code.h"
#include "host/object/identify.h"
#include "host/object/object.h"

// The user did not ask for this build, and so not for its warnings.
static void report_progress(void *user, enum launch_message kind, const char *text)
{
    if (kind != LAUNCH_COMPILER)
        launch_report(user, kind, "%s", text);
}

static bool is_cancelled(void *user)
{
    return launch_is_cancelled(user);
}

static struct model *build_model(const struct search *search, const char *workspace,
                                 const struct package *package, const char *profile, GError **error)
{
    struct launch_context quiet = *search->context;
    quiet.report = report_progress;
    quiet.cancelled = is_cancelled;
    quiet.user = (void *)search->context;
    struct build_request request = {
        .path = workspace, .package = package->name, .profile = profile};
    g_autoptr(build) built = build_project(&request, &quiet, error);
    return built ? object_load(build_find(built, package->directory, false)->object, error) : NULL;
}

static const struct candidate *build_once(struct search *search, const char *workspace,
                                          const struct package *package, const char *profile)
{
    char *key = arena_printf(search->arena, "%s %s", profile, package->directory);
    struct candidate *candidate = g_hash_table_lookup(search->builds, key);
    if (candidate)
        return candidate;
    candidate = ARENA_NEW(search->arena, struct candidate, 1);
    candidate->label = arena_printf(search->arena, CANDIDATE_BUILD, profile, package->name);
    struct model *model =
        build_model(search, workspace, package, profile, search->failure ? NULL : &search->failure);
    if (model)
        candidate->model = arena_adopt(search->arena, model, (GDestroyNotify)model_destroy);
    g_hash_table_insert(search->builds, key, candidate);
    return candidate;
}

static unsigned judge(const struct package *package, GBytes *code, enum program_kind kind,
                      const char *name)
{
    if (package->kind == PROGRAM_LIBRARY || (kind != PROGRAM_UNKNOWN && kind != package->kind) ||
        (name && !g_str_equal(name, package->name)))
        return 0;
    return likeness_of_package(package, code);
}

static const GPtrArray *packages_below(struct search *search, const char *directory)
{
    if (!search->below)
        search->below = arena_table(search->arena, g_str_hash, g_str_equal);
    GPtrArray *packages = g_hash_table_lookup(search->below, directory);
    if (!packages) {
        packages = arena_adopt(search->arena, packages_find_below(directory),
                               (GDestroyNotify)g_ptr_array_unref);
        g_hash_table_insert(search->below, arena_strdup(search->arena, directory), packages);
    }
    return packages;
}

// A package that may be the code's.
struct suspect {
    const struct package *package;
    const char *workspace;
    char **profiles; // those that are left to try
};

// A build can take a minute, so only the likeliest packages are tried.
static GArray *choose_suspects(struct arena *arena, const GPtrArray *packages, GBytes *code,
                               enum program_kind kind, const char *name)
{
    GArray *suspects = arena_array(arena, sizeof(struct suspect));
    unsigned best = LIKENESS_POSSIBLE;
    for (guint i = 0; i < packages->len; i++) {
        const struct package *package = packages->pdata[i];
        unsigned likeness = judge(package, code, kind, name);
        if (likeness < best)
            continue;
        if (likeness > best)
            g_array_set_size(suspects, 0);
        best = likeness;
        char *workspace = arena_adopt(arena, package_find_workspace(package->directory), g_free);
        char **profiles = arena_adopt(arena, profile_names(workspace), (GDestroyNotify)g_strfreev);
        g_array_append_val(suspects, ((struct suspect){package, workspace, profiles}));
    }
    return suspects;
}

// Takes turns between them, so that all are tried in the likeliest profile first.
static const struct model *try_suspects(struct search *search, GArray *suspects, GBytes *code)
{
    for (guint i = 0; i < suspects->len && !launch_is_cancelled(search->context); i++) {
        struct suspect suspect = g_array_index(suspects, struct suspect, i);
        const struct candidate *built =
            build_once(search, suspect.workspace, suspect.package, *suspect.profiles++);
        if (!built->model)
            continue;
        if (model_matches_code(built->model, tx_bytes_data(code), tx_bytes_size(code)) &&
            identify_constants(built->model, code))
            return built->model;
        candidates_add(search->tried, *built);
        if (*suspect.profiles)
            g_array_append_val(suspects, suspect);
    }
    return NULL;
}

const struct model *search_project(struct search *search, const char *directory, GBytes *code,
                                   enum program_kind kind, const char *name)
{
    g_autofree char *root = package_find_root(directory, NULL);
    g_autofree char *workspace = root ? package_find_workspace(root) : NULL;
    g_autoptr(GPtrArray) members = root ? package_load_members(workspace, NULL, NULL) : NULL;
    g_autoptr(arena) scratch = arena_create();
    GPtrArray *packages = arena_pointer_array(scratch);
    if (members)
        g_ptr_array_extend(packages, members, NULL, NULL);
    if (search->looks_below)
        g_ptr_array_extend(packages, (GPtrArray *)packages_below(search, directory), NULL, NULL);
    return try_suspects(search, choose_suspects(scratch, packages, code, kind, name), code);
}
