// The parts of a node's replies, a request to it with its answer, and a saved replay.
#include "common/tx/chain.h"
#include "host/launch/replay_file.h"
#include "host/node/block_reply.h"
#include "host/node/parameters.h"
#include "host/node/reads.h"
#include "host/node/receipts.h"
#include "host/recorder/attempt.h"
#include "host/recorder/query.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(arena) scratch = arena_create();
    const struct json *reply = json_parse(scratch, (const char *)data, size, NULL);

    g_autoptr(GBytes) chain = parameters_to_chain_config(reply, NULL);
    if (chain)
        chain_config_parse(&(struct chain_config){0}, g_bytes_get_data(chain, NULL),
                           g_bytes_get_size(chain), NULL);

    g_autoptr(reads) sifted = reads_create();
    if (reads_feed(sifted, (const char *)data, size / 2))
        reads_feed(sifted, (const char *)data + size / 2, size - size / 2);

    g_autoptr(replay) listed = replay_create();
    if (block_reply_read_context(reply, &listed->block, NULL))
        block_reply_select(reply, listed, NULL);

    g_autoptr(GArray) receipts = receipts_from_graphql(reply, NULL);
    g_autoptr(GArray) others = receipts_from_graphql(json_get(json_at(reply, 0), "others"), NULL);
    g_assert(!receipts || !receipts_compare(receipts, receipts));
    if (others)
        g_array_unref(receipts_take_missing_inputs(others));
    if (receipts && others)
        g_free(receipts_compare(receipts, others));

    g_autoptr(GBytes) request = g_bytes_new_static(data, size);
    GArray *fields = query_read(scratch, request);
    for (guint i = 0; i < fields->len; i++) {
        const struct query_field *field = &g_array_index(fields, struct query_field, i);
        g_autoptr(attempt) attempt = attempt_create(field->name, field->arguments);
        if (attempt)
            attempt_read_answer(attempt, json_get(json_get(reply, "data"), field->key), "refused");
    }

    replay_destroy(replay_from_file(reply, NULL));
    return 0;
}
