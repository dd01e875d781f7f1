#include "firmware-sim/trace.h"

#include <inttypes.h>

#include "common/bytes.h"
#include "firmware-sim/vm/vm_debug.h"

static void write_place(const struct vm *vm, char *text, size_t size)
{
    const struct vm_code *outermost = vm_mapping(vm, 0)->code;
    const uint8_t *contract = vm_read_memory(vm, vm_registers(vm)[REG_FP], sizeof(struct b256));
    if (vm_call_depth(vm) > 0)
        g_snprintf(text, size, "%08" PRIx32, load_be32(contract));
    else if (outermost->kind == VM_CODE_PREDICATE)
        g_snprintf(text, size, "predicate:%zu", outermost->input);
    else
        g_strlcpy(text, "script", size);
}

unsigned trace_step(struct vm *vm, FILE *file)
{
    char place[32];
    uint64_t before[REG_COUNT];
    write_place(vm, place, sizeof(place));
    memcpy(before, vm_registers(vm), sizeof(before));
    const uint8_t *bytes = vm_read_memory(vm, before[REG_PC], INSTRUCTION_SIZE);
    uint32_t word = bytes ? load_be32(bytes) : 0;
    uint64_t steps = vm_steps(vm);
    size_t verdicts = vm_verdict_count(vm);

    unsigned events = vm_run(vm, steps + 1, VM_EVENT_ENTER);
    if (vm_steps(vm) == steps)
        return events;
    // After a predicate's last instruction, the registers are already those of what runs next.
    const uint64_t *after =
        vm_verdict_count(vm) > verdicts ? vm_final_registers(vm) : vm_registers(vm);
    (void)fprintf(file, "%s %" PRIu64 " %08" PRIx32, place, before[REG_PC] - before[REG_IS], word);
    for (unsigned i = 0; i < REG_COUNT; i++) {
        if (after[i] != before[i])
            (void)fprintf(file, " %s=%" PRIx64, register_name(i), after[i]);
    }
    (void)fputc('\n', file);
    return events;
}
