#include "host/traffic/message.h"

static int on_target(http_parser *parser, const char *data, size_t size)
{
    g_string_append_len(((struct message *)parser->data)->target, data, (gssize)size);
    return 0;
}

// A name or a value may come in pieces.
static int add_to_header(struct message *message, bool is_value, const char *data, size_t size)
{
    GPtrArray *headers = message->headers;
    if (message->has_head)
        return 0; // a trailer
    if (headers->len % 2 == is_value)
        g_ptr_array_add(headers, g_string_new(NULL));
    g_string_append_len(headers->pdata[headers->len - 1], data, (gssize)size);
    return 0;
}

static int on_name(http_parser *parser, const char *data, size_t size)
{
    return add_to_header(parser->data, false, data, size);
}

static int on_value(http_parser *parser, const char *data, size_t size)
{
    return add_to_header(parser->data, true, data, size);
}

// As `100 Continue`, which the real reply follows.
static bool is_interim(const http_parser *parser)
{
    return parser->type == HTTP_RESPONSE && parser->status_code < HTTP_STATUS_OK;
}

static int on_head(http_parser *parser)
{
    struct message *message = parser->data;
    message->has_head = !is_interim(parser);
    if (!message->has_head)
        g_ptr_array_set_size(message->headers, 0);
    bool has_length = parser->flags & F_CONTENTLENGTH;
    return has_length && parser->content_length > MESSAGE_BODY_LIMIT ? -1 : 0;
}

static int on_body(http_parser *parser, const char *data, size_t size)
{
    GByteArray *body = ((struct message *)parser->data)->body;
    if (body->len + size > MESSAGE_BODY_LIMIT)
        return -1;
    g_byte_array_append(body, (const guint8 *)data, (guint)size);
    return 0;
}

static int on_end(http_parser *parser)
{
    struct message *message = parser->data;
    message->is_complete = message->has_head;
    http_parser_pause(parser, message->is_complete);
    return 0;
}

static void free_string(void *string)
{
    g_string_free(string, true);
}

struct message *message_create(enum http_parser_type type)
{
    struct message *message = g_new0(struct message, 1);
    http_parser_init(&message->parser, type);
    message->parser.data = message;
    message->target = g_string_new(NULL);
    message->headers = g_ptr_array_new_with_free_func(free_string);
    message->body = g_byte_array_new();
    return message;
}

void message_destroy(struct message *message)
{
    if (!message)
        return;
    g_string_free(message->target, true);
    g_ptr_array_unref(message->headers);
    g_byte_array_unref(message->body);
    g_free(message);
}

gssize message_feed(struct message *message, const void *data, size_t size)
{
    static const http_parser_settings settings = {
        .on_url = on_target,
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_headers_complete = on_head,
        .on_body = on_body,
        .on_message_complete = on_end,
    };
    size_t used = http_parser_execute(&message->parser, &settings, data, size);
    enum http_errno fault = HTTP_PARSER_ERRNO(&message->parser);
    return fault == HPE_OK || fault == HPE_PAUSED ? (gssize)MIN(used, size) : -1;
}

const char *message_header(const struct message *message, const char *name)
{
    GString **headers = (GString **)message->headers->pdata;
    for (guint i = 0; i + 1 < message->headers->len; i += 2) {
        if (g_ascii_strcasecmp(headers[i]->str, name) == 0)
            return headers[i + 1]->str;
    }
    return NULL;
}

GBytes *message_take_body(struct message *message)
{
    GBytes *body = g_byte_array_free_to_bytes(message->body);
    message->body = g_byte_array_new();
    return body;
}
