// Reads the counts that an agent has kept.
#include <pb_decode.h>

#include "host/link/inbox.h"

void link_profile_destroy(struct link_profile *profile)
{
    if (!profile)
        return;
    g_array_unref(profile->codes);
    g_array_unref(profile->contexts);
    g_array_unref(profile->samples);
    g_free(profile);
}

// A large program has a million sites, too many for pb_decode's walk over the descriptors.
static bool decode_site(struct fueldbg_bytes bytes, struct link_profile_site *ret)
{
    uint64_t numbers[fueldbg_ProfileSite_taken_tag + 1] = {0}; // by tag
    for (pb_istream_t stream = pb_istream_from_buffer(bytes.data, bytes.size); stream.bytes_left;) {
        pb_wire_type_t type;
        uint32_t tag;
        if (!pb_decode_tag(&stream, &type, &tag, &(bool){false}) ||
            !(tag < G_N_ELEMENTS(numbers)
                  ? type == PB_WT_VARINT && pb_decode_varint(&stream, &numbers[tag])
                  : pb_skip_field(&stream, type)))
            return false;
    }
    *ret = (struct link_profile_site){
        .context = (uint32_t)numbers[fueldbg_ProfileSite_context_tag],
        .code = (uint32_t)numbers[fueldbg_ProfileSite_code_tag],
        .offset = (uint32_t)numbers[fueldbg_ProfileSite_offset_tag],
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
    bool is_known =
        tag >= fueldbg_ProfileRecord_code_tag && tag <= fueldbg_ProfileRecord_sample_tag;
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
    g_array_set_size(profile->contexts, 1);
    for (struct fueldbg_bytes rest = {bytes, size}, body; rest.size > 0;) {
        if (!inbox_split(&rest, size, &body) || !add_record(profile, body))
            return error_null(error, "the agent sent a malformed profile");
    }
    return g_steal_pointer(&profile);
}

struct link_profile *link_read_profile(struct link *link, GError **error)
{
    g_autoptr(GBytes) bytes =
        link_read(link, &(struct fueldbg_access){.space = FUELDBG_SPACE_PROFILE}, error);
    if (!bytes)
        return NULL;
    return link_profile_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}
