#include "firmware-sim/debug/history.h"

#include "common/bytes.h"

enum {
    // Instructions between checkpoints: at least this many, and more if those are large.
    FIRST_RUN_GAP = 1 << 21,
    FIRST_RUN_GAP_PER_BYTE = 32,
    REPLAY_GAP = 1 << 16,
    REPLAY_BYTES_PER_INSTRUCTION = 2,
    COPIED_BYTES_PER_INSTRUCTION = 16,
};

struct history_edit {
    uint64_t count;
    uint32_t space, address;
    struct b256 contract, key;
    GBytes *data;
};

struct checkpoint {
    uint64_t count;
    guint edits_made;
    size_t size;
    struct vm_checkpoint *state;
};

struct history {
    struct vm *vm;
    GArray *checkpoints; // struct checkpoint, by count; never empty
    guint latest;        // the last of them that is not in the future
    size_t bytes;
    GArray *edits;    // struct history_edit, by count
    guint edits_made; // the rest are in the future
};

static struct checkpoint *checkpoint_at(const struct history *history, guint index)
{
    return &g_array_index(history->checkpoints, struct checkpoint, index);
}

static const struct history_edit *next_edit(const struct history *history)
{
    return history->edits_made < history->edits->len
               ? &g_array_index(history->edits, struct history_edit, history->edits_made)
               : NULL;
}

static void insert_checkpoint(struct history *history, guint index)
{
    struct vm_checkpoint *state = vm_checkpoint_create(history->vm);
    struct checkpoint checkpoint = {vm_steps(history->vm), history->edits_made,
                                    vm_checkpoint_size(state), state};
    g_array_insert_val(history->checkpoints, index, checkpoint);
    history->bytes += checkpoint.size;
    history->latest = index;
}

static void remove_checkpoint(struct history *history, guint index)
{
    history->bytes -= checkpoint_at(history, index)->size;
    vm_checkpoint_destroy(checkpoint_at(history, index)->state);
    g_array_remove_index(history->checkpoints, index);
    history->latest -= index > 0 && index <= history->latest;
}

static void edit_clear(void *element)
{
    struct history_edit *edit = element;
    g_bytes_unref(edit->data);
}

struct history *history_create(struct vm *vm)
{
    struct history *history = g_new0(struct history, 1);
    history->vm = vm;
    history->checkpoints = g_array_new(false, false, sizeof(struct checkpoint));
    history->edits = g_array_new(false, false, sizeof(struct history_edit));
    g_array_set_clear_func(history->edits, edit_clear);
    insert_checkpoint(history, 0);
    return history;
}

void history_destroy(struct history *history)
{
    if (!history)
        return;
    while (history->checkpoints->len > 0)
        remove_checkpoint(history, history->checkpoints->len - 1);
    g_array_unref(history->checkpoints);
    g_array_unref(history->edits);
    g_free(history);
}

static uint64_t gap_for(size_t size, bool replay)
{
    return replay ? MAX(REPLAY_GAP, size / REPLAY_BYTES_PER_INSTRUCTION)
                  : MAX(FIRST_RUN_GAP, FIRST_RUN_GAP_PER_BYTE * size);
}

// The VM is measured only once a checkpoint of the last one's size is due, since a trap on every
// instruction has this called for each.
static uint64_t next_checkpoint(const struct history *history, bool replay)
{
    const struct checkpoint *latest = checkpoint_at(history, history->latest);
    uint64_t due = latest->count + gap_for(latest->size, replay);
    if (vm_steps(history->vm) < due)
        return due;
    return MAX(due, latest->count + gap_for(vm_next_checkpoint_size(history->vm), replay));
}

uint64_t history_next_duty(const struct history *history, bool replay)
{
    uint64_t due = MAX(next_checkpoint(history, replay), vm_steps(history->vm) + 1);
    const struct history_edit *edit = next_edit(history);
    return edit ? MIN(edit->count, due) : due;
}

static void thin_out(struct history *history)
{
    for (guint index = history->checkpoints->len - 1; index > 0; index--) {
        if (index % 2 == 1 && index != history->latest)
            remove_checkpoint(history, index);
    }
}

static enum fueldbg_status apply(struct vm *vm, const struct history_edit *edit)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(edit->data, &size);
    if (edit->space == FUELDBG_SPACE_STORAGE) {
        vm_write_slot(vm, &edit->contract, &edit->key, edit->data);
        return FUELDBG_OK;
    }
    if (edit->space == FUELDBG_SPACE_MEMORY)
        return size == 0 || vm_write_memory(vm, edit->address, bytes, size) ? FUELDBG_OK
                                                                            : FUELDBG_ABSENT;
    bool is_register = size == 8 && edit->address % 8 == 0 && edit->address / 8 < REG_COUNT;
    return is_register && vm_write_register(vm, edit->address / 8, load_be64(bytes))
               ? FUELDBG_OK
               : FUELDBG_INVALID;
}

static bool repeat_edits(struct history *history)
{
    guint made = history->edits_made;
    for (const struct history_edit *edit;
         (edit = next_edit(history)) && edit->count == vm_steps(history->vm); history->edits_made++)
        apply(history->vm, edit);
    return history->edits_made > made;
}

void history_mark(struct history *history)
{
    insert_checkpoint(history, history->latest + 1);
    if (history->checkpoints->len > CHECKPOINT_COUNT_LIMIT ||
        history->bytes > CHECKPOINT_BYTES_LIMIT)
        thin_out(history);
}

bool history_keep(struct history *history, bool replay)
{
    bool edited = repeat_edits(history);
    uint64_t now = vm_steps(history->vm);
    while (history->latest + 1 < history->checkpoints->len &&
           checkpoint_at(history, history->latest + 1)->count <= now)
        history->latest++;
    if (now >= next_checkpoint(history, replay) && !vm_failure(history->vm) &&
        !vm_has_ended(history->vm))
        history_mark(history);
    return edited;
}

void history_rewind(struct history *history, uint64_t count)
{
    while (history->latest > 0 && checkpoint_at(history, history->latest)->count > count)
        history->latest--;
    const struct checkpoint *checkpoint = checkpoint_at(history, history->latest);
    vm_restore(history->vm, checkpoint->state);
    history->edits_made = checkpoint->edits_made;
    repeat_edits(history);
}

uint64_t history_checkpoint_cost(const struct history *history)
{
    return checkpoint_at(history, history->latest)->size / COPIED_BYTES_PER_INSTRUCTION;
}

void history_skip_ahead(struct history *history, uint64_t count)
{
    guint index = history->latest;
    while (index + 1 < history->checkpoints->len &&
           checkpoint_at(history, index + 1)->count <= count)
        index++;
    if (checkpoint_at(history, index)->count <=
        vm_steps(history->vm) + history_checkpoint_cost(history))
        return;
    history->latest = index;
    history_rewind(history, count);
}

uint64_t history_replay(struct history *history, uint64_t count, uint64_t patience)
{
    uint64_t met = 0;
    while (vm_steps(history->vm) < count && !vm_has_ended(history->vm) && met < patience) {
        unsigned events =
            vm_run(history->vm, MIN(count, history_next_duty(history, true)), VM_EVENT_FAILURE);
        history_keep(history, true);
        if (events & VM_EVENT_FAILURE)
            break;
        met += !(events & VM_EVENT_LIMIT);
    }
    return met;
}

enum fueldbg_status history_write(struct history *history, const struct fueldbg_access *access,
                                  const struct fueldbg_bytes *data)
{
    if (vm_has_ended(history->vm))
        return FUELDBG_INVALID;
    if (vm_failure(history->vm)) {
        uint64_t now = vm_steps(history->vm);
        history_rewind(history, now);
        history_replay(history, now, UINT64_MAX);
    }
    struct history_edit edit = {.count = vm_steps(history->vm),
                                .space = access->space,
                                .address = access->address,
                                .data = g_bytes_new(data->data, data->size)};
    if (access->space == FUELDBG_SPACE_STORAGE) {
        edit.contract = b256_load(access->id);
        edit.key = b256_load(access->key);
    }
    enum fueldbg_status status = apply(history->vm, &edit);
    if (status != FUELDBG_OK) {
        edit_clear(&edit);
        return status;
    }
    while (history->checkpoints->len > history->latest + 1)
        remove_checkpoint(history, history->checkpoints->len - 1);
    g_array_set_size(history->edits, history->edits_made++);
    g_array_append_val(history->edits, edit);
    return FUELDBG_OK;
}
