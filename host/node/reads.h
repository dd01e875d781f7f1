// The database reads that a node recorded while it ran transactions. It lists a contract's code
// again for each call, so a reply is sifted as it comes, and only the first read of a key is kept.
#pragma once

#include "common/json.h"
#include "common/tx/state.h"

#define READS_SELECTION "column key value"

enum { READS_MAX_REPLY_MB = 8192, READS_MAX_STATE_SIZE = 64 << 20 };

struct reads {
    struct chain_state *state; // partial
    GArray *heights;           // uint64_t: each block whose header was read
    bool has_parameters_version;
    uint64_t parameters_version;
    GString *rest; // the reply with its list of reads left empty; cut short if it is not JSON
};

struct reads *reads_create(void);
void reads_destroy(struct reads *reads);
AUTOPTR(reads, reads_destroy)

// Takes the next piece of a reply. False if more would be of no use.
bool reads_feed(struct reads *reads, const char *data, size_t size);

// Fails if a read was malformed or a limit was passed.
bool reads_check(const struct reads *reads, GError **error);
