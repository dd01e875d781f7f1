// Source files and positions, as the editor names them and as debug objects do.
#pragma once

#include "host/dap/adapter.h"
#include "host/model/model.h"

struct dap_sources *dap_sources_create(void);
void dap_sources_destroy(struct dap_sources *sources);
// Call it before the session's models go away. References stay good.
void dap_sources_forget_models(struct dap_sources *sources);

// Notes how the editor spells a path, so that frames open the files that it has open already.
void dap_sources_learn_path(struct dap_sources *sources, const char *editor_path);

// The path that a request's `source` stands for. Free it with g_free.
char *dap_source_path(struct dap_adapter *adapter, const struct json *source, GError **error);
// That path as the debug objects have it. Free it with g_free.
char *dap_compiled_path(struct dap_adapter *adapter, const char *editor_path);
// The file of the session's models at a compiled path, or NULL.
const struct model_file *dap_find_file(struct dap_adapter *adapter, const char *compiled_path);
// The path under which the editor knows the file. Free it with g_free.
char *dap_editor_path(struct dap_adapter *adapter, const struct model_file *file);

// Positions from the editor, made to count from 1. They are 0 where it gave none.
uint32_t dap_read_line(const struct dap_adapter *adapter, const struct json *object,
                       const char *key);
uint32_t dap_read_column(const struct dap_adapter *adapter, const struct json *object,
                         const char *key);
// Such a column in bytes. `file` may be NULL.
uint32_t dap_byte_column(struct dap_adapter *adapter, const struct model_file *file, uint32_t line,
                         uint32_t column);

// Writes a Source. A file that is gone, or has changed since it was compiled, gets a reference.
// Editors do not open a dimmed source at a stop.
void dap_put_source(struct dap_adapter *adapter, struct json_writer *json, const char *key,
                    const struct model_file *file, bool is_dimmed);
// Writes `line` and, unless it is 0, `column`, which is given in bytes.
void dap_put_position(struct dap_adapter *adapter, struct json_writer *json,
                      const struct model_file *file, uint32_t line, uint32_t column);

dap_handler dap_source, dap_loaded_sources;
