#include "host/find/search.h"

#include "host/build/build.h"
#include "host/build/profile.h"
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
    struct model *model = build_model(search, workspace, package, profile, &search->failure);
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

const struct model *search_project(struct search *search, const char *directory, GBytes *code,
                                   enum program_kind kind, const char *name)
{
    g_autofree char *root = package_find_root(directory, NULL);
    g_autofree char *workspace = root ? package_find_workspace(root) : NULL;
    g_autoptr(GPtrArray) members = root ? package_load_members(workspace, NULL, NULL) : NULL;
    if (!members)
        return NULL;

    // A build can take a minute, so only the likeliest members are tried.
    unsigned best = LIKENESS_POSSIBLE;
    for (guint i = 0; i < members->len; i++)
        best = MAX(best, judge(members->pdata[i], code, kind, name));
    g_auto(GStrv) profiles = profile_names(workspace);
    for (char **profile = profiles; *profile; profile++) {
        for (guint i = 0; i < members->len; i++) {
            if (judge(members->pdata[i], code, kind, name) != best)
                continue;
            const struct candidate *built =
                build_once(search, workspace, members->pdata[i], *profile);
            if (!built->model)
                return NULL;
            if (model_matches_code(built->model, tx_bytes_data(code), tx_bytes_size(code)) &&
                identify_constants(built->model, code))
                return built->model;
            candidates_add(search->tried, *built);
        }
    }
    return NULL;
}
