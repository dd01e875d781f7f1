#include "host/node/graphql.h"

#include "common/text.h"
#include "common/tx/fields.h"

static bool refuse_member(const char *key, const char *expected, GError **error)
{
    return error_fail(error, "in the node's reply, `%s` is missing or is not %s", key, expected);
}

bool graphql_u64(const struct json *object, const char *key, uint64_t *value, GError **error)
{
    const struct json *member = json_get(object, key);
    return (json_string(member) ? text_parse_u64(member->text, value) : json_u64(member, value)) ||
           refuse_member(key, "a number", error);
}

bool graphql_b256(const struct json *object, const char *key, struct b256 *value, GError **error)
{
    return fields_read_b256(object, key, value, NULL) ||
           refuse_member(key, "32 bytes in hex", error);
}

GBytes *graphql_bytes(const struct json *object, const char *key, GError **error)
{
    const struct json *member = json_get(object, key);
    GByteArray *bytes = json_string(member) ? text_parse_hex(member->text, member->length) : NULL;
    if (!bytes)
        refuse_member(key, "hex", error);
    return bytes ? g_byte_array_free_to_bytes(bytes) : NULL;
}
