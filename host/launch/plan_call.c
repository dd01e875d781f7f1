// The runs of contract calls, each on the state that the run before it leaves.
#include "common/text.h"
#include "host/launch/call_script.h"
#include "host/launch/callee.h"

enum { MAX_METHOD_LENGTH = 256 };

// What a call's run hands on to the next.
struct launch_call {
    const struct call_request *request;
    const struct launch_run *previous; // or NULL
    struct b256 previous_changes;      // a hash of those that it was taken to leave
    struct b256 sender, callee;
    GPtrArray *overrides; // struct override: all that are in force
    GPtrArray *unfitted;  // those of them that have met no code yet
    struct launch_plan sources;
};

// A call while it is being planned.
struct caller {
    struct planner *planner;
    struct launch_call *call;
    const char *contract_word; // or NULL
    const char *method_name;
    guint first_argument; // among the request's words
    uint64_t coins;
    struct b256 asset;
    struct method method;
    const struct json *outcome; // of its latest trial, or NULL
};

static bool read_words(struct caller *caller, GError **error)
{
    const GPtrArray *words = caller->call->request->words;
    const char *first = words->len > 0 ? words->pdata[0] : "";
    const char *colons = g_strrstr(first, "::");
    bool is_id = !colons && g_str_has_prefix(first, "0x");
    caller->first_argument = 1 + is_id;
    if (words->len < caller->first_argument)
        return error_usage(error, "a call needs the name of a method");
    caller->contract_word =
        colons  ? arena_copy(caller->planner->arena, first, (size_t)(colons - first))
        : is_id ? first
                : NULL;
    caller->method_name = colons ? colons + strlen("::") : words->pdata[is_id];
    size_t length = strlen(caller->method_name);
    return (length > 0 && length <= MAX_METHOD_LENGTH) ||
           error_usage(error, "a method's name has from 1 to %d bytes", MAX_METHOD_LENGTH);
}

static bool read_coins(struct caller *caller, const struct stage *stage, GError **error)
{
    const char *text = caller->call->request->coins ?: "0";
    const char *colon = strchr(text, ':');
    g_autofree char *amount = g_strndup(text, colon ? (size_t)(colon - text) : strlen(text));
    if (!text_parse_u64(amount, &caller->coins))
        return error_usage(
            error, "--coins takes a whole number, and maybe :ASSET after it, not '%s'", text);
    const struct named_id *named = colon ? id_names_find(caller->planner->names, colon + 1) : NULL;
    caller->asset = named ? named->id : stage->chain.base_asset_id;
    return !colon || named ||
           text_parse_hex_exact(colon + 1, &caller->asset, sizeof caller->asset) ||
           error_usage(error, "the asset %s is not an id, which is 64 hex digits", colon + 1);
}

static bool choose_sender(struct caller *caller, GError **error)
{
    struct launch_call *call = caller->call;
    if (call->request->sender)
        return what_if_read_sender(caller->planner, call->request->sender, &call->sender, error);
    call->sender = trial_usual_sender();
    g_autoptr(tx) before = call->previous ? launch_run_transaction(call->previous, NULL) : NULL;
    if (before)
        draft_find_sender(before, &call->sender);
    return true;
}

static bool choose_callee(struct caller *caller, struct stage *stage, GError **error)
{
    struct launch_call *call = caller->call;
    const struct launch_run *previous = call->previous;
    if (caller->contract_word || !previous)
        return callee_find(stage, caller->contract_word, previous, &call->callee, error);
    if (!previous->contract)
        return callee_find_by_method(caller->planner, previous, caller->method_name, &call->callee,
                                     error);
    call->callee = b256_load(previous->contract);
    return true;
}

static bool gather_overrides(struct caller *caller, GError **error)
{
    struct launch_call *call = caller->call;
    const struct launch_call *before = call->previous ? call->previous->call : NULL;
    call->overrides = arena_pointer_array(caller->planner->arena);
    call->unfitted = arena_pointer_array(caller->planner->arena);
    if (before) {
        g_ptr_array_extend(call->overrides, before->overrides, NULL, NULL);
        g_ptr_array_extend(call->unfitted, before->unfitted, NULL, NULL);
    }
    const GPtrArray *texts = call->request->changes->overrides;
    for (guint i = 0; i < texts->len; i++) {
        void *override = (void *)override_prepare(caller->planner, texts->pdata[i], error);
        if (!override)
            return false;
        g_ptr_array_add(call->overrides, override);
        g_ptr_array_add(call->unfitted, override);
    }
    return true;
}

// Of two for the same code, the later holds.
static bool swap_code(struct caller *caller, struct what_if *what_if, bool *swapped, GError **error)
{
    for (guint i = caller->call->overrides->len; i-- > 0;) {
        void *override = caller->call->overrides->pdata[i];
        bool fits = !g_ptr_array_find(caller->call->unfitted, override, NULL);
        if (!what_if_override(what_if, override, &fits, swapped, error))
            return false;
        if (fits)
            g_ptr_array_remove(caller->call->unfitted, override);
    }
    return true;
}

// Sets the code that the call meets, too.
static struct launch_inputs *complete(struct caller *caller, struct what_if *what_if,
                                      GError **error)
{
    const struct launch_call *call = caller->call;
    struct draft draft =
        call_script_draft(what_if->stage, &call->sender, &call->callee, caller->method_name,
                          caller->method.arguments, caller->coins, &caller->asset);
    G_GNUC_UNUSED g_autoptr(tx) transaction = draft.tx;
    for (guint i = 0; i < what_if->met->len; i++)
        draft_add_contract(&draft, &met_at(what_if->met, i)->holder);
    return trial_complete(what_if->stage, &draft, &what_if->met, &caller->outcome, error);
}

// An assignment starts from what a slot holds, which a node with no history tells only in a dry
// run.
static bool set_up(struct caller *caller, struct what_if *what_if, GError **error)
{
    const struct changes *changes = caller->call->request->changes;
    struct stage *stage = what_if->stage;
    stage->is_quiet = true;
    bool has_slots =
        !stage->inputs.informant || changes->storage->len == 0 || complete(caller, what_if, error);
    stage->is_quiet = false;
    return has_slots && what_if_apply(what_if, changes, error);
}

static struct launch_run *make_run(const struct caller *caller, const struct stage *stage,
                                   const struct launch_inputs *inputs)
{
    struct launch_run run = {
        .kind = LAUNCH_RUN_CALL,
        .name = arena_strdup(caller->planner->arena, caller->method_name),
        .package = caller->method.model ? caller->method.model->name : NULL,
        .contracts = stage_models(stage),
        .contract = caller->call->callee.bytes,
        .inputs = inputs,
        .call = caller->call,
        .foreseen = caller->outcome,
    };
    return arena_copy(caller->planner->arena, &run, sizeof run);
}

// Code that an override stands for may be met only once the call runs, or once other code is
// swapped.
static struct launch_run *plan_on(struct caller *caller, struct stage *stage, GError **error)
{
    const struct launch_call *call = caller->call;
    const GPtrArray *words = call->request->words;
    g_autoptr(GString) account = g_string_new(NULL);
    struct what_if what_if = {stage, trial_probe(stage, &call->callee, NULL, error), &call->callee,
                              .account = account};
    bool swapped = false;
    if (!what_if.met || !swap_code(caller, &what_if, &swapped, error) ||
        !callee_encode(&what_if, caller->method_name,
                       (const char *const *)words->pdata + caller->first_argument,
                       words->len - caller->first_argument, &caller->method, error) ||
        !set_up(caller, &what_if, error))
        return NULL;
    struct launch_inputs *inputs = NULL;
    do {
        swapped = false;
        inputs = complete(caller, &what_if, error);
        if (!inputs || !swap_code(caller, &what_if, &swapped, error))
            return NULL;
    } while (swapped);
    if (call->unfitted->len > 0 && !caller->planner->has_more_calls &&
        !override_refuse(call->unfitted->pdata[0], what_if.met, error))
        return NULL;
    struct launch_run *run = make_run(caller, stage, inputs);
    run->changes = account->len ? arena_strdup(caller->planner->arena, account->str) : NULL;
    return run;
}

// The same call and setup on the deployed code, which may lack a field that the setup names.
static struct launch_run *plan_unchanged(struct caller *caller, struct stage *stage, GError **error)
{
    const struct launch_call *call = caller->call;
    g_autoptr(GString) account = g_string_new(NULL);
    struct what_if what_if = {stage, trial_probe(stage, &call->callee, NULL, error), &call->callee,
                              account, .is_lenient = true};
    stage->is_quiet = true;
    const struct launch_inputs *inputs =
        what_if.met && what_if_apply(&what_if, call->request->changes, error)
            ? complete(caller, &what_if, error)
            : NULL;
    return inputs ? make_run(caller, stage, inputs) : NULL;
}

// `outcome` is NULL for the one that the run has if the user changes nothing in it.
static struct stage *stage_after(struct planner *planner, const struct launch_run *run,
                                 const struct json *outcome, struct b256 *changes_ret,
                                 GError **error)
{
    g_autoptr(arena) scratch = arena_create();
    outcome = outcome ?: run->foreseen ?: simulator_try(run, planner->context, scratch, error);
    if (outcome && changes_ret)
        *changes_ret = stage_hash_changes(outcome);
    return outcome ? stage_of_run(planner, run, outcome, error) : NULL;
}

static struct stage *stage_for_comparison(struct caller *caller, const struct stage *stage,
                                          GError **error)
{
    const struct launch_run *previous = caller->call->previous;
    if (!previous || !previous->unchanged)
        return stage_copy(stage, error);
    g_autoptr(stage) other = stage_after(caller->planner, previous->unchanged, NULL, NULL, error);
    // The call may name a package that has to be deployed there too.
    return other && (!caller->contract_word ||
                     callee_find(other, caller->contract_word, previous, &(struct b256){0}, error))
               ? g_steal_pointer(&other)
               : NULL;
}

static bool know_script(struct planner *planner, GError **error)
{
    struct model *model = planner->call_script ? NULL : call_script_model(error);
    if (model)
        planner->call_script = planner_keep_model(planner, model);
    return planner->call_script != NULL;
}

static const struct launch_run *plan_call(struct planner *planner,
                                          const struct call_request *request,
                                          const struct launch_run *previous,
                                          const struct json *outcome, GError **error)
{
    struct launch_call *call = ARENA_NEW(planner->arena, struct launch_call, 1);
    *call = (struct launch_call){request, .previous = previous};
    struct caller caller = {planner, .call = call};
    if (!read_words(&caller, error) || !know_script(planner, error))
        return NULL;
    g_autoptr(stage) changed =
        previous ? stage_after(planner, previous, outcome, &call->previous_changes, error)
                 : stage_create(planner, error);
    if (!changed)
        return NULL;
    if (!previous)
        stage_suit_compiler(changed, vm_release_latest());
    if (!choose_callee(&caller, changed, error) || !choose_sender(&caller, error) ||
        !read_coins(&caller, changed, error) || !gather_overrides(&caller, error))
        return NULL;
    bool compares = call->overrides->len > 0 || (previous && previous->unchanged);
    g_autoptr(stage) unchanged = compares ? stage_for_comparison(&caller, changed, error) : NULL;
    struct launch_run *run = unchanged || !compares ? plan_on(&caller, changed, error) : NULL;
    if (!run || (compares && !(run->unchanged = plan_unchanged(&caller, unchanged, error))))
        return NULL;
    call->sources = planner->plan;
    planner_publish(planner, &call->sources);
    if (caller.coins > 0 && caller.method.refuses_coins)
        launch_report(planner->context, LAUNCH_NOTE,
                      "%s is not #[payable], so an SDK would not send it coins", run->name);
    return run;
}

bool plan_calls(struct planner *planner, GError **error)
{
    const GPtrArray *calls = planner->request->calls;
    const struct launch_run *run = NULL;
    for (guint i = 0; i < calls->len; i++) {
        planner->has_more_calls = i + 1 < calls->len;
        run = plan_call(planner, calls->pdata[i], run, NULL, error);
        if (!run)
            return calls->len > 1 && error_prefix(error, "call %u: ", i + 1);
        g_array_append_vals(planner->runs, run, 1);
    }
    return true;
}

const struct launch_plan *launch_run_sources(const struct launch_plan *plan,
                                             const struct launch_run *run)
{
    return run->call ? &run->call->sources : plan;
}

const struct launch_run *launch_add_call(const struct launch_plan *plan,
                                         const struct launch_run *previous, const char *line,
                                         const struct launch_context *context, GError **error)
{
    struct planner *planner = (struct planner *)plan;
    struct call_request *request = call_request_create(planner->arena);
    planner->context = context;
    return call_request_read(request, line, planner->arena, error)
               ? plan_call(planner, request, previous, NULL, error)
               : NULL;
}

const struct launch_run *launch_follow(const struct launch_plan *plan,
                                       const struct launch_run *next,
                                       const struct launch_run *previous,
                                       struct launch_process *process,
                                       const struct launch_context *context, GError **error)
{
    g_autoptr(arena) scratch = arena_create();
    const struct json *outcome = simulator_outcome(process, context, scratch, error);
    if (!outcome)
        return NULL;
    const struct launch_call *call = next->call;
    struct b256 changes = stage_hash_changes(outcome);
    if (call->previous->inputs == previous->inputs && b256_equal(&changes, &call->previous_changes))
        return next;
    struct planner *planner = (struct planner *)plan;
    planner->context = context;
    planner->has_more_calls = true; // its overrides were checked when it was first planned
    const struct launch_run *run = plan_call(planner, call->request, previous, outcome, error);
    planner->has_more_calls = false;
    return run;
}
