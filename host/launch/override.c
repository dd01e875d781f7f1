#include "host/launch/override.h"

#include "common/json_writer.h"
#include "common/tx/b256_text.h"
#include "host/build/package.h"
#include "host/build/profile.h"
#include "host/find/likeness.h"
#include "host/launch/configurables.h"

// A debug build can take several times the gas of the code that was deployed.
enum { GAS_FACTOR = 8 };

static struct package *load_contract(struct planner *planner, const char *directory, GError **error)
{
    g_autofree char *path = launch_absolute_path(planner->context, directory);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return error_null(error, "there is no such folder");
    g_autofree char *root = package_find_root(path, error);
    g_autoptr(GPtrArray) members = root ? package_load_members(root, NULL, error) : NULL;
    if (!members)
        return NULL;
    if (members->len != 1)
        return error_null(error, "it is a workspace: name the folder of one of its contracts");
    const struct package *package = members->pdata[0];
    if (package->kind != PROGRAM_CONTRACT && package->kind != PROGRAM_UNKNOWN)
        return error_null(error, "%s is not a contract", package->name);
    return g_ptr_array_steal_index(members, 0);
}

const struct override *override_prepare(struct planner *planner, const char *text, GError **error)
{
    struct override *override = ARENA_NEW(planner->arena, struct override, 1);
    g_autofree char *as_path = launch_absolute_path(planner->context, text);
    const char *equals = g_file_test(as_path, G_FILE_TEST_EXISTS) ? NULL : strchr(text, '=');
    override->contract = equals ? arena_copy(planner->arena, text, (size_t)(equals - text)) : NULL;
    override->directory = arena_strdup(planner->arena, equals ? equals + 1 : text);
    override->profile = planner->how.profile
                            ?: planner->how.release ? PROFILE_RELEASE
                                                    : PROFILE_DEBUG;
    g_autoptr(package) found = load_contract(planner, override->directory, error);
    override->model = found ? plan_build_contract(planner, found->directory, error) : NULL;
    if (!override->model) {
        g_prefix_error(error, "--override %s: ", override->directory);
        return NULL;
    }
    override->package_directory = arena_strdup(planner->arena, found->directory);
    return override;
}

static bool has_name(const struct met_code *met, const struct override *override)
{
    return met->model && g_str_equal(met->model->name, override->model->name);
}

// Code with no object is known by the names of the methods that it holds.
static unsigned judge(const struct override *override, const struct met_code *met)
{
    if (has_name(met, override))
        return LIKENESS_FULL + 1;
    size_t count = 0, found = 0;
    const struct abi_function *methods =
        abi_functions(identify_own_abi(override->model, NULL), &count);
    for (size_t i = 0; i < count; i++)
        found += met_code_holds(met, methods[i].name);
    return count ? (unsigned)(found * LIKENESS_FULL / count) : 0;
}

// A proxy's id stands for its target, unless the source is the proxy's own.
static bool fits_id(const struct override *override, const struct b256 *contract, const GArray *met,
                    guint index)
{
    guint best = met->len;
    for (guint i = 0; i < met->len; i++) {
        const struct met_code *it = met_at(met, i);
        if ((b256_equal(&it->contract, contract) || b256_equal(&it->holder, contract)) &&
            (best == met->len || judge(override, it) >= judge(override, met_at(met, best))))
            best = i;
    }
    return best == index;
}

bool override_fits(const struct override *override, const struct b256 *contract, const GArray *met,
                   guint index)
{
    if (contract)
        return fits_id(override, contract, met, index);
    const struct met_code *code = met_at(met, index);
    if (code->model)
        return has_name(code, override);
    // Two different programs that are equally like it leave the choice to the user.
    unsigned likeness = judge(override, code);
    for (guint i = 0; i < met->len; i++) {
        const struct met_code *other = met_at(met, i);
        bool is_rival = !b256_equal(&other->holder, &code->holder) &&
                        (!other->model || has_name(other, override)) &&
                        !met_code_is_same_program(other, code);
        if (is_rival && judge(override, other) >= likeness)
            return false;
    }
    return likeness > LIKENESS_POSSIBLE;
}

bool override_refuse(const struct override *override, const GArray *met, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < met->len; i++) {
        g_string_append_printf(list, "%s%s",
                               i ? ", " : ". These run: ", B256_TEXT(&met_at(met, i)->holder));
        if (met_at(met, i)->model)
            g_string_append_printf(list, " (%s)", met_at(met, i)->model->name);
    }
    return error_fail(error,
                      "no contract that runs is known to be %s, so say which with --override "
                      "ID=%s%s",
                      override->model->name, override->directory, list->str);
}

// The codes of `panic` stand for places in the source, which other code does not share.
static char *without_panics(struct arena *arena, const char *abi)
{
    g_autoptr(arena) scratch = arena_create();
    GString *text = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(text);
    json_begin_object(writer, NULL);
    JSON_FOR_EACH (member, json_parse(scratch, abi, strlen(abi), NULL)) {
        if (!g_str_equal(member->key, "errorCodes") && !g_str_equal(member->key, "panickingCalls"))
            json_put_value(writer, member->key, member);
    }
    json_end_object(writer);
    return arena_adopt(arena, g_string_free(text, false), g_free);
}

// NULL if the user gave none for the code.
static const char *find_given_text(const struct planner *planner, const struct met_code *met)
{
    for (guint i = 0; i < planner->abis->len; i++) {
        const struct given_abi *given = &g_array_index(planner->abis, struct given_abi, i);
        if (given->abi == met->abi)
            return given->text;
    }
    return NULL;
}

void override_lend(struct planner *planner, const struct model *model, bool with_storage,
                   struct met_code *met)
{
    if (identify_own_abi(met->model, NULL) || !identify_own_abi(model, NULL))
        return;
    struct given_abi lent = {
        met->holder,
        .text = find_given_text(planner, met) ?: without_panics(planner->arena, model->abi),
        .lender = with_storage ? model : NULL,
        .yields = true,
    };
    planner_add_abi(planner, lent, NULL);
    met->abi = met->abi ?: identify_own_abi(model, NULL);
}

// The source has changed since it was deployed, but what forc made of it then may still be there.
static void find_abi_in_output(struct planner *planner, const struct override *override,
                               struct met_code *met)
{
    g_autofree char *out = g_build_filename(override->package_directory, "out", NULL);
    g_autoptr(GDir) profiles = g_dir_open(out, 0, NULL);
    for (const char *profile; profiles && !met->abi && (profile = g_dir_read_name(profiles));) {
        g_autofree char *stem = g_build_filename(out, profile, override->model->name, NULL);
        g_autofree char *code_path = g_strconcat(stem, ".bin", NULL);
        g_autofree char *abi_path = g_strconcat(stem, "-abi.json", NULL);
        struct met_code built = {.bytes = planner_read(planner, code_path, NULL)};
        GBytes *text = built.bytes && met_code_is_same_program(&built, met)
                           ? planner_read(planner, abi_path, NULL)
                           : NULL;
        struct given_abi found = {met->holder, .text = (const char *)tx_bytes_data(text)};
        if (text && planner_add_abi(planner, found, NULL))
            met->abi = g_array_index(planner->abis, struct given_abi, planner->abis->len - 1).abi;
    }
}

// What the user gave is the ABI of the deployed code, and the new code has its own.
static void demote_given_abis(struct planner *planner, const struct met_code *met)
{
    for (guint i = 0; i < planner->abis->len; i++) {
        struct given_abi *given = &g_array_index(planner->abis, struct given_abi, i);
        given->yields |=
            b256_equal(&given->id, &met->holder) || b256_equal(&given->id, &met->contract);
    }
}

bool override_apply(struct stage *stage, const struct override *override, struct met_code *met,
                    GString *account, GError **error)
{
    struct planner *planner = stage->planner;
    const struct model *model = override->model;
    const struct abi *abi = identify_own_abi(model, NULL);
    g_string_append(account, "Contract ");
    id_append_short(NULL, ID_ANY, &met->holder, account);
    g_string_append_printf(account, " runs the %s build of %s from %s", override->profile,
                           model->name, override->directory);
    find_abi_in_output(planner, override, met);
    g_autoptr(GBytes) built = g_bytes_new_static(model->bytecode, model->bytecode_size);
    g_autoptr(GBytes) code = configurables_carry(built, abi, met->bytes, met->abi, account, error);
    if (!code)
        return error_prefix(error, "--override %s: ", override->directory);
    g_string_append(account,
                    g_bytes_equal(code, met->bytes) ? ", which is the deployed code.\n" : ".\n");

    demote_given_abis(planner, met);
    override_lend(planner, model, true, met);
    met->model = model;
    met->abi = abi;
    trial_replace_code(stage, met, code);
    g_ptr_array_add(stage->models, (void *)model);
    stage->inputs.any_size = true;
    stage->inputs.gas = saturating_multiply(stage->chain.max_gas_per_tx, GAS_FACTOR);
    return true;
}
