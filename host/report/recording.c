#include "host/report/recording.h"

#include "common/tx/fields.h"
#include "host/engine/code_name.h"
#include "host/find/finder.h"
#include "host/link/link.h"
#include "host/model/code.h"
#include "host/recording/player.h"
#include "host/recording/recording.h"
#include "host/report/methods.h"

struct recording_count {
    struct arena *arena;
    struct report *report;
    const struct launch_plan *plan;
    const struct launch_context *context;
    struct player *player;
    GPtrArray *models;
    GPtrArray *codes;   // GBytes, by number
    GHashTable *firsts; // the hash of a program, to the number of the first code with it, plus one
    GHashTable *notes;  // those that were given
};

static const struct model *identify(struct recording_count *count, GBytes *code,
                                    enum fueldbg_code_kind kind)
{
    char *note = NULL;
    const struct model *model =
        identify_model(count->models, finder_source(count->plan->finder), code, kind, &note);
    if (note && g_hash_table_add(count->notes, arena_adopt(count->arena, note, g_free)))
        launch_report(count->context, LAUNCH_NOTE, "%s", note);
    return model;
}

// Tests deploy one contract with many configurables. Counted as one, those take no more room.
static bool add_code(struct recording_count *count, struct cursor bytes, GError **error)
{
    GBytes *code = arena_adopt(count->arena, g_bytes_new_static(bytes.data, bytes.size),
                               (GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(count->codes, code);
    uint64_t hashed_size = code_hashed_size(bytes.data, bytes.size);
    if (hashed_size == 0 || hashed_size > bytes.size)
        return true;
    struct b256 *hash = ARENA_NEW(count->arena, struct b256, 1);
    code_hash(bytes.data, bytes.size, hash->bytes);
    guint first = GPOINTER_TO_UINT(g_hash_table_lookup(count->firsts, hash));
    if (first-- == 0) {
        g_hash_table_insert(count->firsts, hash, GUINT_TO_POINTER(count->codes->len));
        return true;
    }
    GBytes *other = count->codes->pdata[first];
    if (g_bytes_get_size(other) != bytes.size ||
        identify(count, other, FUELDBG_CODE_LOADED_BLOB) !=
            identify(count, code, FUELDBG_CODE_LOADED_BLOB))
        return true;
    g_autoptr(GByteArray) body = g_byte_array_new();
    encode_word(body, count->codes->len - 1);
    encode_word(body, first);
    return player_send(count->player, FRAME_ALIAS, body->data, body->len, error);
}

static bool send_entries(struct recording_count *count, GError **error)
{
    g_autoptr(playhead) playhead = playhead_create(count->plan->recording);
    for (guint i = 0; i < count->plan->entries->len; i++) {
        const struct recorded_run *entry = count->plan->entries->pdata[i];
        for (struct recording_frame frame; playhead_next(playhead, entry, &frame);) {
            if (frame.kind < FRAME_RUN &&
                !player_send(count->player, frame.kind, frame.body.data, frame.body.size, error))
                return false;
            if (frame.kind == FRAME_CODE && !add_code(count, frame.body, error))
                return false;
        }
        if (!player_send(count->player, FRAME_COUNT, entry->job.data, entry->job.size, error))
            return false;
        count->report->run_count++;
        count->report->failed_count += recorded_is_failure(entry);
    }
    return player_send(count->player, FRAME_COUNTS, "", 0, error);
}

static struct b256 read_id(struct cursor *body)
{
    struct cursor id = frame_bytes(body);
    body->overrun |= id.size != sizeof(struct b256);
    return body->overrun ? (struct b256){0} : b256_load(id.data);
}

static void read_codes(struct recording_count *count, struct cursor *body, GPtrArray *programs)
{
    for (uint64_t left = frame_word(body); left > 0 && !body->overrun; left--) {
        enum fueldbg_code_kind kind = (enum fueldbg_code_kind)frame_word(body);
        struct b256 id = read_id(body);
        struct cursor bytes = frame_bytes(body);
        g_autoptr(GBytes) code = g_bytes_new_static(bytes.data, bytes.size);
        const struct model *model = identify(count, code, kind);
        const char *name = code_name_without_model(count->arena, kind, &id);
        g_ptr_array_add(programs, model ? report_add_model(count->report, model)
                                        : report_add_unknown_code(count->report, name));
    }
}

static void read_sites(struct cursor *body, struct link_profile *profile, GArray *sites)
{
    for (uint64_t left = frame_word(body); left > 0 && !body->overrun; left--) {
        struct link_profile_site site = {.context = (uint32_t)frame_word(body)};
        site.code = (uint32_t)frame_word(body);
        site.offset = (uint32_t)frame_word(body);
        if (sites == profile->samples) {
            site.count = frame_word(body);
            site.gas = frame_word(body);
            site.taken = frame_word(body);
            site.more = (uint32_t)frame_word(body);
        }
        body->overrun |= site.context >= profile->contexts->len ||
                         (site.code >= profile->codes->len && site.code != UINT32_MAX);
        g_array_append_val(sites, site);
    }
}

static void read_calls(struct report *report, struct cursor *body, const GPtrArray *programs)
{
    for (uint64_t left = frame_word(body); left > 0; left--) {
        uint64_t code = frame_word(body);
        struct b256 contract = read_id(body);
        uint64_t gas = frame_word(body);
        bool has_returned = frame_word(body);
        const char *method = frame_text(body);
        body->overrun |= code >= programs->len;
        if (body->overrun)
            return;
        const struct report_program *program = programs->pdata[code];
        method_table_add(report->methods, program->model, &contract, method, gas, has_returned);
    }
}

static bool add_counts(struct recording_count *count, struct cursor *body, GError **error)
{
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    g_autoptr(arena) scratch = arena_create();
    struct link_profile *profile = &(struct link_profile){
        .codes = arena_array(scratch, sizeof(struct fueldbg_mapping)),
        .contexts = arena_array(scratch, sizeof(struct link_profile_site)),
        .samples = arena_array(scratch, sizeof(struct link_profile_site)),
    };
    g_array_append_val(profile->contexts, (struct link_profile_site){0});
    read_codes(count, body, programs);
    g_array_set_size(profile->codes, programs->len); // only their number matters
    read_sites(body, profile, profile->contexts);
    read_sites(body, profile, profile->samples);
    read_calls(count->report, body, programs);
    if (body->overrun)
        return error_fail(error, "fuel-sim sent malformed counts");
    report_add_run(count->report, profile, (struct report_program *const *)programs->pdata);
    return true;
}

bool report_add_recording(struct report *report, const struct launch_plan *plan,
                          const struct launch_context *context, GError **error)
{
    g_autoptr(arena) arena = arena_create();
    g_autoptr(player) player = player_start(context, error);
    struct recording_count count = {
        arena,
        report,
        plan,
        context,
        player,
        .models = arena_pointer_array(arena),
        .codes = arena_pointer_array(arena),
        .firsts = arena_table(arena, b256_key_hash, b256_key_equal),
        .notes = arena_table(arena, g_str_hash, g_str_equal),
    };
    for (size_t i = 0; i < plan->model_count; i++)
        g_ptr_array_add(count.models, (void *)plan->models[i]);
    bool ok = player && send_entries(&count, error);
    struct recording_frame frame;
    while (ok && (ok = player_receive(player, &frame, error)) && frame.body.size > 0)
        ok = add_counts(&count, &frame.body, error);
    return ok || error_prefix(error, "%s: ", plan->recording->path);
}
