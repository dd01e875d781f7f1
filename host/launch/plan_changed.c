// A transaction's run with the user's changes, beside the one that it had without them.
#include "common/tx/b256_text.h"
#include "host/launch/what_if.h"

// A predicate owns its coins by its code, so another owner's are signed ones.
static void give_input(struct tx *tx, struct tx_input *input, const struct b256 *owner)
{
    for (guint i = 0; i < tx->outputs->len; i++) {
        struct tx_output *output = tx_output(tx, i);
        if (output->kind == OUTPUT_CHANGE && b256_equal(&output->to, &input->owner))
            output->to = *owner;
    }
    input->owner = *owner;
    if (tx_bytes_size(input->predicate) == 0)
        return;
    g_clear_pointer(&input->predicate, g_bytes_unref);
    g_clear_pointer(&input->predicate_data, g_bytes_unref);
    input->predicate_gas_used = input->witness_index = 0;
    if (tx->witnesses->len == 0)
        g_ptr_array_add(tx->witnesses, g_bytes_new(NULL, 0));
    if (tx_has_policy(tx, POLICY_WITNESS_LIMIT))
        tx->policies[POLICY_WITNESS_LIMIT] =
            MAX(tx->policies[POLICY_WITNESS_LIMIT], tx_witnesses_size(tx));
}

static bool change_sender(struct what_if *what_if, struct tx *tx, const char *text, GError **error)
{
    struct b256 sender;
    if (!what_if_read_sender(what_if->stage->planner, text, &sender, error))
        return false;
    for (guint i = 0; i < tx->inputs->len; i++) {
        if (tx_input(tx, i)->kind != INPUT_CONTRACT)
            give_input(tx, tx_input(tx, i), &sender);
    }
    // A signature may cost more to check than the predicate did.
    uint64_t *fee = &tx->policies[POLICY_MAX_FEE];
    const struct stage *stage = what_if->stage;
    *fee =
        MAX(*fee, tx_fee(tx, &stage->chain, tx_max_gas(tx, &stage->chain), stage->block.gas_price));
    g_string_append_printf(what_if->account, "The sender is %s, who owns all the coins.\n",
                           B256_TEXT(&sender));
    return true;
}

static bool swap_code(struct what_if *what_if, const GPtrArray *texts, GError **error)
{
    for (guint i = texts->len; i-- > 0;) {
        const struct override *override =
            override_prepare(what_if->stage->planner, texts->pdata[i], error);
        bool fits = false;
        if (!override || !what_if_override(what_if, override, &fits, &(bool){false}, error))
            return false;
        if (!fits)
            return override_refuse(override, what_if->met, error);
    }
    return true;
}

static void append_gain(GString *account, guint count, const char *part)
{
    if (count > 0)
        g_string_append_printf(account, "The transaction gains %u %s%s, as this run needs.\n",
                               count, part, count == 1 ? "" : "s");
}

// An SDK finds the contract inputs and variable outputs of a call by trying it, and would have
// found those of the changed call. A run that lacked one already is left to fail as it did.
static bool fit_transaction(struct stage *stage, struct launch_run *run, struct tx *tx,
                            GString *account, GError **error)
{
    guint inputs = tx->inputs->len, outputs = tx->outputs->len;
    run->inputs = trial_fit(stage, tx, run->unchanged->inputs, error);
    guint contracts = tx->inputs->len - inputs, variables = tx->outputs->len - outputs - contracts;
    append_gain(account, contracts, "contract input");
    append_gain(account, variables, "variable output");
    return run->inputs != NULL;
}

bool plan_changed(struct planner *planner, struct launch_run *run, const char *sender,
                  GError **error)
{
    const struct changes *changes = planner->request->changes ?: changes_create(planner->arena);
    g_autoptr(stage) changed = stage_of_run(planner, run, NULL, error);
    g_autoptr(tx) transaction = changed ? launch_run_transaction(run, error) : NULL;
    g_autoptr(GString) account = g_string_new(NULL);
    struct what_if what_if = {changed, .account = account};
    what_if.met = transaction ? trial_meet(planner, run->inputs, error) : NULL;
    if (!what_if.met || !swap_code(&what_if, changes->overrides, error) ||
        !what_if_apply(&what_if, changes, error) ||
        (sender && !change_sender(&what_if, transaction, sender, error)))
        return false;
    run->unchanged = arena_copy(planner->arena, run, sizeof *run);
    // An SDK sets the limit to just what the run took. The account tells if this one exceeds it.
    changed->inputs.gas = changed->inputs.gas ?: changed->chain.max_gas_per_tx;
    if (!fit_transaction(changed, run, transaction, account, error))
        return false;
    run->contracts = stage_models(changed);
    run->changes = arena_strdup(planner->arena, account->str);
    return true;
}
