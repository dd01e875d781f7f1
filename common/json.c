#include "common/json.h"

#include <string.h>

#include "common/file.h"
#include "common/text.h"

static bool syntax_error(yajl_handle parser, const char *text, size_t offset, GError **error)
{
    size_t line = 1, line_start = 0;
    for (size_t i = 0; i < offset; i++) {
        if (text[i] == '\n') {
            line++;
            line_start = i + 1;
        }
    }
    unsigned char *message = yajl_get_error(parser, 0, NULL, 0);
    error_set(error, ERROR_FAILED, "bad JSON at line %zu, column %zu: %s", line,
              MAX(offset - line_start, 1), g_strchomp((char *)message));
    yajl_free_error(parser, message);
    return false;
}

bool json_stream(const char *text, size_t size, const yajl_callbacks *callbacks, void *context,
                 GError **error)
{
    if (text_is_utf16(text, size))
        return error_fail(error, "the text is UTF-16; save it as UTF-8");
    size_t mark = text_byte_order_mark(text, size);
    text += mark;
    size -= mark;
    yajl_handle parser = yajl_alloc(callbacks, NULL, context);
    yajl_status status = yajl_parse(parser, (const unsigned char *)text, size);
    size_t offset = MIN(yajl_get_bytes_consumed(parser), size);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(parser);
    if (status != yajl_status_ok && error && !*error)
        syntax_error(parser, text, offset, error);
    yajl_free(parser);
    return status == yajl_status_ok;
}

// Values wait in `pending` until their container closes; then they move to the arena in one piece.
struct json_builder {
    struct arena *arena;
    GArray *pending;
    guint open[JSON_DEPTH_LIMIT];
    size_t depth;
    size_t values;
    const char *key;
    GError **error;
};

static int add(struct json_builder *builder, struct json value)
{
    if (++builder->values > JSON_VALUE_LIMIT)
        return error_fail(builder->error, "the JSON has more than %d values", JSON_VALUE_LIMIT);
    value.key = g_steal_pointer(&builder->key);
    g_array_append_val(builder->pending, value);
    return true;
}

static int add_text(struct json_builder *builder, enum json_type type, const void *text,
                    size_t length)
{
    const char *copy = arena_copy(builder->arena, text, length);
    return add(builder, (struct json){.type = type, .length = (uint32_t)length, .text = copy});
}

static int on_null(void *builder)
{
    return add(builder, (struct json){.type = JSON_NULL});
}

static int on_boolean(void *builder, int value)
{
    return add(builder, (struct json){.type = JSON_BOOL, .boolean = value});
}

static int on_number(void *builder, const char *text, size_t length)
{
    return add_text(builder, JSON_NUMBER, text, length);
}

static int on_string(void *builder, const unsigned char *text, size_t length)
{
    return add_text(builder, JSON_STRING, text, length);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct json_builder *builder = context;
    builder->key = arena_copy(builder->arena, text, length);
    return true;
}

static int open_container(struct json_builder *builder, enum json_type type)
{
    if (builder->depth == JSON_DEPTH_LIMIT)
        return error_fail(builder->error, "the JSON nests deeper than %d", JSON_DEPTH_LIMIT);
    builder->open[builder->depth++] = builder->pending->len;
    return add(builder, (struct json){.type = type});
}

static int on_object(void *builder)
{
    return open_container(builder, JSON_OBJECT);
}

static int on_array(void *builder)
{
    return open_container(builder, JSON_ARRAY);
}

static int on_close(void *context)
{
    struct json_builder *builder = context;
    guint index = builder->open[--builder->depth];
    struct json *container = &g_array_index(builder->pending, struct json, index);
    container->length = builder->pending->len - index - 1;
    container->items =
        arena_copy(builder->arena, container + 1, container->length * sizeof *container);
    g_array_set_size(builder->pending, index + 1);
    return true;
}

const struct json *json_parse(struct arena *arena, const char *text, size_t size, GError **error)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    if (size > JSON_SIZE_LIMIT)
        return error_null(error, "the JSON is larger than %d MiB", JSON_SIZE_LIMIT >> 20);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(struct json));
    struct json_builder builder = {.arena = arena, .pending = pending, .error = error};
    if (!json_stream(text, size, &callbacks, &builder, error))
        return NULL;
    return arena_copy(arena, pending->data, sizeof(struct json));
}

const struct json *json_read_file(struct arena *arena, const char *path, GError **error)
{
    size_t size = 0;
    g_autofree char *text = file_read(path, JSON_SIZE_LIMIT, &size, error);
    if (!text)
        return NULL;
    const struct json *root = json_parse(arena, text, size, error);
    if (!root)
        g_prefix_error(error, "%s: ", path);
    return root;
}

static bool has_type(const struct json *value, enum json_type type)
{
    return value && value->type == type;
}

size_t json_count(const struct json *container)
{
    bool contains = has_type(container, JSON_ARRAY) || has_type(container, JSON_OBJECT);
    return contains ? container->length : 0;
}

const struct json *json_at(const struct json *container, size_t index)
{
    return index < json_count(container) ? &container->items[index] : NULL;
}

const struct json *json_get(const struct json *object, const char *key)
{
    for (size_t i = 0; has_type(object, JSON_OBJECT) && i < object->length; i++) {
        if (strcmp(object->items[i].key, key) == 0)
            return &object->items[i];
    }
    return NULL;
}

const char *json_string(const struct json *value)
{
    return has_type(value, JSON_STRING) ? value->text : NULL;
}

bool json_is_true(const struct json *value)
{
    return has_type(value, JSON_BOOL) && value->boolean;
}

bool json_is_absent(const struct json *value)
{
    return !value || value->type == JSON_NULL;
}

bool json_u64(const struct json *value, uint64_t *value_ret)
{
    return has_type(value, JSON_NUMBER) && text_parse_u64(value->text, value_ret);
}

bool json_i64(const struct json *value, int64_t *value_ret)
{
    return has_type(value, JSON_NUMBER) &&
           g_ascii_string_to_signed(value->text, 10, INT64_MIN, INT64_MAX, value_ret, NULL);
}

const struct json *json_need(const struct json *object, const char *key, enum json_type type,
                             GError **error)
{
    static const char *const type_names[] = {
        [JSON_NULL] = "null",       [JSON_BOOL] = "true or false", [JSON_NUMBER] = "a number",
        [JSON_STRING] = "a string", [JSON_ARRAY] = "an array",     [JSON_OBJECT] = "an object",
    };
    const struct json *member = json_get(object, key);
    if (!member)
        return error_null(error, "\"%s\" is missing", key);
    if (member->type != type)
        return error_null(error, "\"%s\" must be %s", key, type_names[type]);
    return member;
}

const char *json_need_string(const struct json *object, const char *key, GError **error)
{
    return json_string(json_need(object, key, JSON_STRING, error));
}

bool json_need_u64(const struct json *object, const char *key, uint64_t *value_ret, GError **error)
{
    const struct json *member = json_need(object, key, JSON_NUMBER, error);
    return member && (json_u64(member, value_ret) ||
                      error_fail(error, "\"%s\" must be a whole number from 0 to 2^64 - 1", key));
}
