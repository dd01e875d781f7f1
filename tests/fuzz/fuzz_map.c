// Any source map gives a valid model or an error, with the listing and without.
#include "tests/fuzz/forc_files.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct forc_outputs outputs = recorded_outputs();
    if (size % 2)
        outputs.listing = NULL;
    convert_with(&outputs, &outputs.map, data, size);
    return 0;
}
