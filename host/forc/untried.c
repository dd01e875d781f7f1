#include "host/forc/untried.h"

// Whether the row, or a call that it is inlined in, is in that file.
static bool passes_through(const struct model *model, const struct model_row *row, const char *path)
{
    struct model_position position = row->position;
    for (uint32_t scope = row->scope; scope != MODEL_NONE; scope = model->scopes[scope].parent) {
        if (position.file != MODEL_NONE && g_str_equal(model->files[position.file].path, path))
            return true;
        position = model->scopes[scope].call;
    }
    return false;
}

// A listing may be read without a fault and yet have its positions in a form that we pass over. The
// map tells, though that of a contract's tests also has entries of other code.
static bool agrees_with_map(const struct model *full, const struct model *plain)
{
    uint32_t mapped = 0, agreed = 0;
    for (uint32_t i = 0; i < plain->row_count; i++) {
        uint32_t file = plain->rows[i].position.file;
        if (file == MODEL_NONE || plain->files[file].origin == ORIGIN_GENERATED)
            continue;
        mapped++;
        agreed += passes_through(full, &full->rows[i], plain->files[file].path);
    }
    return agreed >= mapped / 2;
}

struct model *forc_convert_untried(const struct forc_outputs *outputs, GError **error)
{
    struct forc_outputs without_listing = *outputs;
    without_listing.listing = NULL;
    g_autoptr(model) full = outputs->listing ? forc_convert(outputs, NULL) : NULL;
    g_autoptr(model) plain = forc_convert(&without_listing, full ? NULL : error);
    bool fits = full && (!plain || (full->has_frames && agrees_with_map(full, plain)));
    return fits ? g_steal_pointer(&full) : g_steal_pointer(&plain);
}
