#include "common/tx/keccak.h"

#include <nettle/sha3.h>

enum { RATE = SHA3_256_BLOCK_SIZE, PAD_FIRST = 0x01, PAD_LAST = 0x80 };

static void absorb(struct sha3_state *state, const uint8_t *block)
{
    for (size_t i = 0; i < RATE / 8; i++) {
        uint64_t lane;
        memcpy(&lane, block + 8 * i, sizeof(lane));
        state->a[i] ^= GUINT64_FROM_LE(lane);
    }
    sha3_permute(state);
}

struct b256 keccak256(const uint8_t *data, size_t size)
{
    struct sha3_state state = {0};
    for (; size >= RATE; data += RATE, size -= RATE)
        absorb(&state, data);
    uint8_t last[RATE] = {0};
    memcpy(last, data, size);
    last[size] |= PAD_FIRST;
    last[RATE - 1] |= PAD_LAST;
    absorb(&state, last);

    for (size_t i = 0; i < sizeof(struct b256) / 8; i++)
        state.a[i] = GUINT64_TO_LE(state.a[i]);
    return b256_load(state.a);
}
