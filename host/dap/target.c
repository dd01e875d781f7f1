#include "host/dap/target.h"

#include "host/build/profile.h"
#include "host/dap/configuration.h"
#include "host/dap/sources.h"
#include "host/forc/files/manifest.h"

static void note_project(const struct dap_adapter *adapter, const char *root)
{
    if (root && adapter->options->on_project)
        adapter->options->on_project(adapter->options->user, root);
}

static bool prepare_launch(struct dap_adapter *adapter, struct dap_target *target,
                           const struct launch_context *context, GError **error)
{
    struct launch_request request = dap_configured_request(target->arena, target->configuration);
    const char *const *words = dap_configured_command(target->arena, target->configuration);
    if (words[0])
        return (target->command = dap_command_create(adapter->loop, words, request.objects,
                                                     &target->context, error));
    if (!request.program && !request.wants_recording && !dap_text(target->configuration, "cwd"))
        return error_fail(error,
                          "`launch` needs a `program`: a .sw file, a package, a debug object "
                          "or a transaction");
    if (!dap_configured_changes(target->arena, target->configuration, &request, error))
        return false;
    struct launch_plan *plan = target->plan = launch_prepare(&request, context, error);
    if (!plan)
        return false;
    target->suite = suite_create(&target->context);
    suite_add(target->suite, plan);
    note_project(adapter, plan->root);
    return true;
}

// The program is built with one profile. The finder tries the others, should the code not match.
static bool prepare_attach(struct dap_adapter *adapter, struct dap_target *target,
                           const struct launch_context *context, GError **error)
{
    struct launch_request named = dap_configured_request(target->arena, target->configuration);
    g_autofree char *path = launch_absolute_path(context, named.program ?: ".");
    g_autofree char *root =
        named.program && manifest_names_project(path) ? package_find_root(path, NULL) : NULL;
    struct finder *finder = target->finder = finder_create(context, root, true);
    struct build_request how = {.package = named.package,
                                .release = named.release,
                                .profile = named.profile
                                               ?: named.release ? NULL
                                                                : PROFILE_DEBUG};
    if (!dap_configured_agent(target->arena, target->configuration, context, &target->agent,
                              error) ||
        (named.program && !finder_load_given(finder, named.program, &how, target->models, error)))
        return false;
    note_project(adapter, root);
    how = (struct build_request){.release = named.release, .profile = named.profile};
    for (const char *const *object = named.objects; *object; object++) {
        if (!finder_load_given(finder, *object, &how, target->models, error))
            return false;
    }
    target->agent.models = (const struct model *const *)target->models->pdata;
    target->agent.model_count = target->models->len;
    target->agent.source = finder_source(finder);
    return true;
}

struct dap_target *dap_target_create(struct dap_adapter *adapter, const struct json *configuration,
                                     bool is_attached, GError **error)
{
    g_autoptr(dap_target) target = g_new0(struct dap_target, 1);
    struct arena *arena = target->arena = arena_create();
    target->models = g_ptr_array_new_with_free_func((GDestroyNotify)model_destroy);
    configuration = target->configuration = dap_configuration_copy(arena, configuration, error);
    if (!configuration)
        return NULL;
    target->is_attached = is_attached;
    target->command_status = -1;
    target->no_debug = json_is_true(json_get(configuration, "noDebug"));
    target->stop_on_entry =
        json_is_true(json_get(configuration, "stopOnEntry")) && !target->no_debug;
    target->context = dap_configured_context(arena, configuration, adapter->options);

    struct launch_context context = target->context;
    g_autofree char *program =
        launch_absolute_path(&context, dap_text(configuration, "program") ?: ".");
    dap_sources_learn_path(adapter->sources, program);
    dap_progress_begin(&target->progress, adapter, &context);
    bool is_ready = is_attached ? prepare_attach(adapter, target, &context, error)
                                : prepare_launch(adapter, target, &context, error);
    dap_progress_end(&target->progress, *error);
    return is_ready ? g_steal_pointer(&target) : NULL;
}

void dap_target_destroy(struct dap_target *target)
{
    if (!target)
        return;
    dap_command_destroy(target->command);
    finder_destroy(target->finder);
    series_destroy(target->series);
    suite_destroy(target->suite);
    launch_plan_destroy(target->plan);
    g_ptr_array_unref(target->models);
    arena_destroy(target->arena);
    g_free(target);
}

const struct launch_plan *dap_target_plan(const struct dap_target *target)
{
    return target->call.plan ?: target->plan;
}

const struct launch_run *dap_target_run(const struct dap_target *target)
{
    if (target->series)
        return series_current(target->series);
    if (target->call.plan)
        return target->call.plan->runs;
    return target->suite ? suite_current(target->suite) : NULL;
}

struct session *dap_need_session(const struct dap_adapter *adapter, GError **error)
{
    if (adapter->session)
        return adapter->session;
    if (adapter->target && adapter->target->command)
        return error_null(error, "the command is making no call now");
    return error_null(error,
                      adapter->target ? "the program has ended" : "no program has been launched");
}
