#include "firmware-sim/vm/code.h"

#include "firmware-sim/vm/profile.h"
#include "firmware-sim/vm/reuse.h"
#include "firmware-sim/vm/sequences.h"

static guint code_hash(gconstpointer pointer)
{
    const struct vm_code *code = pointer;
    return b256_key_hash(&code->id) + (guint)code->input;
}

static gboolean code_equal(gconstpointer first, gconstpointer second)
{
    const struct vm_code *a = first, *b = second;
    return a->kind == b->kind && a->input == b->input && b256_equal(&a->id, &b->id);
}

static void code_destroy(gpointer pointer)
{
    struct translated_code *code = pointer;
    fast_forget(code);
    g_bytes_unref(code->source);
    g_free(code->traps);
    g_free(code);
}

void vm_codes_init(struct vm *vm)
{
    vm->codes = g_ptr_array_new_with_free_func(code_destroy);
    vm->codes_by_id = g_hash_table_new(code_hash, code_equal);
}

// Code is translated otherwise while it is counted, and a shared profile has its own vm_reuse.
static bool reuses_translations(const struct vm *vm)
{
    return vm->inputs.reuse && (!vm->profile || profile_is_shared(vm->profile));
}

void vm_codes_clear(struct vm *vm)
{
    for (size_t i = 0; i < vm->codes->len && reuses_translations(vm); i++) {
        struct translated_code *code = vm->codes->pdata[i];
        if (!code->ops)
            continue;
        code_change_traps(code, 0, UINT64_MAX, 0, UINT16_MAX);
        reuse_keep_translation(vm->inputs.reuse, code);
    }
    g_hash_table_unref(vm->codes_by_id);
    g_ptr_array_unref(vm->codes);
}

static struct translated_code *add_code(struct vm *vm, const struct vm_code *name, GBytes *source)
{
    struct translated_code *code = g_new0(struct translated_code, 1);
    code->public = *name;
    code->public.number = vm->codes->len;
    code->public.bytes = tx_bytes_data(source);
    code->public.size = tx_bytes_size(source);
    code->source = g_bytes_ref(source);
    code->length = code->public.size / INSTRUCTION_SIZE;
    profile_number_code(vm->profile, code);
    if (reuses_translations(vm))
        reuse_take_translation(vm->inputs.reuse, code);
    g_ptr_array_add(vm->codes, code);
    g_hash_table_add(vm->codes_by_id, code);
    return code;
}

static GBytes *source_of(const struct vm *vm, const struct vm_code *name)
{
    switch (name->kind) {
    case VM_CODE_SCRIPT:
        return vm->tx->script;
    case VM_CODE_PREDICATE: {
        bool exists = name->input < vm->tx->inputs->len;
        GBytes *predicate = exists ? tx_input(vm->tx, name->input)->predicate : NULL;
        return tx_bytes_size(predicate) > 0 ? predicate : NULL;
    }
    case VM_CODE_CONTRACT:
        return chain_state_code(vm->inputs.state, &name->id);
    case VM_CODE_BLOB:
        return chain_state_blob(vm->inputs.state, &name->id);
    default:
        return NULL;
    }
}

struct vm_code *vm_find_code(struct vm *vm, enum vm_code_kind kind, const struct b256 *id,
                             size_t input)
{
    struct vm_code name = {.kind = kind, .input = kind == VM_CODE_PREDICATE ? input : 0};
    if (kind != VM_CODE_SCRIPT && kind != VM_CODE_PREDICATE)
        name.id = *id;
    struct vm_code *known = g_hash_table_lookup(vm->codes_by_id, &name);
    if (known)
        return known;
    GBytes *source = source_of(vm, &name);
    return source ? &add_code(vm, &name, source)->public : NULL;
}

struct translated_code *vm_stored_code(struct vm *vm, enum vm_code_kind kind, const struct b256 *id)
{
    const struct vm_code *last = vm->last_stored_code;
    if (!last || last->kind != kind || !b256_equal(&last->id, id))
        vm->last_stored_code = vm_find_code(vm, kind, id, 0);
    return code_of(vm->last_stored_code);
}

struct translated_code *vm_copied_code(struct vm *vm, const uint8_t *bytes, size_t size)
{
    struct vm_code name = {.kind = VM_CODE_MEMORY, .id = b256_sha256(bytes, size)};
    struct translated_code *known = g_hash_table_lookup(vm->codes_by_id, &name);
    if (known)
        return known;
    if (vm->copied_code_size + size > COPIED_CODE_LIMIT)
        return NULL;
    vm->copied_code_size += size + COPIED_CODE_OVERHEAD;
    g_autoptr(GBytes) source = g_bytes_new(bytes, size);
    return add_code(vm, &name, source);
}

size_t vm_code_count(const struct vm *vm)
{
    return vm->codes->len;
}

struct vm_code *vm_code(const struct vm *vm, size_t number)
{
    return vm->codes->pdata[number];
}

void vm_map(struct vm *vm, struct translated_code *code, uint64_t address, uint64_t offset,
            uint64_t size, bool loaded)
{
    struct vm_mapping mapping = {
        .code = &code->public,
        .address = address,
        .offset = offset,
        .size = size,
        .depth = vm_call_depth(vm),
        .loaded = loaded,
    };
    g_array_append_val(vm->history.mappings, mapping);
}

void vm_unmap_returned(struct vm *vm)
{
    size_t count = vm_mapping_count(vm);
    while (vm_mapping(vm, count - 1)->depth > vm_call_depth(vm))
        count--;
    g_array_set_size(vm->history.mappings, (guint)count);
}

size_t vm_mapping_count(const struct vm *vm)
{
    return vm->history.mappings->len;
}

const struct vm_mapping *vm_mapping(const struct vm *vm, size_t index)
{
    return &g_array_index(vm->history.mappings, struct vm_mapping, index);
}

const struct vm_mapping *vm_current_mapping(const struct vm *vm)
{
    return vm_find_mapping(vm);
}

void code_change_traps(struct translated_code *code, uint64_t start, uint64_t end, uint16_t add,
                       uint16_t remove)
{
    if (!code->traps && !add)
        return;
    if (!code->traps)
        code->traps = g_new0(uint16_t, code->length + 1);
    // The instructions that start in the range.
    uint64_t limit = code->length * INSTRUCTION_SIZE;
    size_t first = (MIN(start, limit) + INSTRUCTION_SIZE - 1) / INSTRUCTION_SIZE;
    size_t after = (MIN(end, limit) + INSTRUCTION_SIZE - 1) / INSTRUCTION_SIZE;
    size_t forgotten = 0; // the handlers before this one are gone already
    for (size_t i = first; i < after; i++) {
        bool trapped = code->traps[i] != 0;
        code->traps[i] = (code->traps[i] | add) & ~remove;
        if (code->ops && trapped != (code->traps[i] != 0)) {
            sequences_forget(code, MAX(forgotten, i - MIN(i, LONGEST_SEQUENCE - 1)), i + 1);
            forgotten = i + 1;
        }
    }
}

void vm_add_traps(struct vm_code *code, uint64_t start, uint64_t end, uint8_t flags)
{
    code_change_traps(code_of(code), start, end, flags, 0);
}

void vm_remove_traps(struct vm_code *code, uint64_t start, uint64_t end, uint8_t flags)
{
    code_change_traps(code_of(code), start, end, 0, flags);
}
