// What the user asks of a call, or wants different in a transaction, still in the user's words.
// The command line, the prompt and an editor's configuration all fill these. They live in an arena,
// and refer to the texts that they are given.
#pragma once

#include "common/arena.h"

struct changes {
    GPtrArray *overrides;     // `[ID=]DIR`
    GPtrArray *configurables; // `[CONTRACT::]NAME=VALUE`
    GPtrArray *storage;       // `[CONTRACT::]FIELD=VALUE`
    const char *time, *height;
};

struct changes *changes_create(struct arena *arena);

// Takes an option by its name on the command line, such as `time`. False if it is none of these.
bool changes_set(struct changes *changes, const char *option, const char *value);

// `changes` may be NULL.
bool changes_are_empty(const struct changes *changes);

struct call_request {
    GPtrArray *words;   // `[CONTRACT] METHOD [ARGUMENT]...`
    const char *sender; // or NULL for that of the call before
    const char *coins;  // `AMOUNT[:ASSET]`, or NULL
    struct changes *changes;
};

struct call_request *call_request_create(struct arena *arena);

// Like changes_set, with `from` and `coins` too.
bool call_request_set(struct call_request *call, const char *option, const char *value);

// Whether it has no words yet, or only a contract's id.
bool call_request_awaits_method(const struct call_request *call);

// Adds the words and options of a line: `deposit 7 Tier { level: 2 } --coins 5`, or as in Sway,
// `deposit(7, Tier { level: 2 }) --coins 5`.
bool call_request_read(struct call_request *call, const char *line, struct arena *arena,
                       GError **error);
