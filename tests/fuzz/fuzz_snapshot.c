#include "host/report/snapshot.h"
#include "tests/fuzz/fuzz.h"

// What is read is written, read again and compared.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(gas_snapshot) first = snapshot_parse(size ? (const char *)data : "", size, NULL);
    if (!first)
        return 0;
    g_autoptr(GString) text = g_string_new(NULL);
    snapshot_append_lines(text, first);
    g_autoptr(gas_snapshot) second = snapshot_parse(text->str, text->len, NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    if (second)
        snapshot_check(first, second, 1, out, NULL);
    g_assert(g_utf8_validate_len(out->str, out->len, NULL));
    return 0;
}
