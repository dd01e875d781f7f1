#include "host/run/record.h"

#include "host/engine/examine.h"
#include "host/value/id_names.h"

const char *run_call_kind_name(const struct run_call *call)
{
    static const char *const names[] = {
        [CALL_SCRIPT] = "script", [CALL_PREDICATE] = "predicate", [CALL_CONTRACT] = "call"};
    return names[call->kind];
}

struct run_record *run_record_create(const struct launch_run *run, unsigned details)
{
    struct arena *arena = arena_create();
    struct run_record *record = ARENA_NEW(arena, struct run_record, 1);
    struct id_names *names =
        arena_adopt(arena, id_names_create(), (GDestroyNotify)id_names_destroy);
    struct value_frame no_frame = {.site.names = names};
    *record = (struct run_record){
        .arena = arena,
        .values = arena_adopt(arena, value_context_create(&no_frame),
                              (GDestroyNotify)value_context_destroy),
        .names = names,
        .run = run,
        .details = details,
        .output = arena_array(arena, sizeof(struct run_output)),
        .failures = arena_pointer_array(arena),
        .codes = arena_pointer_array(arena),
        .roots = arena_pointer_array(arena),
        .storage = arena_array(arena, sizeof(struct run_storage_change)),
        .balances = arena_array(arena, sizeof(struct run_balance_change)),
    };
    return record;
}

void run_record_destroy(struct run_record *record)
{
    if (record)
        arena_destroy(record->arena);
}

const struct run_failure *run_record_failure(const struct run_record *record)
{
    return record->failures->len ? record->failures->pdata[record->failures->len - 1] : NULL;
}

const struct run_call *run_record_script(const struct run_record *record)
{
    const GPtrArray *roots = record->roots;
    const struct run_call *last = roots->len ? roots->pdata[roots->len - 1] : NULL;
    return last && last->kind == CALL_SCRIPT ? last : NULL;
}

const struct run_call *run_record_first_call(const struct run_record *record)
{
    const struct run_call *script = run_record_script(record);
    for (guint i = 0; script && i < script->events->len; i++) {
        if (run_call_event(script, i)->call)
            return run_call_event(script, i)->call;
    }
    return NULL;
}

struct b256 run_record_asset(const struct run_record *record, const struct receipt *receipt)
{
    return receipt->kind == RECEIPT_MESSAGE_OUT ? record->base_asset : receipt_asset(receipt);
}

const struct run_code *run_record_code(const struct run_record *record, const void *id)
{
    for (guint i = 0; i < record->codes->len; i++) {
        const struct run_code *code = record->codes->pdata[i];
        if (memcmp(&code->id, id, sizeof code->id) == 0)
            return code;
    }
    return NULL;
}

GPtrArray *run_record_models(const struct run_record *record)
{
    GPtrArray *models = g_ptr_array_new();
    for (guint i = 0; i < record->codes->len; i++) {
        const struct model *model = ((const struct run_code *)record->codes->pdata[i])->model;
        if (model && !g_ptr_array_find(models, model, NULL))
            g_ptr_array_add(models, (void *)model);
    }
    return models;
}
