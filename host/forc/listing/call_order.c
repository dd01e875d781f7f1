#include "host/forc/listing/call_order.h"

GArray *ir_callers_first(const struct ir_module *module)
{
    g_autofree uint32_t *calls_left = g_new0(uint32_t, module->function_count + 1);
    GArray *order = g_array_sized_new(false, false, sizeof(uint32_t), module->function_count);
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        if (module->instructions[i].op == IR_CALL)
            calls_left[module->instructions[i].target]++;
    }
    for (uint32_t function = 0; function < module->function_count; function++) {
        if (calls_left[function] == 0)
            g_array_append_val(order, function);
    }
    for (guint turn = 0; turn < order->len; turn++) {
        const struct ir_function *caller = &module->functions[g_array_index(order, uint32_t, turn)];
        for (uint32_t i = caller->first; i < caller->end; i++) {
            const struct ir_instruction *call = &module->instructions[i];
            if (call->op == IR_CALL && --calls_left[call->target] == 0)
                g_array_append_val(order, call->target);
        }
    }
    return order;
}
