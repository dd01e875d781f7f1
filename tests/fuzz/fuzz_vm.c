// Any bytes run as a script and as a contract, with one result whichever way they are run.
#include "tests/fuzz/fuzz.h"
#include "tests/vm/rig.h"

enum { GAS = 6000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) code = g_bytes_new(data, size);
    g_autoptr(rig) rig = rig_create(code, code, GAS);
    const char *way = rig_compare_ways(rig->vm, 1 + size % 13);
    if (way)
        g_error("the run differs under %s", way);
    return 0;
}
