// Any listing gives a valid model or an error.
#include "tests/fuzz/forc_files.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct forc_outputs outputs = recorded_outputs();
    convert_with(&outputs, &outputs.listing, data, size);
    return 0;
}
