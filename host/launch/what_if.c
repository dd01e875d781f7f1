#include "host/launch/what_if.h"

#include "common/literal.h"
#include "common/text.h"
#include "host/launch/configurables.h"
#include "host/launch/set_block.h"
#include "host/launch/set_storage.h"

static bool find_among_met(const GArray *met, const char *name, struct b256 *id_ret, GError **error)
{
    const struct b256 *found = NULL;
    for (guint i = 0; met && i < met->len; i++) {
        const struct met_code *code = met_at(met, i);
        if (!code->model || !g_str_equal(code->model->name, name))
            continue;
        if (found && !b256_equal(found, &code->contract))
            return error_fail(error, "several contracts run the code of %s: give an id", name);
        found = &code->contract;
    }
    if (found)
        *id_ret = *found;
    return found != NULL;
}

bool what_if_find_contract(struct stage *stage, const GArray *met, const char *word,
                           struct b256 *id_ret, GError **error)
{
    if (text_parse_hex_exact(word, id_ret, sizeof *id_ret))
        return true;
    if (g_ascii_isdigit(*word))
        return error_usage(error, "%s is not a contract id, which is 64 hex digits", word);
    const struct named_id *named = id_names_find(stage->planner->names, word);
    g_autoptr(GBytes) code = NULL;
    if (named && !stage_read(stage, &(struct state_key){STATE_CODE, .id = named->id}, &code, error))
        return false;
    if (code)
        *id_ret = named->id;
    return code || find_among_met(met, word, id_ret, error);
}

static bool has_met(const GArray *met, const struct b256 *id, bool or_as_holder)
{
    for (guint i = 0; i < met->len; i++) {
        if (b256_equal(&met_at(met, i)->contract, id) ||
            (or_as_holder && b256_equal(&met_at(met, i)->holder, id)))
            return true;
    }
    return false;
}

// Finds the contract, and adds its code to the met ones.
static bool meet(struct what_if *what_if, const char *word, bool or_as_holder, struct b256 *id,
                 GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (!what_if_find_contract(what_if->stage, what_if->met, word, id, &failure))
        return failure ? error_fail(error, "%s", failure->message)
                       : error_fail(error, "no contract here is called %s: give its id", word);
    if (has_met(what_if->met, id, or_as_holder))
        return true;
    GArray *more = trial_probe(what_if->stage, id, NULL, error);
    if (more)
        g_array_append_vals(what_if->met, more->data, more->len);
    return more != NULL;
}

// Several proxies may share one target.
static void spread(GArray *met, const struct met_code *changed, GBytes *old)
{
    for (guint i = 0; i < met->len; i++) {
        struct met_code *other = met_at(met, i);
        if (other->bytes == old && b256_equal(&other->holder, &changed->holder))
            *other = (struct met_code){other->contract, other->holder, changed->bytes,
                                       changed->model, changed->abi};
    }
}

// False if it was settled before.
static bool settle(struct what_if *what_if, const struct b256 *holder)
{
    if (!what_if->settled)
        what_if->settled = arena_array(what_if->stage->planner->arena, sizeof *holder);
    for (guint i = 0; i < what_if->settled->len; i++) {
        if (b256_equal(&g_array_index(what_if->settled, struct b256, i), holder))
            return false;
    }
    g_array_append_vals(what_if->settled, holder, 1);
    return true;
}

bool what_if_override(struct what_if *what_if, const struct override *override, bool *fits,
                      bool *swapped, GError **error)
{
    struct stage *stage = what_if->stage;
    struct b256 id;
    if (override->contract && !meet(what_if, override->contract, true, &id, error))
        return error_prefix(error, "--override: ");
    for (guint i = 0; i < what_if->met->len; i++) {
        struct met_code *code = met_at(what_if->met, i);
        GBytes *old = code->bytes;
        if (!override_fits(override, override->contract ? &id : NULL, what_if->met, i))
            continue;
        bool is_in_force = *fits && code->model == override->model;
        *fits = true;
        if (!settle(what_if, &code->holder) || is_in_force)
            continue;
        if (!override_apply(stage, override, code, what_if->account, error))
            return false;
        spread(what_if->met, code, old);
        *swapped = true;
    }
    return true;
}

// Takes `CONTRACT::` off the text. `*contract` is left alone if it has none.
static bool take_contract(struct what_if *what_if, const char **text, struct b256 *id,
                          const struct b256 **contract, GError **error)
{
    const char *end = *text;
    while (literal_is_word_byte(*end) || *end == '-')
        end++;
    g_autofree char *word = g_strndup(*text, (size_t)(end - *text));
    if (!g_str_has_prefix(end, "::") || g_str_equal(word, "storage"))
        return true;
    *text = end + strlen("::");
    *contract = id;
    return meet(what_if, word, false, id, error);
}

typedef bool code_test(const struct met_code *code, const char *text);

// The code that passes the test, and that of a proxy only if its target does not.
static struct met_code *choose_code(const GArray *met, const struct b256 *contract, code_test *test,
                                    const char *text, GError **error)
{
    struct met_code *chosen = NULL;
    bool lacks_source = false;
    for (guint i = 0; i < met->len; i++) {
        struct met_code *code = met_at(met, i);
        if (contract && !b256_equal(&code->contract, contract))
            continue;
        lacks_source |= !code->model;
        if (!test(code, text))
            continue;
        if (chosen && !b256_equal(&chosen->contract, &code->contract))
            return error_null(error,
                              "several contracts have it: put a name or an id and :: before it");
        chosen = code;
    }
    if (chosen)
        return chosen;
    return error_null(error, "%s%s",
                      contract ? "the contract does not declare it"
                               : "no contract that runs declares it",
                      lacks_source ? ", as far as the source is known; -e DIR gives more" : "");
}

static void append_contract(GString *account, const struct met_code *code)
{
    g_string_append(account, "In ");
    if (code->model)
        g_string_append(account, code->model->name);
    else
        id_append_short(NULL, ID_ANY, &code->contract, account);
}

static bool has_configurable(const struct met_code *code, const char *name)
{
    return configurables_have(code->abi, name);
}

static bool set_configurable(struct what_if *what_if, const char *text, GError **error)
{
    struct b256 id;
    const struct b256 *contract = what_if->callee;
    if (!take_contract(what_if, &text, &id, &contract, error))
        return false;
    const char *equals = strchr(text, '=');
    if (!equals)
        return error_usage(error, "it gives no value: write NAME=VALUE");
    g_autofree char *name = g_strstrip(g_strndup(text, (size_t)(equals - text)));
    const char *value = equals + 1 + strspn(equals + 1, " ");
    struct met_code *code = choose_code(what_if->met, contract, has_configurable, name, error);
    g_autoptr(GBytes) bytes = code ? configurables_set(code->bytes, code->abi, name, value,
                                                       what_if->stage->planner->names, error)
                                   : NULL;
    if (!bytes)
        return false;
    GBytes *old = code->bytes;
    trial_replace_code(what_if->stage, code, bytes);
    spread(what_if->met, code, old);
    append_contract(what_if->account, code);
    g_string_append_printf(what_if->account, ", %s = %s.\n", name, value);
    return true;
}

static bool set_storage(struct what_if *what_if, const char *text, GError **error)
{
    struct b256 id;
    const struct b256 *contract = what_if->callee;
    if (!take_contract(what_if, &text, &id, &contract, error))
        return false;
    bool is_whole = g_str_has_prefix(text, "storage.") || g_str_has_prefix(text, "storage::");
    g_autofree char *assignment = g_strconcat(is_whole ? "" : "storage.", text, NULL);
    const struct met_code *code =
        choose_code(what_if->met, contract, storage_is_declared, assignment, error);
    if (!code || !storage_assign(what_if->stage, code, assignment, error))
        return false;
    append_contract(what_if->account, code);
    g_string_append_printf(what_if->account, ", %s.\n", assignment);
    return true;
}

bool what_if_apply(struct what_if *what_if, const struct changes *changes, GError **error)
{
    struct block_context *block = &what_if->stage->block;
    if ((changes->time && !block_set_time(block, changes->time, what_if->account, error)) ||
        (changes->height && !block_set_height(block, changes->height, what_if->account, error)))
        return false;
    for (guint i = 0; i < changes->configurables->len; i++) {
        const char *text = changes->configurables->pdata[i];
        if (!set_configurable(what_if, text, what_if->is_lenient ? NULL : error) &&
            !what_if->is_lenient)
            return error_prefix(error, "--configurable %s: ", text);
    }
    for (guint i = 0; i < changes->storage->len; i++) {
        const char *text = changes->storage->pdata[i];
        if (!set_storage(what_if, text, what_if->is_lenient ? NULL : error) && !what_if->is_lenient)
            return error_prefix(error, "--storage %s: ", text);
    }
    return true;
}

bool what_if_read_sender(const struct planner *planner, const char *text, struct b256 *ret,
                         GError **error)
{
    const struct named_id *named = id_names_find(planner->names, text);
    if (named)
        *ret = named->id;
    return named || text_parse_hex_exact(text, ret, sizeof *ret) ||
           error_usage(error, "the sender %s is not an address, which is 64 hex digits", text);
}
