#include "host/forc/files/map.h"

#include <string.h>

#include "common/json.h"
#include "host/object/object.h"

// {"paths": [...], "map": {"12": {"path": 0, "range": {"start": 40, "end": 45}}}}, where since forc
// 0.52 each end is {"line": 4, "col": 5}.
enum depth { IN_DOCUMENT = 1, IN_MAP, IN_ENTRY, IN_RANGE, IN_POINT };

enum map_member {
    KEY_OTHER,
    KEY_PATHS,
    KEY_MAP,
    KEY_PATH,
    KEY_RANGE,
    KEY_START,
    KEY_END,
    KEY_LINE,
    KEY_COLUMN
};

struct map_point {
    uint32_t offset, line, column;
};

struct map_entry {
    enum { MAP_LINES, MAP_OFFSETS } form;
    uint32_t instruction;
    uint32_t path;
    struct map_point start, end;
};

struct map_reader {
    GError **error;
    GPtrArray *paths;
    GArray *entries;
    struct map_entry entry;
    unsigned fields; // how many numbers the entry has had
    unsigned depth;
    enum map_member keys[IN_POINT + 1]; // the last key at each depth
    bool has_map;
};

static bool is_in_map(const struct map_reader *reader)
{
    return reader->depth > IN_DOCUMENT && reader->keys[IN_DOCUMENT] == KEY_MAP;
}

static bool read_u32(const char *text, size_t length, uint32_t *value_ret)
{
    uint64_t value = 0;
    for (size_t i = 0; i < length; i++) {
        value = value * 10 + (uint64_t)(text[i] - '0');
        if (!g_ascii_isdigit(text[i]) || value > UINT32_MAX)
            return false;
    }
    *value_ret = (uint32_t)value;
    return length > 0;
}

static int on_key(void *context, const unsigned char *bytes, size_t length)
{
    static const char *const names[] = {"",      "paths", "map",  "path", "range",
                                        "start", "end",   "line", "col"};
    struct map_reader *reader = context;
    const char *text = (const char *)bytes;
    if (reader->depth > IN_POINT)
        return true;
    if (reader->depth == IN_MAP && is_in_map(reader)) {
        reader->entry = (struct map_entry){0};
        reader->fields = 0;
        return read_u32(text, length, &reader->entry.instruction) ||
               error_fail(reader->error, "the key \"%.*s\" is not the index of an instruction",
                          (int)MIN(length, 40), text);
    }
    reader->keys[reader->depth] = KEY_OTHER;
    for (size_t i = 1; i < G_N_ELEMENTS(names); i++)
        if (length > 0 && *names[i] == *text && strlen(names[i]) == length &&
            memcmp(names[i], text, length) == 0)
            reader->keys[reader->depth] = (enum map_member)i;
    return true;
}

// Where the number at the reader's place goes; NULL if it is of no interest.
static uint32_t *field_of(struct map_reader *reader)
{
    const enum map_member *keys = reader->keys;
    struct map_entry *entry = &reader->entry;
    if (reader->depth == IN_ENTRY)
        return keys[IN_ENTRY] == KEY_PATH ? &entry->path : NULL;
    if (reader->depth < IN_RANGE || reader->depth > IN_POINT || keys[IN_ENTRY] != KEY_RANGE ||
        (keys[IN_RANGE] != KEY_START && keys[IN_RANGE] != KEY_END))
        return NULL;
    struct map_point *point = keys[IN_RANGE] == KEY_START ? &entry->start : &entry->end;
    if (reader->depth == IN_RANGE) {
        entry->form = MAP_OFFSETS;
        return &point->offset;
    }
    return keys[IN_POINT] == KEY_LINE     ? &point->line
           : keys[IN_POINT] == KEY_COLUMN ? &point->column
                                          : NULL;
}

static int on_number(void *context, const char *text, size_t length)
{
    struct map_reader *reader = context;
    uint32_t *field = is_in_map(reader) ? field_of(reader) : NULL;
    reader->fields += field != NULL;
    return !field || read_u32(text, length, field) ||
           error_fail(reader->error, "entry %u holds the number %.*s", reader->entry.instruction,
                      (int)MIN(length, 40), text);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    struct map_reader *reader = context;
    if (reader->depth == IN_MAP && reader->keys[IN_DOCUMENT] == KEY_PATHS)
        g_ptr_array_add(reader->paths, g_strndup((const char *)text, length));
    return true;
}

static int on_open(void *context)
{
    struct map_reader *reader = context;
    if (++reader->depth <= IN_POINT)
        reader->keys[reader->depth] = KEY_OTHER;
    reader->has_map |= is_in_map(reader);
    return reader->depth <= JSON_DEPTH_LIMIT ||
           error_fail(reader->error, "values nest deeper than the limit of %d", JSON_DEPTH_LIMIT);
}

static int on_close(void *context)
{
    struct map_reader *reader = context;
    if (reader->depth-- != IN_ENTRY || !is_in_map(reader))
        return true;
    if (reader->fields != (reader->entry.form == MAP_OFFSETS ? 3 : 5))
        return error_fail(reader->error, "entry %u lacks its path or a part of its range",
                          reader->entry.instruction);
    g_array_append_val(reader->entries, reader->entry);
    return true;
}

static bool read_json(const char *text, size_t size, GPtrArray *paths, GArray *entries,
                      GError **error)
{
    static const yajl_callbacks callbacks = {
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_open,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_open,
        .yajl_end_array = on_close,
    };
    struct map_reader reader = {.error = error, .paths = paths, .entries = entries};
    if (!json_stream(text, size, &callbacks, &reader, error))
        return false;
    return reader.has_map ||
           error_fail(error, "this is not a source map of forc's: it has no \"map\"");
}

// forc's own DWARF has the same content, without the ends of the ranges.
static bool read_dwarf(const char *data, size_t size, GPtrArray *paths, GArray *entries,
                       GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(model) lines = object_decode_lines(bytes, "its DWARF", error);
    if (!lines)
        return false;
    for (uint32_t i = 0; i < lines->file_count; i++)
        g_ptr_array_add(paths, g_strdup(lines->files[i].path));
    for (uint32_t i = 0; i < lines->row_count; i++) {
        const struct model_position *position = &lines->rows[i].position;
        struct map_point start = {.line = position->line, .column = MAX(position->column, 1)};
        struct map_entry entry = {MAP_LINES, i, position->file, start, start};
        if (position->line)
            g_array_append_val(entries, entry);
    }
    return true;
}

static bool resolve_range(const struct map_entry *entry, struct map_span *span)
{
    span->start = entry->start.offset;
    span->end = entry->end.offset;
    return (entry->form == MAP_OFFSETS ||
            (source_offset(span->source, entry->start.line, entry->start.column, &span->start) &&
             source_offset(span->source, entry->end.line, entry->end.column, &span->end))) &&
           source_fits(span->source, span->start, span->end);
}

static bool resolve(struct sources *sources, const GPtrArray *paths, const GArray *entries,
                    uint32_t instruction_count, struct source_map *map, GError **error)
{
    g_autofree const struct source **files = g_new0(const struct source *, paths->len + 1);
    for (uint32_t i = 0; i < entries->len; i++) {
        const struct map_entry *entry = &g_array_index(entries, struct map_entry, i);
        if (entry->path >= paths->len)
            return error_fail(error, "entry %u names path %u, but the map has %u paths",
                              entry->instruction, entry->path, paths->len);
        map->strays += entry->instruction >= instruction_count;
        const char *path = g_ptr_array_index(paths, entry->path);
        if (entry->instruction >= instruction_count || sources_is_generated_path(path))
            continue;
        if (!files[entry->path])
            files[entry->path] = sources_load(sources, path, error);
        struct map_span *span = &map->spans[entry->instruction];
        span->source = files[entry->path];
        if (!span->source)
            return false;
        if (!resolve_range(entry, span))
            return source_changed(span->source, error);
    }
    return true;
}

bool source_map_parse(struct sources *sources, const char *data, size_t size,
                      uint32_t instruction_count, struct source_map *map_ret, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct map_entry));
    struct source_map map = {.spans = ARENA_NEW(sources->arena, struct map_span, instruction_count),
                             .has_ends = !object_is_elf(data, size)};
    if (!(map.has_ends ? read_json : read_dwarf)(data, size, paths, entries, error) ||
        !resolve(sources, paths, entries, instruction_count, &map, error))
        return false;
    *map_ret = map;
    return true;
}
