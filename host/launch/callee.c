#include "host/launch/callee.h"

#include "common/text.h"
#include "host/build/package.h"
#include "host/value/encoding.h"

// The folder of the contract that the user is in, or of the workspace's only one.
static char *find_own_package(const struct planner *planner, GError **error)
{
    const char *root = planner->plan.root;
    if (!root)
        return error_null(error, "this is no contract's package: run it in one, or give a "
                                 "contract's id and --node URL");
    g_autoptr(GPtrArray) members = package_load_members(root, planner->how.package, error);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, true);
    const struct package *found = NULL;
    for (guint i = 0; members && i < members->len; i++) {
        const struct package *member = members->pdata[i];
        if (member->kind == PROGRAM_CONTRACT || member->kind == PROGRAM_UNKNOWN)
            g_ptr_array_add(names, (found = member)->name);
    }
    if (!members || names->len == 1)
        return found ? g_strdup(found->directory) : NULL;
    if (names->len == 0 && members->len == 1)
        return error_null(error, "%s is not a contract, so it has no methods",
                          ((const struct package *)members->pdata[0])->name);
    if (names->len == 0)
        return error_null(error, "the workspace has no contract");
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    return error_null(error, "choose a contract of the workspace, as in %s::METHOD: %s",
                      (const char *)names->pdata[0], list);
}

static char *find_member(const struct planner *planner, const char *name)
{
    g_autofree char *workspace =
        planner->plan.root ? package_find_workspace(planner->plan.root) : NULL;
    g_autoptr(GPtrArray) members = workspace ? package_load_members(workspace, name, NULL) : NULL;
    const struct package *member = members ? members->pdata[0] : NULL;
    return member && member->kind == PROGRAM_CONTRACT ? g_strdup(member->directory) : NULL;
}

// An id that the stage lacks may be that of the user's own contract, or of one that it calls.
static bool find_id(struct stage *stage, const struct b256 *id, GError **error)
{
    bool may_be_own = !stage->inputs.informant && !chain_state_code(stage->state, id);
    g_autofree char *own = may_be_own ? find_own_package(stage->planner, NULL) : NULL;
    return !own || plan_deploy_package(stage, own, &(struct b256){0}, error);
}

static bool look_up(struct stage *stage, const GArray *met, const char *word, bool *found,
                    struct b256 *id_ret, GError **error)
{
    GError *failure = NULL;
    *found = what_if_find_contract(stage, met, word, id_ret, &failure);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

bool callee_find(struct stage *stage, const char *word, const struct launch_run *previous,
                 struct b256 *id_ret, GError **error)
{
    struct planner *planner = stage->planner;
    g_autofree char *own = find_own_package(planner, word ? NULL : error);
    if (!word)
        return own && plan_deploy_package(stage, own, id_ret, error);
    if (text_parse_hex_exact(word, id_ret, sizeof *id_ret))
        return find_id(stage, id_ret, error);

    const GArray *met = previous ? trial_meet(planner, previous->inputs, NULL) : NULL;
    bool found = false;
    if (!look_up(stage, met, word, &found, id_ret, error) || found)
        return found;
    g_autofree char *member = find_member(planner, word);
    if (member)
        return plan_deploy_package(stage, member, id_ret, error);
    if (own && (!plan_deploy_package(stage, own, id_ret, error) ||
                !look_up(stage, NULL, word, &found, id_ret, error)))
        return false;
    return found || error_fail(error, "no contract here is called %s: give its id", word);
}

bool callee_find_by_method(struct planner *planner, const struct launch_run *run,
                           const char *method, struct b256 *id_ret, GError **error)
{
    const GArray *met = trial_meet(planner, run->inputs, error);
    const struct b256 *found = NULL;
    for (guint i = 0; met && i < met->len; i++) {
        const struct met_code *code = met_at(met, i);
        if (!abi_find_function(code->abi, method))
            continue;
        if (found && !b256_equal(found, &code->contract))
            return error_fail(error, "several contracts have %s: say which, as in NAME::%s", method,
                              method);
        found = &code->contract;
    }
    if (found)
        *id_ret = *found;
    return met &&
           (found ||
            error_fail(error,
                       "no contract that ran has a method %s: say which is meant, as in NAME::%s",
                       method, method));
}

// A proxy answers its own methods before its target can.
static struct met_code *find_answering(const struct what_if *what_if, const char *method,
                                       bool has_abi)
{
    for (guint i = 0; i < what_if->met->len; i++) {
        struct met_code *code = met_at(what_if->met, i);
        if (b256_equal(&code->contract, what_if->callee) &&
            (has_abi ? abi_find_function(code->abi, method) != NULL
                     : !code->abi && met_code_holds(code, method)))
            return code;
    }
    return NULL;
}

static bool refuse_method(const struct what_if *what_if, const char *method, GError **error)
{
    const char *nearest = NULL, *name = "the contract";
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < what_if->met->len; i++) {
        const struct met_code *code = met_at(what_if->met, i);
        if (!b256_equal(&code->contract, what_if->callee))
            continue;
        name = code->model ? code->model->name : name;
        size_t count = 0;
        const struct abi_function *all = abi_functions(code->abi, &count);
        for (size_t j = 0; j < count; j++) {
            text_keep_nearest(method, all[j].name, &nearest);
            g_string_append_printf(list, "%s%s", list->len ? ", " : "; it has ", all[j].name);
        }
    }
    if (nearest)
        return error_fail(error, "%s has no method %s; did you mean %s?", name, method, nearest);
    return error_fail(error, "%s has no method %s%s", name, method, list->str);
}

// The source around the user may have changed since it was deployed, or have had another compiler.
static void borrow_own_abi(struct planner *planner, struct met_code *code, const char *method)
{
    g_autofree char *own = find_own_package(planner, NULL);
    const struct model *model = own ? plan_build_contract(planner, own, NULL) : NULL;
    if (!model || !abi_find_function(identify_own_abi(model, NULL), method))
        return;
    override_lend(planner, model, false, code);
    launch_report(planner->context, LAUNCH_NOTE,
                  "the contract's own ABI is not known, so that of %s stands in for it",
                  model->name);
}

static struct met_code *find_method(struct what_if *what_if, const char *name, GError **error)
{
    struct met_code *code =
        find_answering(what_if, name, true) ?: find_answering(what_if, name, false);
    if (!code) {
        GArray *loaded = trial_probe(what_if->stage, what_if->callee, name, error);
        if (!loaded)
            return NULL;
        // The first is the contract's own code, which has been met.
        if (loaded->len > what_if->met->len)
            g_array_append_vals(what_if->met, met_at(loaded, 1), loaded->len - 1);
        code = find_answering(what_if, name, true) ?: find_answering(what_if, name, false);
    }
    if (!code)
        refuse_method(what_if, name, error);
    else if (!code->abi)
        borrow_own_abi(what_if->stage->planner, code, name);
    return code;
}

bool callee_encode(struct what_if *what_if, const char *name, const char *const *arguments,
                   size_t count, struct method *ret, GError **error)
{
    struct planner *planner = what_if->stage->planner;
    const struct met_code *code = find_method(what_if, name, error);
    if (!code)
        return false;
    const struct abi_function *function = abi_find_function(code->abi, name);
    if (!function && count > 0)
        return error_fail(error, "arguments need the contract's ABI: give its project with -e DIR, "
                                 "or the file with --abi ID:FILE");
    if (!function)
        launch_report(planner->context, LAUNCH_NOTE,
                      "the contract's ABI is not known, so %s is taken to have no parameters",
                      name);
    *ret = (struct method){
        .model = code->model,
        .arguments = planner_keep(
            planner, function ? encode_arguments(function, arguments, count, planner->names, error)
                              : g_bytes_new(NULL, 0)),
        .refuses_coins = function && !function->is_payable,
    };
    return ret->arguments != NULL;
}
