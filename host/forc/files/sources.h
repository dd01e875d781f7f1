// The source files of one conversion, each read and parsed once.
#pragma once

#include "common/lines.h"
#include "host/forc/files/texts.h"
#include "host/forc/syntax/outline.h"
#include "host/model/model.h"

enum { SOURCE_COUNT_LIMIT = 1 << 16 };

struct source {
    uint32_t index;         // in `sources.all`, and in the model's files
    struct model_file file; // its strings are in the model's arena
    struct lines lines;
    struct module *module;
    struct sway_outline outline;
};

struct sources {
    struct arena *arena;       // for what the conversion needs
    struct arena *model_arena; // for what the model keeps
    const char *const *prefix_maps;
    struct source_texts *texts; // its own, unless others are put here before the first load
    const char *own_directory;  // of the package that was compiled; NULL if unknown
    GHashTable *packages;       // by the folder of a file
    GPtrArray *all;             // struct source
    GHashTable *by_path;
    const char *log_encoder; // for the outlines of files that are loaded from now on
    GStringChunk *names;     // of functions and calls
    uint32_t generated_count;
};

// `prefix_maps` holds OLD=NEW strings up to a NULL, or is NULL. The result dies with `arena`.
struct sources *sources_create(struct arena *arena, struct arena *model_arena,
                               const char *const *prefix_maps);

// The absolute path on this machine for one that the compiler recorded.
const char *sources_map_path(const struct sources *sources, const char *recorded);

// Whether a recorded path names code that the compiler generated, which is on no disk.
bool sources_is_generated_path(const char *recorded);

const struct source *sources_load(struct sources *sources, const char *recorded, GError **error);
// The same by a canonical path on this machine.
const struct source *sources_load_path(struct sources *sources, const char *path, GError **error);

// Adds a file whose text is at hand. Its strings are borrowed.
const struct source *sources_add(struct sources *sources, struct model_file file);

// Adds a file of which the declarations have been read. Its path and its text are copied.
const struct source *sources_adopt(struct sources *sources, const char *path,
                                   struct module *module);

// The nearest folder above a file that has a manifest. The caller frees it.
char *sources_package_directory(const char *path);

// Whether the package in this folder is named `std`, or `core` as older compilers have it.
bool sources_is_standard_library(const char *directory);

// Adds `<generated>/N.sw`.
const struct source *sources_add_generated(struct sources *sources, const char *text, size_t size);

// Gives the model these files.
void sources_fill_model(const struct sources *sources, struct model *model);

// The line, from 1, that holds byte `offset`.
static inline uint32_t source_line(const struct source *source, uint32_t offset)
{
    return lines_number_at(&source->lines, offset);
}

// False if the file has no such place.
bool source_offset(const struct source *source, uint32_t line, uint32_t column,
                   uint32_t *offset_ret);

// Whether the bytes are whole tokens, as every span is in the text that was compiled.
bool source_fits(const struct source *source, uint32_t start, uint32_t end);

// Fails with a message that says that the file is no longer the one that was compiled.
bool source_changed(const struct source *source, GError **error);

// The position of the expression [start, end), with the line and column of byte `at`.
struct model_position source_position(const struct source *source, uint32_t at, uint32_t start,
                                      uint32_t end);
