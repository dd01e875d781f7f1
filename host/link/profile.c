// Reads the counts that an agent has kept.
#include <pb_decode.h>

#include "common/opcode.h"
#include "host/link/inbox.h"
#include "proto/profile_call.h"

void link_profile_destroy(struct link_profile *profile)
{
    if (!profile)
        return;
    g_array_unref(profile->codes);
    g_array_unref(profile->contexts);
    g_array_unref(profile->samples);
    g_array_unref(profile->calls);
    g_string_chunk_free(profile->methods);
    g_free(profile);
}

enum { NUMBER_COUNT = PROFILE_SITE_MORE_TAG + 1 };

// A message of numbers, by their tags, and at most one text. A large program has a million, too
// many for pb_decode's walk over the descriptors.
static bool decode_fields(struct fueldbg_bytes bytes, uint64_t numbers_ret[NUMBER_COUNT],
                          uint32_t text_tag, struct fueldbg_bytes *text_ret)
{
    for (pb_istream_t stream = pb_istream_from_buffer(bytes.data, bytes.size); stream.bytes_left;) {
        pb_wire_type_t type;
        uint32_t tag;
        if (!pb_decode_tag(&stream, &type, &tag, &(bool){false}))
            return false;
        bool is_text = text_ret && tag == text_tag;
        if (!(tag < NUMBER_COUNT ? type == (is_text ? PB_WT_STRING : PB_WT_VARINT) &&
                                       pb_decode_varint(&stream, &numbers_ret[tag])
                                 : pb_skip_field(&stream, type)))
            return false;
        if (!is_text)
            continue;
        *text_ret = (struct fueldbg_bytes){bytes.data + bytes.size - stream.bytes_left,
                                           MIN(numbers_ret[tag], stream.bytes_left)};
        if (text_ret->size != numbers_ret[tag] || !pb_read(&stream, NULL, text_ret->size))
            return false;
    }
    return true;
}

static bool add_call(struct link_profile *profile, struct fueldbg_bytes bytes)
{
    uint64_t numbers[NUMBER_COUNT] = {0};
    struct fueldbg_bytes method = {0};
    if (!decode_fields(bytes, numbers, PROFILE_CALL_METHOD_TAG, &method) ||
        MAX(numbers[PROFILE_CALL_CONTRACT_TAG], numbers[PROFILE_CALL_CODE_TAG]) >=
            profile->codes->len)
        return false;
    struct link_profile_call call = {.contract = (uint32_t)numbers[PROFILE_CALL_CONTRACT_TAG],
                                     .code = (uint32_t)numbers[PROFILE_CALL_CODE_TAG],
                                     .gas = numbers[PROFILE_CALL_GAS_TAG],
                                     .has_returned = numbers[PROFILE_CALL_RETURNED_TAG]};
    if (method.size > 0)
        call.method = g_string_chunk_insert_len(profile->methods, (const char *)method.data,
                                                (gssize)method.size);
    g_array_append_val(profile->calls, call);
    return true;
}

static bool decode_site(struct fueldbg_bytes bytes, struct link_profile_site *ret)
{
    uint64_t numbers[NUMBER_COUNT] = {0};
    if (!decode_fields(bytes, numbers, 0, NULL) ||
        numbers[PROFILE_SITE_MORE_TAG] > FUEL_MEMORY_SIZE / INSTRUCTION_SIZE)
        return false;
    *ret = (struct link_profile_site){
        .context = (uint32_t)numbers[fueldbg_ProfileSite_context_tag],
        .code = (uint32_t)numbers[fueldbg_ProfileSite_code_tag],
        .offset = (uint32_t)numbers[fueldbg_ProfileSite_offset_tag],
        .more = (uint32_t)numbers[PROFILE_SITE_MORE_TAG],
        .count = numbers[fueldbg_ProfileSite_count_tag],
        .gas = numbers[fueldbg_ProfileSite_gas_tag],
        .taken = numbers[fueldbg_ProfileSite_taken_tag],
    };
    return true;
}

static bool add_site(const struct link_profile *profile, struct fueldbg_bytes bytes, GArray *to)
{
    struct link_profile_site site;
    if (!decode_site(bytes, &site) || site.context >= profile->contexts->len ||
        (site.code >= profile->codes->len && site.code != UINT32_MAX))
        return false;
    g_array_append_val(to, site);
    return true;
}

static bool add_code(struct link_profile *profile, struct fueldbg_bytes bytes)
{
    fueldbg_Mapping message;
    struct fueldbg_mapping code;
    return fueldbg_wire_decode(bytes.data, bytes.size, fueldbg_Mapping_fields, &message) &&
           inbox_read_mapping(&message, &code) && g_array_append_val(profile->codes, code);
}

// Takes one field off the front of a record. Those that we know are all messages.
static bool add_field(struct link_profile *profile, struct fueldbg_bytes *rest)
{
    pb_istream_t stream = pb_istream_from_buffer(rest->data, rest->size);
    pb_wire_type_t type;
    uint32_t tag;
    if (!pb_decode_tag(&stream, &type, &tag, &(bool){false}))
        return false;
    bool is_known = tag >= fueldbg_ProfileRecord_code_tag && tag <= PROFILE_RECORD_CALL_TAG;
    if (is_known ? type != PB_WT_STRING : !pb_skip_field(&stream, type))
        return false;
    *rest = (struct fueldbg_bytes){rest->data + rest->size - stream.bytes_left, stream.bytes_left};
    if (!is_known)
        return true;
    struct fueldbg_bytes message;
    if (!inbox_split(rest, rest->size, &message) || !message.data)
        return false;
    if (tag == fueldbg_ProfileRecord_code_tag)
        return add_code(profile, message);
    if (tag == PROFILE_RECORD_CALL_TAG)
        return add_call(profile, message);
    return add_site(profile, message,
                    tag == fueldbg_ProfileRecord_sample_tag ? profile->samples : profile->contexts);
}

static bool add_record(struct link_profile *profile, struct fueldbg_bytes body)
{
    bool ok = body.data != NULL;
    while (ok && body.size > 0)
        ok = add_field(profile, &body);
    return ok;
}

struct link_profile *link_profile_decode(const uint8_t *bytes, size_t size, GError **error)
{
    g_autoptr(link_profile) profile = g_new(struct link_profile, 1);
    profile->codes = g_array_new(false, false, sizeof(struct fueldbg_mapping));
    profile->contexts = g_array_new(false, true, sizeof(struct link_profile_site));
    profile->samples = g_array_new(false, false, sizeof(struct link_profile_site));
    profile->calls = g_array_new(false, false, sizeof(struct link_profile_call));
    profile->methods = g_string_chunk_new(0);
    g_array_set_size(profile->contexts, 1);
    for (struct fueldbg_bytes rest = {bytes, size}, body; rest.size > 0;) {
        if (!inbox_split(&rest, size, &body) || !add_record(profile, body))
            return error_null(error, "the agent sent a malformed profile");
    }
    return g_steal_pointer(&profile);
}

struct link_profile *link_read_profile(struct link *link, GError **error)
{
    struct fueldbg_access access = {.space = FUELDBG_SPACE_PROFILE,
                                    .address = PROFILE_JOINED_ADDRESS};
    g_autoptr(GBytes) bytes = link_read(link, &access, error);
    if (!bytes)
        return NULL;
    return link_profile_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}
