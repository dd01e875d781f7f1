// The reasons for which the Fuel VM panics.
#pragma once

#include <stdbool.h>

// X(constant, name in receipts), in the order of their numbers, from 0. The misspelling is the
// VM's.
#define PANIC_REASONS(X)                                                                           \
    X(UNKNOWN, "UnknownPanicReason")                                                               \
    X(REVERT, "Revert")                                                                            \
    X(OUT_OF_GAS, "OutOfGas")                                                                      \
    X(TRANSACTION_VALIDITY, "TransactionValidity")                                                 \
    X(MEMORY_OVERFLOW, "MemoryOverflow")                                                           \
    X(ARITHMETIC_OVERFLOW, "ArithmeticOverflow")                                                   \
    X(CONTRACT_NOT_FOUND, "ContractNotFound")                                                      \
    X(MEMORY_OWNERSHIP, "MemoryOwnership")                                                         \
    X(NOT_ENOUGH_BALANCE, "NotEnoughBalance")                                                      \
    X(EXPECTED_INTERNAL_CONTEXT, "ExpectedInternalContext")                                        \
    X(ASSET_ID_NOT_FOUND, "AssetIdNotFound")                                                       \
    X(INPUT_NOT_FOUND, "InputNotFound")                                                            \
    X(OUTPUT_NOT_FOUND, "OutputNotFound")                                                          \
    X(WITNESS_NOT_FOUND, "WitnessNotFound")                                                        \
    X(TRANSACTION_MATURITY, "TransactionMaturity")                                                 \
    X(INVALID_METADATA_IDENTIFIER, "InvalidMetadataIdentifier")                                    \
    X(MALFORMED_CALL_STRUCTURE, "MalformedCallStructure")                                          \
    X(RESERVED_REGISTER_NOT_WRITABLE, "ReservedRegisterNotWritable")                               \
    X(INVALID_FLAGS, "InvalidFlags")                                                               \
    X(INVALID_IMMEDIATE_VALUE, "InvalidImmediateValue")                                            \
    X(EXPECTED_COIN_INPUT, "ExpectedCoinInput")                                                    \
    X(ECAL_ERROR, "EcalError")                                                                     \
    X(MEMORY_WRITE_OVERLAP, "MemoryWriteOverlap")                                                  \
    X(CONTRACT_NOT_IN_INPUTS, "ContractNotInInputs")                                               \
    X(INTERNAL_BALANCE_OVERFLOW, "InternalBalanceOverflow")                                        \
    X(CONTRACT_MAX_SIZE, "ContractMaxSize")                                                        \
    X(EXPECTED_UNALLOCATED_STACK, "ExpectedUnallocatedStack")                                      \
    X(MAX_STATIC_CONTRACTS_REACHED, "MaxStaticContractsReached")                                   \
    X(TRANSFER_AMOUNT_CANNOT_BE_ZERO, "TransferAmountCannotBeZero")                                \
    X(EXPECTED_OUTPUT_VARIABLE, "ExpectedOutputVariable")                                          \
    X(EXPECTED_PARENT_INTERNAL_CONTEXT, "ExpectedParentInternalContext")                           \
    X(PREDICATE_RETURNED_NON_ONE, "PredicateReturnedNonOne")                                       \
    X(CONTRACT_ID_ALREADY_DEPLOYED, "ContractIdAlreadyDeployed")                                   \
    X(CONTRACT_MISMATCH, "ContractMismatch")                                                       \
    X(MESSAGE_DATA_TOO_LONG, "MessageDataTooLong")                                                 \
    X(ARITHMETIC_ERROR, "ArithmeticError")                                                         \
    X(CONTRACT_INSTRUCTION_NOT_ALLOWED, "ContractInstructionNotAllowed")                           \
    X(TRANSFER_ZERO_COINS, "TransferZeroCoins")                                                    \
    X(INVALID_INSTRUCTION, "InvalidInstruction")                                                   \
    X(MEMORY_NOT_EXECUTABLE, "MemoryNotExecutable")                                                \
    X(POLICY_IS_NOT_SET, "PolicyIsNotSet")                                                         \
    X(POLICY_NOT_FOUND, "PolicyNotFound")                                                          \
    X(TOO_MANY_RECEIPTS, "TooManyReceipts")                                                        \
    X(BALANCE_OVERFLOW, "BalanceOverflow")                                                         \
    X(INVALID_BLOCK_HEIGHT, "InvalidBlockHeight")                                                  \
    X(TOO_MANY_SLOTS, "TooManySlots")                                                              \
    X(EXPECTED_NESTED_CALLER, "ExpectedNestedCaller")                                              \
    X(MEMORY_GROWTH_OVERLAP, "MemoryGrowthOverlap")                                                \
    X(UNINITIALIZED_MEMORY_ACCESS, "UninitalizedMemoryAccess")                                     \
    X(OVERRIDING_CONSENSUS_PARAMETERS, "OverridingConsensusParameters")                            \
    X(UNKNOWN_STATE_TRANSACTION_BYTECODE_ROOT, "UnknownStateTransactionBytecodeRoot")              \
    X(OVERRIDING_STATE_TRANSACTION_BYTECODE, "OverridingStateTransactionBytecode")                 \
    X(BYTECODE_ALREADY_UPLOADED, "BytecodeAlreadyUploaded")                                        \
    X(THE_PART_IS_NOT_SEQUENTIALLY_CONNECTED, "ThePartIsNotSequentiallyConnected")                 \
    X(BLOB_NOT_FOUND, "BlobNotFound")                                                              \
    X(BLOB_ID_ALREADY_UPLOADED, "BlobIdAlreadyUploaded")                                           \
    X(GAS_COST_NOT_DEFINED, "GasCostNotDefined")                                                   \
    X(UNSUPPORTED_CURVE_ID, "UnsupportedCurveId")                                                  \
    X(UNSUPPORTED_OPERATION_TYPE, "UnsupportedOperationType")                                      \
    X(INVALID_ELLIPTIC_CURVE_POINT, "InvalidEllipticCurvePoint")                                   \
    X(INPUT_CONTRACT_DOES_NOT_EXIST, "InputContractDoesNotExist")                                  \
    X(STORAGE_SLOTS_NOT_FOUND, "StorageSlotsNotFound")                                             \
    X(PROOF_IN_UPLOAD_NOT_FOUND, "ProofInUploadNotFound")                                          \
    X(INVALID_UPGRADE_PURPOSE_TYPE, "InvalidUpgradePurposeType")                                   \
    X(CAN_NOT_GET_GAS_PRICE_IN_PREDICATE, "CanNotGetGasPriceInPredicate")                          \
    X(OWNER_IS_UNKNOWN, "OwnerIsUnknown")                                                          \
    X(STORAGE_OUT_OF_BOUNDS, "StorageOutOfBounds")

enum panic_reason {
#define X(constant, name) PANIC_##constant,
    PANIC_REASONS(X)
#undef X
        PANIC_REASON_COUNT,
    PANIC_NONE = PANIC_UNKNOWN, // the VM itself never gives the unknown reason
    // Ours, and no panic on any chain: the program needs state that is not known, so it cannot go
    // on.
    PANIC_NOT_RECORDED = 255,
};

// "OutOfGas" and so on; "UnknownPanicReason" for a number out of range.
const char *panic_reason_name(unsigned reason);
bool panic_reason_from_name(const char *name, enum panic_reason *ret);
