// From what forc emits for one program to the debug model.
#pragma once

#include "host/forc/files/texts.h"
#include "host/model/model.h"

enum { BYTECODE_SIZE_LIMIT = 64 << 20, LISTING_SIZE_LIMIT = 1 << 30 };

// Paths of files.
struct forc_outputs {
    const char *bytecode;
    const char *map;                // forc's JSON of any version, or its debug_symbols.obj;
                                    // optional with a listing
    const char *listing;            // optional. It may hold many programs: the bytecode picks one
    const char *abi;                // optional
    const char *const *prefix_maps; // optional: OLD=NEW for the paths of sources, up to a NULL
    const char *name;               // optional: the package's, if the listing does not tell it
    const char *directory;          // optional: likewise
    const char *forc_version;       // optional: named if the listing is not understood
    struct source_texts *texts;     // optional: shared with other conversions
};

// Reads the sources that the outputs name, and gives a model that has passed validation. Without a
// listing, or with one from a forc older than 0.61, that is a plain line table: `has_frames` is
// false, and the user should be shown FORC_PLAIN_NOTICE.
struct model *forc_convert(const struct forc_outputs *outputs, GError **error);

#define FORC_PLAIN_NOTICE                                                                          \
    "lines only: functions, inline frames, variables and tests need a listing from forc 0.61 or "  \
    "later"
