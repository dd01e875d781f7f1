// The call stack as the source reads: inlined calls, real calls and contract calls alike.
#pragma once

#include "common/opcode.h"
#include "fueldbg/protocol.h"
#include "host/engine/session.h"

// A piece of code that the program has entered or loaded. It lives as long as the session.
struct code {
    struct b256 id; // of the contract, blob or predicate; zero for the script
    enum fueldbg_code_kind kind;
    const char *name;          // its package's, or else `script`, `contract 0x12ab34cd`
    const struct model *model; // NULL if no object matches it
    const struct abi *abi;     // or NULL
    const struct b256 *loader; // the contract that loaded it when it first ran, or NULL
    const uint8_t *bytes;
    uint32_t size;
    // The offsets of its instructions that write storage, hash, log or load code.
    const GArray *landmarks;
};

struct registers {
    uint64_t values[REG_COUNT];
    uint64_t known;               // a bit for each; callers do not get all of theirs back
    uint32_t saved_at[REG_COUNT]; // where in memory a caller's is kept; 0 if it is still in place
};

struct frame {
    const char *function;           // NULL if unknown
    const struct model_file *file;  // NULL if unknown
    struct model_position position; // in an outer frame, that of the call
    uint32_t scope;                 // in code->model, or MODEL_NONE
    bool is_inlined;                // into the next frame
    bool is_library;                // the standard library, or generated code
    bool is_folded;                 // library code that the user has not asked to see
    // It loaded the code of the frames inside it and jumped there, as a proxy does. Nothing returns
    // to it, and that code has overwritten its variables.
    bool is_loader;

    const struct code *code; // NULL if $pc is not known, or is in no code
    uint64_t base;           // the address of the code in the VM's memory
    uint32_t offset;         // of the instruction in the code; in an outer frame, of the call
    bool in_contract;
    struct b256 contract; // whose storage it uses
    struct registers registers;
};

enum { STACK_FRAME_LIMIT = 4096 };

struct stack {
    const struct frame *frames; // innermost first; there is at least one
    size_t count;
    size_t user_frame; // the innermost that is not folded; there is one
    bool is_partial;   // outer frames are left out
};

// The row of an instruction of the frame's code. Where functions share it, it is that of the
// frame's. NULL if the code has no object, or in its data.
const struct model_row *frame_row(const struct frame *frame, uint32_t offset);

// Valid until the program moves or is changed. Fails unless the program is stopped.
const struct stack *session_stack(struct session *session, GError **error);

// The same at a cost that outer frames do not add to. It has at least frame `index`, the next that
// is shown, and the contract call that leads to those.
const struct stack *session_stack_around(struct session *session, size_t index, GError **error);

// The models that the session knows: those it was given, and those found for running code.
const struct model *const *session_models(const struct session *session, size_t *count_ret);

// The file's short path, or where another package has the same, that with its folder in front.
const char *session_file_label(const struct session *session, const struct model_file *file);

// Code that has run, by the id in its struct fueldbg_mapping. NULL for any other.
const struct code *session_find_code(const struct session *session, const uint8_t *id);

// The code that lies at an address of the VM's memory now, or NULL.
const struct code *session_code_at(struct session *session, uint64_t address, uint64_t *base_ret);
