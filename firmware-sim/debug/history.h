// The past of a VM: checkpoints to go back to, and the writes that a user has made along the way.
// With those writes repeated at their moments, every run over a stretch goes the same way.
#pragma once

#include "firmware-sim/vm/vm_debug.h"
#include "fueldbg/protocol.h"

// Past either limit, every other checkpoint goes.
enum { CHECKPOINT_COUNT_LIMIT = 1024, CHECKPOINT_BYTES_LIMIT = 256 << 20 };

struct history;

// History begins at the VM's present moment.
struct history *history_create(struct vm *vm);
void history_destroy(struct history *history);

// The count up to which the VM may run before history_keep() is due. Checkpoints are sparse in a
// first run, where they must cost next to nothing, and dense when the past is being replayed.
uint64_t history_next_duty(const struct history *history, bool replay);

// Call after each run. Repeats the writes of this moment, and says whether there were any.
bool history_keep(struct history *history, bool replay);

// Restores the latest checkpoint that is not after `count`.
void history_rewind(struct history *history, uint64_t count);

// The same if that checkpoint lies far enough ahead to be worth it.
void history_skip_ahead(struct history *history, uint64_t count);

// Runs towards `count`, and heeds no event on the way but a failure or the end. Traps and watches
// only slow it down: it gives up after `patience` of those, and returns how many it met.
uint64_t history_replay(struct history *history, uint64_t count, uint64_t patience);

// About as many instructions take as long as making or restoring a checkpoint now.
uint64_t history_checkpoint_cost(const struct history *history);

// Takes a checkpoint now.
void history_mark(struct history *history);

// Writes registers, memory or a slot, and forgets the future. At a failure, the VM first goes back
// to before that instruction, so that it runs with the new value.
enum fueldbg_status history_write(struct history *history, const struct fueldbg_access *access,
                                  const struct fueldbg_bytes *data);
