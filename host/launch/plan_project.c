// The runs of a package, a workspace or a debug object.
#include "host/build/build.h"
#include "host/build/package.h"
#include "host/forc/convert.h"
#include "host/launch/plan_program.h"

static bool has_main(enum program_kind kind)
{
    return kind != PROGRAM_CONTRACT && kind != PROGRAM_LIBRARY;
}

static bool refuse_to_run(const char *name, enum program_kind kind, GError **error)
{
    return error_fail(error,
                      "%s is a %s, which has no main function: `fueldbg test` runs its tests%s",
                      name, kind == PROGRAM_CONTRACT ? "contract" : "library",
                      kind == PROGRAM_CONTRACT ? ", and `fueldbg call` a method" : "");
}

static bool deploy(struct stage *stage, const struct build *build, const char *directory,
                   const struct b256 *salt, struct b256 *id, GError **error)
{
    const struct build_product *product = build_find(build, directory, false);
    const struct model *model = planner_load_model(stage->planner, product->object, error);
    return model && stage_deploy(stage, model, product->slots, salt, id, error);
}

static bool deploy_dependencies(struct stage *stage, const struct build *build,
                                const struct build_product *product, GError **error)
{
    for (guint i = 0; i < product->calls->len; i++) {
        const struct build_dependency *callee =
            &g_array_index(product->calls, struct build_dependency, i);
        if (!deploy(stage, build, callee->directory, &callee->salt, &(struct b256){0}, error))
            return false;
    }
    return true;
}

static struct build *build_contract(const struct planner *planner, const char *directory,
                                    GError **error)
{
    struct build_request request = {directory, .release = planner->how.release,
                                    .profile = planner->how.profile};
    g_autoptr(build) built = build_project(&request, planner->context, error);
    const struct build_product *product = built ? build_find(built, directory, false) : NULL;
    if (built && (!product || product->kind != PROGRAM_CONTRACT))
        return error_null(error, "%s is not a contract", directory);
    return g_steal_pointer(&built);
}

const struct model *plan_build_contract(struct planner *planner, const char *directory,
                                        GError **error)
{
    g_autoptr(build) built = build_contract(planner, directory, error);
    return built ? planner_load_model(planner, build_find(built, directory, false)->object, error)
                 : NULL;
}

bool plan_deploy_package(struct stage *stage, const char *directory, struct b256 *id_ret,
                         GError **error)
{
    g_autoptr(build) built = build_contract(stage->planner, directory, error);
    return built && deploy_dependencies(stage, built, build_find(built, directory, false), error) &&
           deploy(stage, built, directory, &(struct b256){0}, id_ret, error);
}

// The dependencies come first, and then the contract under test, as built without its tests.
static bool plan_product(struct planner *planner, const struct build *build,
                         const struct build_product *product, GError **error)
{
    const struct model *model = planner_load_model(planner, product->object, error);
    g_autoptr(stage) chain = model ? stage_create(planner, error) : NULL;
    if (!chain || !deploy_dependencies(chain, build, product, error))
        return false;
    struct b256 id;
    if (!product->has_tests)
        return plan_main(planner, model, chain, error);
    bool is_contract = product->kind == PROGRAM_CONTRACT;
    if (product->hides_tests)
        return error_fail(error, "%s has lines only, which do not tell where its tests start",
                          model->name);
    if (is_contract && !deploy(chain, build, product->directory, &(struct b256){0}, &id, error))
        return false;
    plan_tests(planner, model, chain, is_contract ? &id : NULL);
    return true;
}

static bool plan_part(struct planner *planner, struct launch_parts *parts, GError **error)
{
    const struct build_product *tests = build_find(parts->build, parts->directory, true);
    planner->plan.root = arena_strdup(planner->arena, parts->build->root);
    planner->has_doubted_gas = parts->has_doubted_gas;
    if (tests->object && !plan_product(planner, parts->build, tests, error))
        return false;
    parts->has_doubted_gas = planner->has_doubted_gas;
    return plan_select_tests(planner, NULL, error);
}

static bool hand_out_parts(const struct planner *planner, struct build *build, GError **error)
{
    struct launch_parts *parts = planner->request->parts;
    parts->build = build;
    for (guint i = 0; i < build->members->len; i++) {
        parts->directory = ((const struct package *)build->members->pdata[i])->directory;
        struct launch_plan *part = build_await(build, parts->directory, error)
                                       ? launch_prepare(planner->request, planner->context, error)
                                       : NULL;
        if (!part)
            return false;
        parts->run_count += part->run_count;
        if (!parts->take(parts->user, part, error))
            return false;
    }
    return true;
}

// A name, a file or an object that the user gave has to be sought among all the members.
static bool can_go_in_parts(const struct launch_request *request)
{
    return request->parts && !request->test && !(request->objects && *request->objects) &&
           !g_str_has_suffix(request->program ?: "", ".sw");
}

static bool plan_build(struct planner *planner, const char *root, const char *package, bool tests,
                       GError **error)
{
    struct build_request request = {
        .path = root,
        .package = package,
        .release = planner->request->release,
        .profile = planner->request->profile,
        .tests = tests,
    };
    bool in_parts = tests && can_go_in_parts(planner->request);
    g_autoptr(build) built =
        (in_parts ? build_start : build_project)(&request, planner->context, error);
    if (!built)
        return false;
    if (in_parts)
        return hand_out_parts(planner, built, error);
    for (guint i = 0; i < built->products->len; i++) {
        const struct build_product *product = built->products->pdata[i];
        if (product->has_tests == tests && !product->is_dependency && product->object &&
            !plan_product(planner, built, product, error))
            return false;
    }
    return true;
}

static bool wants_tests(const struct launch_request *request, bool tests_are_likelier)
{
    if (request->goal != LAUNCH_ANY && request->goal != LAUNCH_ANY_TO_COUNT)
        return request->goal != LAUNCH_PROGRAM;
    bool has_arguments = request->arguments && request->arguments[0];
    return request->test || request->filter || (tests_are_likelier && !has_arguments);
}

bool plan_project(struct planner *planner, const char *path, GError **error)
{
    const struct launch_request *request = planner->request;
    if (request->parts && request->parts->build)
        return plan_part(planner, request->parts, error);
    g_autofree char *root = package_find_root(path, error);
    g_autoptr(GPtrArray) members =
        root ? package_load_members(root, request->package, error) : NULL;
    if (!members)
        return false;
    planner->plan.root = arena_strdup(planner->arena, root);

    g_autoptr(GPtrArray) runnable = g_ptr_array_new_null_terminated(0, NULL, true);
    bool counts_tests = false;
    for (guint i = 0; i < members->len; i++) {
        const struct package *member = members->pdata[i];
        if (has_main(member->kind))
            g_ptr_array_add(runnable, member->name);
        else if (request->goal == LAUNCH_ANY_TO_COUNT && member->kind == PROGRAM_CONTRACT)
            counts_tests = counts_tests || package_file_has_tests(member->entry);
    }
    const char *file = g_str_has_suffix(path, ".sw") ? path : NULL;
    if (wants_tests(request,
                    counts_tests || runnable->len == 0 || (file && package_file_has_tests(file))))
        return plan_build(planner, root, request->package, true, error) &&
               plan_select_tests(planner, file, error);
    if (runnable->len == 1)
        return plan_build(planner, root, runnable->pdata[0], false, error);

    const struct package *first = members->pdata[0];
    if (members->len == 1)
        return refuse_to_run(first->name, first->kind, error);
    if (runnable->len == 0)
        return error_fail(
            error, "the workspace has no script or predicate: `fueldbg test` runs its tests");
    g_autofree char *names = g_strjoinv(", ", (char **)runnable->pdata);
    return error_fail(error, "choose a program of the workspace with --package: %s", names);
}

bool plan_object(struct planner *planner, const char *path, GError **error)
{
    const struct model *model = planner_load_model(planner, path, error);
    g_autoptr(stage) chain = model ? stage_create(planner, error) : NULL;
    if (!chain)
        return false;
    if (!wants_tests(planner->request, model->test_count > 0))
        return has_main(model->kind) ? plan_main(planner, model, chain, error)
                                     : refuse_to_run(model->name, model->kind, error);
    if (!model->has_frames && model->test_count == 0)
        return error_fail(error, "%s has %s", model->name, FORC_PLAIN_NOTICE);
    if (model->test_count == 0)
        return error_fail(error, "%s holds no tests: make it with `fueldbg build --tests`", path);
    if (model->kind == PROGRAM_CONTRACT && !planner->request->state && !planner->node)
        launch_report(planner->context, LAUNCH_NOTE,
                      "the object does not hold the contract that its tests call: name the "
                      "package's folder in its place, or give --state");
    plan_tests(planner, model, chain, NULL);
    return plan_select_tests(planner, NULL, error);
}
