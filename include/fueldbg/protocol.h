// The vocabulary of fueldbg.proto for C code that does not use the generated messages.
// The numbers are those on the wire, and the .proto file says what each one means.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    FUELDBG_PROTOCOL_VERSION = 1,
    FUELDBG_ID_SIZE = 32, // of a code id, a slot key or an asset id
    FUELDBG_REGISTER_COUNT = 64,
    FUELDBG_MAX_TOKEN_SIZE = 64,
    FUELDBG_TRAP_OVERHEAD = 128, // a trap takes at most this much more memory than its request
    FUELDBG_EXPRESSION_DEPTH = 16,
};

// A view of bytes that belong to someone else.
struct fueldbg_bytes {
    const uint8_t *data;
    size_t size;
};

enum fueldbg_status {
    FUELDBG_OK,
    FUELDBG_DENIED,
    FUELDBG_BUSY,
    FUELDBG_MALFORMED,
    FUELDBG_UNSUPPORTED,
    FUELDBG_TOO_LARGE,
    FUELDBG_INVALID,
    FUELDBG_FULL,
    FUELDBG_RUNNING,
    FUELDBG_ABSENT,
    FUELDBG_UNKNOWN,
};

enum fueldbg_trigger {
    FUELDBG_ON_INSTRUCTION,
    FUELDBG_ON_MEMORY_CHANGE,
    FUELDBG_ON_SLOT_CHANGE,
    FUELDBG_ON_ENTER,
    FUELDBG_ON_CALL,
    FUELDBG_ON_RETURN,
    FUELDBG_ON_LOG,
    FUELDBG_ON_OTHER_RECEIPT,
    FUELDBG_ON_REVERT,
    FUELDBG_ON_PANIC,
    FUELDBG_TRIGGER_COUNT,
};

enum fueldbg_op {
    FUELDBG_OP_CONST,
    FUELDBG_OP_REGISTER,
    FUELDBG_OP_LOAD,
    FUELDBG_OP_SLOT,
    FUELDBG_OP_PICK,
    FUELDBG_OP_AND_THEN,
    FUELDBG_OP_OR_ELSE,
    FUELDBG_OP_ADD,
    FUELDBG_OP_SUB,
    FUELDBG_OP_MUL,
    FUELDBG_OP_DIV,
    FUELDBG_OP_MOD,
    FUELDBG_OP_AND,
    FUELDBG_OP_OR,
    FUELDBG_OP_XOR,
    FUELDBG_OP_SHL,
    FUELDBG_OP_SHR,
    FUELDBG_OP_EQ,
    FUELDBG_OP_LT,
    FUELDBG_OP_GT,
};

enum fueldbg_motion {
    FUELDBG_FORWARD,
    FUELDBG_BACKWARD,
    FUELDBG_SEEK,
};

enum fueldbg_space {
    FUELDBG_SPACE_REGISTERS,
    FUELDBG_SPACE_MEMORY,
    FUELDBG_SPACE_STORAGE,
    FUELDBG_SPACE_BALANCE,
    FUELDBG_SPACE_CODE,
    FUELDBG_SPACE_RECEIPT,
    FUELDBG_SPACE_PROFILE,
    FUELDBG_SPACE_BLOCK,
    FUELDBG_SPACE_COUNT,
};

enum fueldbg_code_kind {
    FUELDBG_CODE_SCRIPT,
    FUELDBG_CODE_PREDICATE,
    FUELDBG_CODE_CONTRACT,
    FUELDBG_CODE_LOADED_CONTRACT,
    FUELDBG_CODE_LOADED_BLOB,
    FUELDBG_CODE_LOADED_MEMORY,
};

enum fueldbg_reason {
    FUELDBG_PAUSED,
    FUELDBG_TRAPPED,
    FUELDBG_ARRIVED,
    FUELDBG_ENDED,
};

// The program is over from FUELDBG_SUCCEEDED on.
enum fueldbg_phase {
    FUELDBG_READY,
    FUELDBG_REVERTING,
    FUELDBG_PANICKING,
    FUELDBG_SUCCEEDED,
    FUELDBG_FAILED,
    FUELDBG_REJECTED,
};

// Bytes [offset, offset + size) of the code `id` lie in memory from `address` on.
struct fueldbg_mapping {
    uint32_t kind; // enum fueldbg_code_kind
    uint32_t address;
    uint32_t offset;
    uint32_t size;
    uint8_t id[FUELDBG_ID_SIZE];
};

// Something to read or write.
struct fueldbg_access {
    uint32_t space;     // enum fueldbg_space
    uint32_t address;   // in registers or memory, in bytes; or the number of a receipt
    uint32_t length;    // of a read of registers or memory; other things are read whole
    const uint8_t *id;  // the contract or code, for storage, balances and code
    const uint8_t *key; // the slot or asset, for storage and balances
};

// What an interpreter can do. The masks have bit N set for enumerator N.
struct fueldbg_features {
    uint32_t triggers; // enum fueldbg_trigger
    uint32_t readable; // enum fueldbg_space
    uint32_t writable;
    uint32_t rewinds; // 1 if it can go back
};
