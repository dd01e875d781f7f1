// The daemon's answer to `lookup`: the object of some code, and the frames at addresses in it.
#include "common/text.h"
#include "host/daemon/internal.h"
#include "host/find/nearest.h"
#include "host/model/twins.h"
#include "host/object/store.h"

static void put_frame(struct json_writer *json, const struct model *model, uint32_t scope,
                      const struct model_position *position)
{
    bool has_file = position->file != MODEL_NONE;
    json_begin_object(json, NULL);
    json_put_string(json, "function",
                    scope != MODEL_NONE ? model_function_of(model, scope)->name : NULL);
    json_put_string(json, "file", has_file ? model->files[position->file].path : NULL);
    json_put_u64(json, "line", position->line);
    json_put_u64(json, "column", position->column);
    json_end_object(json);
}

static void put_stack(struct json_writer *json, const struct model *model,
                      const struct model_row *row)
{
    json_begin_array(json, NULL);
    if (row)
        put_frame(json, model, row->scope, &row->position);
    for (uint32_t scope = row ? row->scope : MODEL_NONE;
         scope != MODEL_NONE && model->scopes[scope].parent != MODEL_NONE;
         scope = model->scopes[scope].parent)
        put_frame(json, model, model->scopes[scope].parent, &model->scopes[scope].call);
    json_end_array(json);
}

// The stacks of the other functions that share the code at an address.
static void put_alternatives(struct json_writer *json, const struct model *model,
                             const struct json *item)
{
    uint64_t address = 0;
    const struct model_row *row;
    json_begin_array(json, NULL);
    for (uint32_t i = 1; json_u64(item, &address) && (row = model_nth_row(model, address, i)); i++)
        put_stack(json, model, row);
    json_end_array(json);
}

bool daemon_look_up(const char *store, const char *directory, const struct json *request,
                    struct json_writer *reply, GError **error)
{
    const char *code = json_need_string(request, "code", error);
    const struct json *addresses = json_get(request, "addresses");
    uint8_t hash[MODEL_HASH_SIZE];
    if (!code)
        return false;
    if (!text_parse_hex_exact(code, hash, sizeof hash))
        return error_fail(error, "a code hash has %d hexadecimal digits", 2 * MODEL_HASH_SIZE);
    if (json_count(addresses) > DAEMON_LOOKUP_LIMIT)
        return error_fail(error, "%zu addresses are over the limit of %d", json_count(addresses),
                          DAEMON_LOOKUP_LIMIT);
    g_autoptr(GPtrArray) models = store_find(store, hash, error);
    if (!models || models->len == 0)
        return models && error_fail(error, "the store has no object for the code %s", code);

    nearest_sort(models, directory);
    const struct model *model = models->pdata[0];
    g_autofree char *note = nearest_explain(models, directory);
    if (note)
        json_put_string(reply, "note", note);
    json_put_string(reply, "object", model->path);
    json_put_string(reply, "package", model->name);
    json_begin_array(reply, "stacks");
    JSON_FOR_EACH (item, addresses) {
        uint64_t address = 0;
        if (!json_u64(item, &address))
            return error_fail(error, "an address is a whole number");
        put_stack(reply, model, model_row_at(model, address));
    }
    json_end_array(reply);
    json_begin_array(reply, "alternatives");
    JSON_FOR_EACH (item, addresses)
        put_alternatives(reply, model, item);
    json_end_array(reply);
    return true;
}
