#include "host/launch/test_rules.h"

#include "host/model/conventions.h"

// The first forc that was built on each release of fuel-vm. Earlier ones had VMs that we lack.
static const struct {
    uint32_t forc;
    const char *vm;
} firsts[] = {
    {FORC_RELEASE(65, 0), "0.58"}, {FORC_RELEASE(66, 7), "0.59"}, {FORC_RELEASE(68, 1), "0.60"},
    {FORC_RELEASE(69, 0), "0.62"}, {FORC_RELEASE(70, 2), "0.65"}, {FORC_RELEASE(71, 0), "0.66"},
};

static const struct vm_release *vm_of(uint32_t forc)
{
    size_t row = G_N_ELEMENTS(firsts) - 1;
    while (row > 0 && firsts[row].forc > forc)
        row--;
    return vm_release_named(firsts[row].vm, NULL);
}

// An object that was converted by hand may know only its compiler's period.
static uint32_t latest_possible_forc(const struct model *model)
{
    if (model->forc_release)
        return model->forc_release;
    return model->conventions == conventions_latest() ? UINT32_MAX
                                                      : model->conventions[1].first_release - 1;
}

const struct vm_release *test_rules_vm(const struct model *model)
{
    return vm_of(latest_possible_forc(model));
}

char *test_rules_doubt(const struct model *model)
{
    const struct vm_release *vm = test_rules_vm(model);
    if (latest_possible_forc(model) < firsts[0].forc)
        return g_strdup_printf("gas is counted as by fuel-vm %s, and may differ from what a forc "
                               "before 0.65 reports",
                               vm->name);
    if (!model->forc_release && model->conventions != conventions_latest())
        return g_strdup_printf("%s was converted without --forc-version, so gas is counted as by "
                               "fuel-vm %s, and may differ from what your forc reports",
                               model->name, vm->name);
    return NULL;
}
