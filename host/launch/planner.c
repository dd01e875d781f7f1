// What a plan holds while it is being made.

#include "host/launch/planner.h"
#include "common/file.h"
#include "common/tx/b256_text.h"
#include "common/tx/state_pack.h"
#include "common/tx/tx.h"
#include "host/abi/abi.h"
#include "host/launch/launch.h"
#include "host/node/node.h"
#include "host/object/object.h"

enum { PATIENCE_SECONDS = 75 }; // with a busy node: enough for it to time out on a query twice

GBytes *planner_keep(struct planner *planner, GBytes *bytes)
{
    return bytes ? arena_adopt(planner->arena, bytes, (GDestroyNotify)g_bytes_unref) : NULL;
}

GBytes *planner_read(struct planner *planner, const char *path, GError **error)
{
    g_autofree char *absolute = launch_absolute_path(planner->context, path);
    GBytes *content = file_read_bytes(absolute, JSON_SIZE_LIMIT, error);
    return content ? planner_keep(planner, content) : NULL;
}

const struct model *planner_keep_model(struct planner *planner, struct model *model)
{
    g_ptr_array_add(planner->models, model);
    return model;
}

const struct model *planner_load_model(struct planner *planner, const char *path, GError **error)
{
    struct model *model = g_hash_table_lookup(planner->loaded, path);
    if (model)
        return model;
    model = object_load(path, error);
    if (!model)
        return NULL;
    g_hash_table_insert(planner->loaded, arena_strdup(planner->arena, path), model);
    return planner_keep_model(planner, model);
}

void planner_publish(struct planner *planner, struct launch_plan *plan)
{
    struct arena *arena = planner->arena;
    plan->model_count = planner->models->len;
    plan->models = plan->model_count ? arena_copy(arena, planner->models->pdata,
                                                  plan->model_count * sizeof(void *))
                                     : NULL;
    plan->abi_count = planner->abis->len;
    plan->abis = plan->abi_count
                     ? arena_copy(arena, planner->abis->data, plan->abi_count * sizeof *plan->abis)
                     : NULL;
    struct id_names *names =
        arena_adopt(arena, id_names_create(), (GDestroyNotify)id_names_destroy);
    id_names_add_all(names, planner->names);
    plan->names = names;
}

struct node *planner_connect(const struct planner *planner, const char *url, GError **error)
{
    struct node_options options = {url, planner->request->node_timeout, PATIENCE_SECONDS};
    return node_create(&options, planner->context, error);
}

static void close_file(void *file)
{
    file_close(&((struct launch_file *)file)->fd);
}

// The packages of a workspace share it.
static bool read_state(struct planner *planner, GError **error)
{
    g_autofree char *path = launch_absolute_path(planner->context, planner->request->state);
    g_autoptr(chain_state) state = chain_state_load(path, error);
    if (!state)
        return false;
    planner->given_packs =
        arena_adopt(planner->arena, state_pack_whole(state), (GDestroyNotify)g_ptr_array_unref);
    GBytes *pack = planner->given_packs->pdata[0];
    planner->given_state =
        (struct launch_file){pack, file_in_memory(tx_bytes_data(pack), tx_bytes_size(pack))};
    arena_adopt(planner->arena, &planner->given_state, close_file);
    return true;
}

bool planner_read_world(struct planner *planner, struct launch_inputs *inputs,
                        struct chain_config *chain, GError **error)
{
    const struct launch_request *request = planner->request;
    if (request->state && !planner->given_packs && !read_state(planner, error))
        return false;
    inputs->state = planner->given_packs;
    inputs->given_state = &planner->given_state;
    chain_config_init(chain);
    if (!request->chain)
        return true;
    GBytes *text = inputs->chain = planner_read(planner, request->chain, error);
    return text && (chain_config_parse(chain, g_bytes_get_data(text, NULL), g_bytes_get_size(text),
                                       error) ||
                    error_prefix(error, "%s: ", request->chain));
}

bool planner_add_abi(struct planner *planner, struct given_abi entry, GError **error)
{
    struct abi *abi = abi_parse(entry.text, strlen(entry.text), error);
    if (!abi)
        return false;
    entry.abi = arena_adopt(planner->arena, abi, (GDestroyNotify)abi_destroy);
    g_array_append_val(planner->abis, entry);
    return true;
}

bool planner_check_script(const struct tx *tx, GError **error)
{
    return tx->kind == TX_SCRIPT ||
           error_fail(error, "it is not a script transaction, so it runs no script");
}

void planner_add_transaction(struct planner *planner, enum launch_run_kind kind,
                             const struct b256 *id, const struct launch_inputs *inputs)
{
    struct launch_run run = {
        .kind = kind,
        .name = arena_strdup(planner->arena, B256_TEXT(id)),
        .inputs = arena_copy(planner->arena, inputs, sizeof *inputs),
    };
    g_array_append_val(planner->runs, run);
}
