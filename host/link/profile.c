// Reads the counts that an agent has kept.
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

static bool add_site(const struct link_profile *profile, const fueldbg_ProfileSite *from,
                     GArray *to)
{
    if (from->context >= profile->contexts->len ||
        (from->code >= profile->codes->len && from->code != UINT32_MAX))
        return false;
    struct link_profile_site site = {from->context, from->code, from->offset,
                                     from->count,   from->gas,  from->taken};
    g_array_append_val(to, site);
    return true;
}

static bool add_record(struct link_profile *profile, struct fueldbg_bytes body)
{
    fueldbg_ProfileRecord record;
    if (!body.data ||
        !fueldbg_wire_decode(body.data, body.size, fueldbg_ProfileRecord_fields, &record))
        return false;
    struct fueldbg_mapping code;
    switch (record.which_body) {
    case fueldbg_ProfileRecord_code_tag:
        return inbox_read_mapping(&record.body.code, &code) &&
               g_array_append_val(profile->codes, code);
    case fueldbg_ProfileRecord_context_tag:
        return add_site(profile, &record.body.context, profile->contexts);
    case fueldbg_ProfileRecord_sample_tag:
        return add_site(profile, &record.body.sample, profile->samples);
    default:
        return true;
    }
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
