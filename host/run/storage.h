// A run's changes to storage, by the names that the source has for them. Private to host/run.
#pragma once

#include "host/engine/follow.h"
#include "host/run/record.h"

struct storage_log;

struct storage_log *storage_log_create(struct run_record *record, struct session *session);
void storage_log_destroy(struct storage_log *log);

// At a stop before a hash, which may be of the key of a map's entry. False if there is no room to
// remember it.
bool storage_log_hash(struct storage_log *log);

// At a stop before a write. `code` declares the call's storage, or is NULL.
bool storage_log_before_write(struct storage_log *log, struct run_call *call,
                              const struct code *code, GError **error);

// At any stop: gives that call an event for each value that the write changed.
bool storage_log_after_write(struct storage_log *log, GError **error);

// Gives the record its net changes.
void storage_log_sum(const struct storage_log *log);
