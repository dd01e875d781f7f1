// The lines of a call tree, built from receipts. Private to host/calls.
#pragma once

#include "common/arena.h"
#include "common/tx/receipt.h"
#include "fueldbg/protocol.h"
#include "host/abi/abi.h"
#include "host/failure/failure.h"
#include "host/model/model.h"

enum call_kind { CALL_SCRIPT, CALL_PREDICATE, CALL_CONTRACT };

// What is known of a piece of code. The model and the ABI may be NULL.
struct call_code {
    GBytes *bytes;
    const struct model *model;
    const struct abi *abi;
};

struct call {
    enum call_kind kind;
    struct b256 id;        // of the contract
    const char *method;    // NULL if the caller did not name one
    GBytes *arguments;     // they start there, and may end sooner; NULL if they could not be read
    const char *rejection; // why a predicate failed, if the run goes on all the same
    const char *heading;   // once it has ended; its arguments are then released
    uint64_t parameters[2];
    uint64_t coins;
    struct b256 asset;
    uint64_t gas_at_entry;
    uint64_t gas_used;
    GArray *codes; // struct call_code: its own, then what it loaded, which a proxy answers with
};

struct outline {
    struct arena *arena;
    GArray *lines;
    GPtrArray *open;      // struct call, outermost first
    bool ends_in_failure; // the last line is that of a revert or a VM panic
};

// It lives in the arena.
struct outline *outline_create(struct arena *arena);

// Starts a script or predicate, and refers to its data. The predicate before it, if any, has then
// held.
struct call *outline_begin(struct outline *outline, enum call_kind kind, GBytes *data);

// NULL before the first and after the last.
struct call *outline_innermost(const struct outline *outline);

// The object of the code that the call loaded last, or else of its own. NULL if there is none.
const struct model *outline_model_of(const struct call *call);

// Says that the innermost call has entered or loaded this code.
void outline_add_code(struct outline *outline, const struct call_code *code,
                      const struct fueldbg_mapping *mapping);

// Adds a line under the innermost call.
void outline_add(struct outline *outline, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Opens a call, closes one or adds a line. Returns the contract call that it closed, or NULL.
struct call *outline_add_receipt(struct outline *outline, const struct receipt *receipt);

// The run is over, with this much gas left.
void outline_end(struct outline *outline, uint64_t gas, bool is_rejected);

// Puts the reason in that last line, which its receipt alone does not tell.
void outline_give_reason(struct outline *outline, const struct failure *failure);

const char *outline_format(const struct outline *outline);
