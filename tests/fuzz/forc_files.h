// Converts a small recorded program with one of its files replaced.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "host/forc/convert.h"

#define RECORDING "examples/recorded/gate/release/"

static inline struct forc_outputs recorded_outputs(void)
{
    static const char *const prefix_maps[] = {"/home/dev/sway=examples/sway", NULL};
    return (struct forc_outputs){.bytecode = RECORDING "program.bin",
                                 .map = RECORDING "map.json",
                                 .listing = RECORDING "listing.txt",
                                 .prefix_maps = prefix_maps};
}

// `path` is a member of `outputs`.
static inline void convert_with(struct forc_outputs *outputs, const char **path,
                                const uint8_t *data, size_t size)
{
    int file = memfd_create("input", 0);
    g_assert(file >= 0 && write(file, data, size) == (ssize_t)size);
    g_autofree char *name = g_strdup_printf("/proc/self/fd/%d", file);
    *path = name;
    g_autoptr(GError) error = NULL;
    g_autoptr(model) converted = forc_convert(outputs, &error);
    g_assert((converted == NULL) != (error == NULL));
    close(file);
}
