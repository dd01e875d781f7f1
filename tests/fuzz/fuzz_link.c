// What a host reads from an agent: the stream gives the same events however it is cut, and a
// profile that decodes refers only to what it holds.
#include "host/link/inbox.h"
#include "tests/fuzz/fuzz.h"

static unsigned count_messages(const uint8_t *data, size_t size, size_t piece)
{
    struct inbox inbox;
    inbox_init(&inbox);
    for (size_t at = 0; at < size; at += piece) {
        if (!inbox_feed(&inbox, data + at, MIN(piece, size - at), NULL))
            break;
    }
    unsigned count = inbox.events.length + inbox.replies->len;
    inbox_deinit(&inbox);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_assert(count_messages(data, size, size) == count_messages(data, size, 3));
    g_autoptr(link_profile) profile = link_profile_decode(data, size, NULL);
    for (guint i = 1; profile && i < profile->contexts->len; i++)
        g_assert(g_array_index(profile->contexts, struct link_profile_site, i).context < i);
    return 0;
}
