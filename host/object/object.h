// Debug objects: a model as one ELF file, with DWARF 5 and an index. See docs/object-format.md.
#pragma once

#include "host/model/model.h"

enum { OBJECT_SIZE_LIMIT = 1 << 30 };

// The model must have passed model_finish. The same model always gives the same bytes.
GBytes *object_encode(const struct model *model, GError **error);

// Writes one of our own files, as file_write_cache does. A model that was loaded is written as it
// was read.
bool object_write(const struct model *model, const char *path, GError **error);

// The model has its bytecode, has passed model_check_references, and keeps the object in `object`.
// An object with no index is read from its DWARF. Errors name the file.
struct model *object_load(const char *path, GError **error);

// The same by file_map, which is quicker, for a command that ends soon.
struct model *object_load_briefly(const char *path, GError **error);

// The same from memory. `name` stands for the path.
struct model *object_decode(GBytes *object, const char *name, GError **error);

// Tells whose object a file is, at a cost that its size does not set: the model may have no more
// than its name, kind, bytecode, hash and files. NULL if it cannot be read.
struct model *object_peek(const char *path);

// As object_load_briefly and object_decode, but they also take forc's own debug_symbols.obj. That
// gives a plain line table with no bytecode, whose rows end at the last one that it maps. Its
// positions have no offsets, and its files no text.
struct model *object_load_lines(const char *path, GError **error);
struct model *object_decode_lines(GBytes *object, const char *name, GError **error);

// Whether the data starts as an ELF file does.
bool object_is_elf(const void *data, size_t size);

// All of `fueldbg verify`, on a loaded model.
bool object_verify(const struct model *model, GError **error);

// False if a loaded model takes its variables from the DWARF.
bool object_has_variable_table(const struct model *model);
