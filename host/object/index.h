// A model as an index section, and back. The layout is in host/lookup/index.h.
#pragma once

#include "host/lookup/index.h"
#include "host/model/model.h"

// The digest is left zero.
GBytes *index_encode(const struct model *model);

// Fills an empty model, which then points into the section, and checks its references.
// Set the model's bytecode first.
bool index_decode(const struct index_view *index, struct model *model, GError **error);

// The same for the header and the files alone.
bool index_decode_files(const struct index_view *index, struct model *model, GError **error);

// What the header's digest must be. `index` lies in `file`.
void index_digest(struct index_bytes file, const struct index_view *index,
                  uint8_t digest_ret[INDEX_HASH_SIZE]);

static inline struct index_bytes index_bytes_of(GBytes *bytes)
{
    return (struct index_bytes){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}
