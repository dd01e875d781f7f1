#include "firmware-sim/outcome.h"

#include "common/tx/fields.h"
#include "common/tx/tx_json.h"
#include "firmware-sim/code_list.h"

static void write_verdicts(struct json_writer *writer, const struct vm *vm)
{
    json_begin_array(writer, "predicates");
    for (size_t i = 0; i < vm_verdict_count(vm); i++) {
        const struct vm_verdict *verdict = vm_verdict(vm, i);
        json_begin_object(writer, NULL);
        json_put_u64(writer, "input", verdict->input);
        json_put_bool(writer, "ok", !verdict->error);
        json_put_u64(writer, "gas_used", verdict->gas_used);
        json_put_string(writer, "error", verdict->error);
        json_end_object(writer);
    }
    json_end_array(writer);
}

static void write_storage(struct json_writer *writer, const struct vm *vm, bool old_values)
{
    g_autoptr(GArray) changes = vm_slot_changes(vm);
    json_begin_array(writer, "storage");
    for (size_t i = 0; i < changes->len; i++) {
        const struct vm_slot_change *change = &g_array_index(changes, struct vm_slot_change, i);
        json_begin_object(writer, NULL);
        json_put_hex(writer, "contract_id", &change->contract, sizeof(change->contract));
        json_put_hex(writer, "key", &change->key, sizeof(change->key));
        fields_write_hex(writer, "value", change->after);
        if (old_values)
            fields_write_hex(writer, "before", change->before);
        json_end_object(writer);
    }
    json_end_array(writer);
}

static void write_balances(struct json_writer *writer, const struct vm *vm)
{
    g_autoptr(GArray) changes = vm_balance_changes(vm);
    json_begin_array(writer, "balances");
    for (size_t i = 0; i < changes->len; i++) {
        const struct vm_balance_change *change =
            &g_array_index(changes, struct vm_balance_change, i);
        json_begin_object(writer, NULL);
        json_put_hex(writer, "contract_id", &change->contract, sizeof(change->contract));
        json_put_hex(writer, "asset_id", &change->asset, sizeof(change->asset));
        if (change->exists)
            json_put_u64(writer, "amount", change->amount);
        else
            json_put_null(writer, "amount");
        json_end_object(writer);
    }
    json_end_array(writer);
}

void outcome_append_json(GString *out, const struct vm *vm, const struct outcome_form *form)
{
    g_autoptr(json_writer) writer = json_writer_create(out);
    json_begin_object(writer, NULL);
    write_verdicts(writer, vm);
    json_begin_array(writer, "receipts");
    for (size_t i = 0; i < vm_receipt_count(vm); i++)
        receipt_write_json(writer, NULL, vm_receipt(vm, i));
    json_end_array(writer);
    json_put_u64(writer, "steps", vm_script_steps(vm));
    if (vm_script_ran(vm)) {
        tx_write_outputs_json(writer, "outputs", vm_transaction(vm));
    } else {
        json_begin_array(writer, "outputs");
        json_end_array(writer);
    }
    write_storage(writer, vm, form->in_full);
    if (form->in_full)
        write_balances(writer, vm);
    if (form->code)
        code_list_write_json(writer, "code", form->code, form->is_code_brief);
    if (form->in_full && vm_short_of(vm))
        json_put_hex(writer, "short_of", vm_short_of(vm), sizeof(struct b256));
    if (vm_lacked(vm))
        state_key_write_json(writer, "lacked", vm_lacked(vm));
    json_end_object(writer);
}
