// Whatever libdwarf does with an object, we get a sound model or an error. It runs in a program
// whose coverage libFuzzer cannot see, so the changes to the DWARF are blind.
#include "host/object/object.h"
#include "tests/fuzz/elf_mutator.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) object = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(model) model = object_decode_lines(object, "input", &error);
    bool sound = model && object_verify(model, &error);
    g_assert(sound != (error != NULL));
    return 0;
}
