#include "host/launch/replay_file.h"

#include "common/file.h"
#include "common/json_writer.h"
#include "common/tx/fields.h"
#include "common/tx/tx.h"
#include "host/model/model.h"
#include "host/object/identify.h"

#define FORMAT_NAME "fueldbg-replay"
#define VM_OF_VERSION_1 "0.66" // the only one that its writers knew

bool replay_is_file(const struct json *document)
{
    return g_strcmp0(json_string(json_get(document, "format")), FORMAT_NAME) == 0;
}

static GBytes *decode_base64(const struct json *value, const char *key, GError **error)
{
    if (!json_string(value))
        return error_null(error, "`%s` is missing or is not a string", key);
    size_t size = 0;
    guchar *bytes = g_base64_decode(value->text, &size);
    return g_bytes_new_take(bytes, size);
}

static bool read_list(const struct json *document, const char *key, GPtrArray *list, GError **error)
{
    JSON_FOR_EACH (item, json_get(document, key)) {
        GBytes *bytes = decode_base64(item, key, error);
        if (!bytes)
            return false;
        g_ptr_array_add(list, bytes);
    }
    return true;
}

static bool read_abis(const struct json *document, GArray *abis, GError **error)
{
    JSON_FOR_EACH (item, json_get(document, "abis")) {
        struct given_abi entry = {.text = json_need_string(item, "text", error)};
        if (!entry.text || !fields_read_b256(item, "contract_id", &entry.id, error))
            return false;
        g_array_append_val(abis, entry);
    }
    return true;
}

static bool read_failed(const struct json *list, struct replay *replay, GError **error)
{
    if (json_is_absent(list))
        return true;
    replay->failed = g_array_new(false, false, sizeof(guint));
    uint64_t least = 0;
    JSON_FOR_EACH (item, list) {
        uint64_t index = 0;
        if (!json_u64(item, &index) || index < least || index > G_MAXUINT)
            return error_fail(error, "`failed` is not a rising list of indices");
        g_array_append_val(replay->failed, (guint){(guint)index});
        least = index + 1;
    }
    return true;
}

static bool read_rules(const struct json *document, uint64_t version, struct replay *replay,
                       GError **error)
{
    const char *name = version > 1 ? json_need_string(document, "vm", error) : VM_OF_VERSION_1;
    if (!name)
        return false;
    replay->rules[0] = vm_release_named(name, NULL);
    if (!replay->rules[0])
        return error_fail(error, "it ran on fuel-vm %s, whose rules this fueldbg lacks", name);
    // Without the list, whatever the state lacks would pass for unset.
    if (version > 1 && !replay->state->absent)
        return error_fail(error, "state: `absent` is missing");
    (void)json_u64(json_get(document, "forced"), &replay->forced);
    return read_failed(json_get(document, "failed"), replay, error);
}

struct replay *replay_from_file(const struct json *document, GError **error)
{
    uint64_t version = 0;
    if (!json_need_u64(document, "version", &version, error))
        return NULL;
    if (version > REPLAY_FORMAT_VERSION)
        return error_null(error,
                          "the replay has format version %" G_GUINT64_FORMAT
                          ", which needs a newer fueldbg",
                          version);
    g_autoptr(replay) loaded = replay_create();
    loaded->is_dry_run = json_is_true(json_get(document, "dry_run"));
    loaded->tx = decode_base64(json_get(document, "transaction"), "transaction", error);
    const struct json *receipts = json_get(document, "receipts");
    loaded->receipts = replay_json_text(receipts ?: &(struct json){0});
    bool ok = loaded->tx && fields_read_b256(document, "id", &loaded->id, error) &&
              json_need(document, "receipts", JSON_ARRAY, error) &&
              replay_read_world(loaded, document, error) &&
              read_rules(document, version, loaded, error) &&
              read_list(document, "earlier", loaded->earlier, error) &&
              read_list(document, "objects", loaded->objects, error) &&
              read_abis(document, loaded->abis, error);
    return ok ? g_steal_pointer(&loaded) : NULL;
}

static void put_base64(struct json_writer *writer, const char *key, GBytes *bytes)
{
    g_autofree char *text = g_base64_encode(tx_bytes_data(bytes), tx_bytes_size(bytes));
    json_put_string(writer, key, text);
}

static void put_transaction(struct json_writer *writer, const struct replay *replay)
{
    json_put_hex(writer, "id", replay->id.bytes, sizeof replay->id.bytes);
    json_put_bool(writer, "dry_run", replay->is_dry_run);
    json_put_string(writer, "vm", replay->release->name);
    put_base64(writer, "transaction", replay->tx);
    json_begin_array(writer, "earlier");
    for (guint i = 0; i < replay->earlier->len; i++)
        put_base64(writer, NULL, replay->earlier->pdata[i]);
    json_end_array(writer);
    if (replay->failed) {
        json_begin_array(writer, "failed");
        for (guint i = 0; i < replay->failed->len; i++)
            json_put_u64(writer, NULL, g_array_index(replay->failed, guint, i));
        json_end_array(writer);
    }
    json_put_u64(writer, "forced", replay->forced);
    replay_write_world(writer, replay);
    replay_put_text(writer, "receipts", replay->receipts);
}

static void put_sources(struct json_writer *writer, const struct launch_plan *plan,
                        const GPtrArray *models)
{
    json_begin_array(writer, "abis");
    for (const struct given_abi *entry = plan->abis; entry < plan->abis + plan->abi_count;
         entry++) {
        json_begin_object(writer, NULL);
        json_put_hex(writer, "contract_id", &entry->id, sizeof entry->id);
        json_put_string(writer, "text", entry->text);
        json_end_object(writer);
    }
    json_end_array(writer);
    json_begin_array(writer, "objects");
    for (guint i = 0; i < models->len; i++) {
        const struct model *model = models->pdata[i];
        put_base64(writer, NULL, model->object);
    }
    json_end_array(writer);
}

bool replay_save(const struct launch_plan *plan, const GPtrArray *models, const char *path,
                 GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(text);
    json_begin_object(writer, NULL);
    json_put_string(writer, "format", FORMAT_NAME);
    json_put_u64(writer, "version", REPLAY_FORMAT_VERSION);
    put_transaction(writer, plan->replay);
    put_sources(writer, plan, models);
    json_end_object(writer);
    g_string_append_c(text, '\n');
    if (text->len > JSON_SIZE_LIMIT)
        return error_fail(error, "the replay is larger than the limit of %d MiB",
                          JSON_SIZE_LIMIT >> 20);
    return file_write(path, text->str, text->len, error);
}
