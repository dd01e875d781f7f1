#include "firmware-sim/play/performance.h"

static bool supply(struct vm_supplier *supplier, const struct state_key *key)
{
    struct performance *performance = (struct performance *)supplier;
    return key->kind == STATE_BLOCK &&
           timeline_recall_block(performance->chain, key->height, &performance->block);
}

struct performance *performance_create(const struct timeline *timeline,
                                       const struct recorded_job *job, struct vm_reuse *reuse,
                                       GError **error)
{
    g_autoptr(performance) performance = g_new(struct performance, 1);
    *performance = (struct performance){
        {.supply = supply}, timeline->chains->pdata[job->chain], job, .block = job->block};
    performance->block.history = g_array_new(false, false, sizeof(struct block_header));
    const struct timeline_rules *rules = timeline->rules->pdata[job->rules];
    struct vm_inputs inputs = {
        .tx = job->tx,
        .chain = &rules->config,
        .state = performance->chain->state,
        .block = &performance->block,
        .estimate_predicates = job->flags & JOB_ESTIMATES_PREDICATES,
        .supplier = &performance->supplier,
        .reuse = reuse,
        .predicates = VM_PREDICATES_ADVISE,
        .any_contract = job->flags & JOB_ANY_CONTRACT,
        .ecal_error_pc = job->ecal_error_pc,
    };
    performance->vm = vm_create(&inputs, error);
    return performance->vm ? g_steal_pointer(&performance) : NULL;
}

void performance_destroy(struct performance *performance)
{
    if (!performance)
        return;
    vm_destroy(performance->vm);
    block_context_clear(&performance->block);
    g_free(performance);
}

unsigned performance_run(struct performance *performance, unsigned stop_on)
{
    struct vm *vm = performance->vm;
    if (vm_has_ended(vm) || (performance->job->flags & JOB_SKIPS_SCRIPT && vm_script_ran(vm)))
        return 0;
    return vm_run(vm, VM_NO_LIMIT, stop_on | VM_EVENT_ENTER);
}
