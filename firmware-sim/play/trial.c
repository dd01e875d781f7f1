#include "firmware-sim/play/trial.h"

#include "common/recording/change.h"
#include "common/tx/fields.h"

enum { SITE_CODE_SIZE = 256 };

// An instruction is known by its offset and by the code before it, which has no configurables.
static void append_site(GByteArray *out, const struct vm_code *code, uint64_t offset)
{
    size_t end = MIN(offset, code->size), size = MIN(end, SITE_CODE_SIZE);
    encode_word(out, code->size);
    encode_word(out, offset);
    g_byte_array_append(out, code->bytes + end - size, (guint)size);
}

static uint64_t describe_place(const struct vm *vm)
{
    g_autoptr(GByteArray) sites = g_byte_array_new();
    uint64_t pc = vm_registers(vm)[REG_PC];
    const struct vm_mapping *mapping = vm_current_mapping(vm);
    if (mapping)
        append_site(sites, mapping->code, pc - mapping->address + mapping->offset);
    else
        encode_word(sites, pc);
    g_autoptr(GArray) contexts = NULL;
    g_autoptr(GArray) rows = NULL;
    vm_profile(vm, &contexts, &rows);
    for (uint32_t number = vm_profile_context(vm); number != 0;) {
        const struct vm_profile_context *call =
            &g_array_index(contexts, struct vm_profile_context, number);
        if (call->code != VM_NO_CODE)
            append_site(sites, vm_code(vm, call->code), call->offset);
        number = call->parent;
    }
    struct b256 digest = b256_sha256(sites->data, sites->len);
    return load_be64(digest.bytes) | 1;
}

// Only a profile knows the calls that are in progress, so a job that has failed is run again.
static uint64_t find_place(const struct timeline *timeline, const struct recorded_job *job,
                           struct vm_reuse *reuse)
{
    g_autoptr(performance) again = performance_create(timeline, job, reuse, NULL);
    if (!again)
        return 0;
    vm_set_profiling(again->vm, true);
    uint64_t place = 0;
    while (performance_run(again, VM_EVENT_FAILURE))
        place = vm_failure(again->vm) ? describe_place(again->vm) : place;
    return place;
}

static void gather(struct job_outcome *outcome, const struct performance *performance)
{
    const struct vm *vm = performance->vm;
    outcome->lacks = vm_lacked(vm) != NULL;
    if (outcome->lacks)
        outcome->lacked = *vm_lacked(vm);
    for (size_t i = 0; i < vm_verdict_count(vm); i++) {
        const struct vm_verdict *own = vm_verdict(vm, i);
        struct job_verdict verdict = {own->input, own->gas_used, g_strdup(own->error)};
        g_array_append_val(outcome->verdicts, verdict);
    }
    if (performance->job->flags & JOB_SKIPS_SCRIPT)
        return;
    for (size_t i = 0; i < vm_receipt_count(vm); i++) {
        struct receipt receipt = *vm_receipt(vm, i);
        receipt.data = NULL;
        g_array_append_val(outcome->receipts, receipt);
    }
    g_autoptr(chain_state) touched = chain_state_create();
    chain_state_make_partial(touched);
    vm_commit(vm, touched);
    changes_add_news(outcome->changes, performance->chain->state, touched, true);
}

struct job_outcome *trial_run(const struct timeline *timeline, const struct recorded_job *job,
                              struct vm_reuse *reuse)
{
    struct job_outcome *outcome = job_outcome_create();
    g_autoptr(GError) error = NULL;
    struct performance *performance = performance_create(timeline, job, reuse, &error);
    if (!performance) {
        outcome->invalidity = g_strdup(error->message);
        return outcome;
    }
    bool has_failed = false, has_called = false;
    for (unsigned events; (events = performance_run(performance, VM_EVENT_FAILURE));) {
        has_failed |= (events & VM_EVENT_FAILURE) != 0;
        if (!has_called && events & VM_EVENT_ENTER && vm_call_depth(performance->vm) > 0) {
            has_called = true;
            outcome->method = vm_called_method(performance->vm);
        }
    }
    gather(outcome, performance);
    performance_destroy(performance);
    if (has_failed && !outcome->lacks)
        outcome->place = find_place(timeline, job, reuse);
    return outcome;
}
