// Storage changes for a call tree, by the names that the source has for them. Private to
// host/calls.
#pragma once

#include "common/opcode.h"
#include "host/calls/outline.h"
#include "host/link/link.h"

struct storage_watch;

struct storage_watch *storage_watch_create(struct link *link, struct outline *outline);
void storage_watch_destroy(struct storage_watch *watch);
AUTOPTR(storage_watch, storage_watch_destroy)

bool storage_writes_with(uint8_t opcode);

// Remembers what the program is about to hash, as it may be the key of a map's entry. Returns
// false if there is no room for it.
bool storage_watch_hash(struct storage_watch *watch, uint64_t address, uint64_t size);

// At a stop before an instruction that writes.
bool storage_watch_before(struct storage_watch *watch, struct instruction write,
                          const uint64_t *registers, GError **error);

// One instruction later: adds a line for each value that it changed.
bool storage_watch_after(struct storage_watch *watch, GError **error);
