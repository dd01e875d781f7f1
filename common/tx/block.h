// The block in which a transaction runs, as far as a program can see it.
#pragma once

#include "common/json_writer.h"
#include "common/tx/b256.h"

#define TAI64_UNIX_EPOCH ((UINT64_C(1) << 62) + 10)

struct block_header {
    uint64_t height;
    struct b256 id;
    uint64_t time; // TAI64
};

struct block_context {
    uint64_t height;
    uint64_t time;
    struct b256 coinbase;
    uint64_t gas_price;
    // Earlier blocks, as struct block_header. NULL for the made-up chain of forc test.
    GArray *history;
};

// The block of forc test at that height.
void block_context_init(struct block_context *block, uint64_t height);
void block_context_clear(struct block_context *block);

// Overrides the members that the file has: {"height", "time", "coinbase", "gas_price",
// "history": [{"height", "id", "time"}]}.
bool block_context_load(struct block_context *block, const char *path, GError **error);
bool block_context_read_json(struct block_context *block, const struct json *json, GError **error);

void block_context_write_json(struct json_writer *writer, const char *key,
                              const struct block_context *block);
void block_header_write_json(struct json_writer *writer, const char *key,
                             const struct block_header *header);

// Adds {"height", "id", "time"} to the history, which must exist.
bool block_context_add_header(struct block_context *block, const struct json *json, GError **error);

// What BHSH and TIME give. False for an earlier block that the history lacks.
bool block_context_hash(const struct block_context *block, uint64_t height, struct b256 *ret);
bool block_context_time(const struct block_context *block, uint64_t height, uint64_t *ret);
