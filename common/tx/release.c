#include "common/tx/release.h"

// clang-format off
#define OPCODE(name) {OP_##name, 0, UINT32_MAX}
#define GTF(first, last) {OP_GTF, first, last}
#define GM(selector) {OP_GM, selector, selector}

static const struct vm_release releases[] = {
    {"0.58.1", 4, PRICES_OF_FUEL_VM, 37, 12, 0, {{0}}},
    {"0.58", 4, PRICES_OF_FUEL_VM, 38, 14, RULE_LDC_PADS_WITH_ZEROS, {{0}}},
    {"0.59", 5, PRICES_OF_FUEL_VM, 41, 19, RULE_EXPIRATION_POLICY,
     {OPCODE(ECOP), OPCODE(EPAR), GTF(0x505, 0x505)}},
    {"0.60.1", 5, PRICES_OF_FUEL_VM, 0, 0, RULE_UNIQUE_NONCES, {GTF(0x600, 0x905)}},
    {"0.60", 5, PRICES_OF_FUEL_VM, 42, 26, 0, {GM(7)}},
    {"0.61", 5, PRICES_OF_FUEL_VM, 0, 0, RULE_ZERO_MOVES_NOTHING, {{0}}},
    {"0.62", 6, PRICES_OF_FUEL_VM, 44, 29, 0,
     {OPCODE(NIOP), OPCODE(JAL), OPCODE(LQW), OPCODE(LHW), OPCODE(SQW), OPCODE(SHW)}},
    {"0.63", 6, PRICES_OF_FUEL_VM, 0, 0, RULE_ECAL_IN_PREDICATES, {{0}}},
    {"0.64", 6, PRICES_OF_FUEL_VM, 0, 0, RULE_OWNER_POLICY,
     {GTF(0x506, 0x506), GM(8)}},
    {"0.65", 6, PRICES_OF_FORC_0_70, 47, 32, 0, {{0}}},
    {"0.66", 7, PRICES_OF_FORC_0_71, 48, 33, RULE_SIZED_SLOTS | RULE_LATE_DECODING | RULE_SUPPLY_DROPS_ZERO,
     {OPCODE(SCLR), OPCODE(SRDD), OPCODE(SRDI), OPCODE(SWRD), OPCODE(SWRI), OPCODE(SUPD),
      OPCODE(SUPI), OPCODE(SPLD), {OP_SRW, 1, UINT32_MAX}}},
};
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare
#define FOR_EACH_RELEASE(release)                                                                  \
    for (const struct vm_release *release = releases; release <= vm_release_latest(); release++)
// NOLINTEND(bugprone-macro-parentheses)

const struct vm_release *vm_release_oldest(void)
{
    return releases;
}

const struct vm_release *vm_release_latest(void)
{
    return &releases[G_N_ELEMENTS(releases) - 1];
}

// The numbers of "0.MINOR" or "0.MINOR.PATCH". With no patch it is the last.
static bool parse_version(const char *name, guint64 *minor_ret, guint64 *patch_ret)
{
    g_auto(GStrv) parts = g_strsplit(name, ".", 3);
    *patch_ret = G_MAXUINT;
    return g_str_has_prefix(name, "0.") &&
           g_ascii_string_to_unsigned(parts[1], 10, 0, G_MAXUINT, minor_ret, NULL) &&
           (!parts[2] || g_ascii_string_to_unsigned(parts[2], 10, 0, G_MAXUINT, patch_ret, NULL));
}

const struct vm_release *vm_release_named(const char *name, GError **error)
{
    guint64 minor, patch, its_minor, its_patch;
    bool is_version = parse_version(name, &minor, &patch);
    FOR_EACH_RELEASE (release) {
        if (is_version && parse_version(release->name, &its_minor, &its_patch) &&
            minor == its_minor && patch <= its_patch)
            return release;
    }
    error_set(error, ERROR_USAGE, "\"%s\" is not a release of fuel-vm from %.4s to %s", name,
              vm_release_oldest()->name, vm_release_latest()->name);
    return NULL;
}

const struct vm_release *vm_release_of_node(const char *version)
{
    char *rest;
    if (g_ascii_strtoull(version, &rest, 10) > 0)
        return vm_release_latest();
    uint64_t minor = *rest == '.' ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;
    const struct vm_release *found = NULL;
    FOR_EACH_RELEASE (release) {
        if (release->first_node && release->first_node <= minor)
            found = release;
    }
    return found;
}

const struct vm_release *vm_release_of_transition(uint64_t version)
{
    const struct vm_release *found = NULL;
    FOR_EACH_RELEASE (release) {
        if (release->first_node && release->first_transition <= version)
            found = release;
    }
    return found;
}

const struct vm_release *vm_release_of_gas_table(unsigned version)
{
    const struct vm_release *found = releases;
    FOR_EACH_RELEASE (release) {
        if (release->first_node && release->gas_version <= MAX(version, releases->gas_version))
            found = release;
    }
    return found;
}

const struct vm_release *vm_release_of_instruction(struct instruction instruction)
{
    FOR_EACH_RELEASE (release) {
        for (const struct instruction_range *added = release->new_instructions; added->opcode;
             added++) {
            if (added->opcode == instruction.opcode && instruction.imm >= added->first &&
                instruction.imm <= added->last)
                return release;
        }
    }
    return releases;
}

const struct vm_release *vm_release_to_run(const struct vm_release *compiled_for,
                                           unsigned gas_version)
{
    const struct vm_release *sized = vm_release_of_rules(RULE_SIZED_SLOTS);
    if (compiled_for->gas_version < gas_version)
        return vm_release_of_gas_table(gas_version);
    return compiled_for >= sized && gas_version < sized->gas_version ? sized - 1 : compiled_for;
}

const struct vm_release *vm_release_of_rules(unsigned rules)
{
    const struct vm_release *found = releases;
    FOR_EACH_RELEASE (release) {
        if (release->new_rules & rules)
            found = release;
    }
    return found;
}

unsigned vm_release_rules(const struct vm_release *release)
{
    unsigned rules = 0;
    for (const struct vm_release *earlier = releases; earlier <= release; earlier++)
        rules |= earlier->new_rules;
    return rules;
}

bool vm_panic_is_lack(unsigned reason, uint32_t word)
{
    struct instruction instruction;
    return reason == PANIC_GAS_COST_NOT_DEFINED ||
           (reason == PANIC_INVALID_INSTRUCTION && instruction_decode(word, &instruction));
}
