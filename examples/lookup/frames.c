// Prints the source frames of one address: frames OBJECT ADDRESS
//
//     cc frames.c $(pkg-config --cflags --libs fueldbg-lookup) -o frames
#include <fueldbg/lookup.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: frames OBJECT ADDRESS\n");
        return 2;
    }
    struct fueldbg_lookup *lookup = NULL;
    struct fueldbg_frame frame;
    enum fueldbg_lookup_status status = fueldbg_lookup_open(argv[1], &lookup);
    if (status == FUELDBG_LOOKUP_OK)
        status = fueldbg_lookup_address(lookup, strtoull(argv[2], NULL, 0), &frame);
    for (; status == FUELDBG_LOOKUP_OK; status = fueldbg_lookup_caller(lookup, &frame))
        printf("%s at %s:%u:%u\n", frame.function.data, frame.file.data, frame.line, frame.column);

    bool failed = status != FUELDBG_LOOKUP_NOT_FOUND;
    if (failed)
        fprintf(stderr, "%s: %s\n", argv[1], fueldbg_lookup_message(status));
    fueldbg_lookup_close(lookup);
    return failed;
}
