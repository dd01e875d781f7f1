#include "host/dap/configuration.h"

#include <inttypes.h>
#include <string.h>

#include "common/token.h"
#include "common/url.h"
#include "host/launch/changes.h"

// Each stands for the option of its name, given once for a scalar and once for each item of a list.
// A member of an object is `KEY=VALUE`.
static const char *const options[] = {"call",    "coins", "block",  "override", "configurable",
                                      "storage", "time",  "height", NULL};

static const struct {
    const char *key;
    enum json_type type;
} members[] = {
    {"program", JSON_STRING},      {"package", JSON_STRING},    {"test", JSON_STRING},
    {"filter", JSON_STRING},       {"release", JSON_BOOL},      {"args", JSON_ARRAY},
    {"state", JSON_STRING},        {"chain", JSON_STRING},      {"node", JSON_STRING},
    {"from", JSON_STRING},         {"objects", JSON_ARRAY},     {"abis", JSON_ARRAY},
    {"cwd", JSON_STRING},          {"env", JSON_OBJECT},        {"noDebug", JSON_BOOL},
    {"stopOnEntry", JSON_BOOL},    {"libraryDepth", JSON_BOOL}, {"address", JSON_STRING},
    {"host", JSON_STRING},         {"port", JSON_NUMBER},       {"token", JSON_STRING},
    {"buildProfile", JSON_STRING}, {"tx", JSON_NUMBER},         {"lastFailure", JSON_BOOL},
    {"command", JSON_ARRAY},       {"skip", JSON_ARRAY},
};

static bool check_member(const struct json *value, enum json_type type, GError **error)
{
    static const char *const wanted[] = {
        [JSON_BOOL] = "true or false",
        [JSON_NUMBER] = "a number",
        [JSON_STRING] = "a string",
        [JSON_ARRAY] = "a list of strings",
        [JSON_OBJECT] = "an object of strings",
    };
    // Lua's empty table may arrive as either container.
    bool is_container = value->type == JSON_ARRAY || value->type == JSON_OBJECT;
    bool fits = value->type == type || (is_container && json_count(value) == 0 &&
                                        (type == JSON_ARRAY || type == JSON_OBJECT));
    JSON_FOR_EACH (item, value)
        fits = fits && item->type != JSON_ARRAY && item->type != JSON_OBJECT;
    return fits || error_fail(error, "`%s` must be %s", value->key, wanted[type]);
}

// A message about a path or an address would quote it, with its credentials.
static bool check_no_url(const struct json *value, GError **error)
{
    static const char *const free_text[] = {"node", "command", "args",         "env", "token",
                                            "call", "storage", "configurable", NULL};
    bool has_url = json_string(value) && url_is_like(value->text);
    JSON_FOR_EACH (item, value)
        has_url = has_url || (json_string(item) && url_is_like(item->text));
    return !has_url || g_strv_contains(free_text, value->key) ||
           error_fail(error, "`%s` takes no URL; a node's goes in `node`", value->key);
}

const struct json *dap_configuration_copy(struct arena *arena, const struct json *arguments,
                                          GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(text);
    json_begin_object(writer, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        const struct json *value = json_get(arguments, members[i].key);
        if (json_is_absent(value))
            continue;
        if (!check_member(value, members[i].type, error) || !check_no_url(value, error))
            return NULL;
        json_put_value(writer, members[i].key, value);
    }
    for (const char *const *key = options; *key; key++) {
        const struct json *value = json_get(arguments, *key);
        if (json_is_absent(value))
            continue;
        if (!check_member(value, value->type, error) || !check_no_url(value, error))
            return NULL;
        json_put_value(writer, *key, value);
    }
    json_end_object(writer);
    return json_parse(arena, text->str, text->len, error);
}

// A number or a boolean stands for its text, as in "args": [3, true]. NULL for null.
static const char *scalar_text(const struct json *value)
{
    if (value->type == JSON_BOOL)
        return value->boolean ? "true" : "false";
    return value->type == JSON_NULL ? NULL : value->text;
}

static const char *const *texts(struct arena *arena, const struct json *list)
{
    const char **all = ARENA_NEW(arena, const char *, json_count(list) + 1);
    size_t count = 0;
    JSON_FOR_EACH (item, list) {
        if (scalar_text(item))
            all[count++] = scalar_text(item);
    }
    return all;
}

const char *const *dap_configured_command(struct arena *arena, const struct json *configuration)
{
    return texts(arena, json_get(configuration, "command"));
}

struct launch_request dap_configured_request(struct arena *arena, const struct json *configuration)
{
    return (struct launch_request){
        .goal = dap_text(configuration, "filter") ? LAUNCH_TESTS : LAUNCH_ANY,
        .program = dap_text(configuration, "program"),
        .package = dap_text(configuration, "package"),
        .release = json_is_true(json_get(configuration, "release")),
        .profile = dap_text(configuration, "buildProfile"),
        .test = dap_text(configuration, "test"),
        .filter = dap_text(configuration, "filter"),
        .entry = (uint64_t)dap_integer(configuration, "tx", 0),
        .wants_recording =
            json_get(configuration, "tx") || json_is_true(json_get(configuration, "lastFailure")),
        .arguments = texts(arena, json_get(configuration, "args")),
        .state = dap_text(configuration, "state"),
        .chain = dap_text(configuration, "chain"),
        .node = dap_text(configuration, "node"),
        .sender = dap_text(configuration, "from"),
        .objects = texts(arena, json_get(configuration, "objects")),
        .abis = texts(arena, json_get(configuration, "abis")),
    };
}

// Editors send an empty text for "none".
static GPtrArray *option_values(struct arena *arena, const struct json *configuration,
                                const char *key)
{
    const struct json *value = json_get(configuration, key);
    GPtrArray *all = arena_pointer_array(arena);
    if (!value)
        return all;
    bool is_scalar = value->type != JSON_ARRAY && value->type != JSON_OBJECT;
    if (is_scalar && *scalar_text(value))
        g_ptr_array_add(all, (char *)scalar_text(value));
    JSON_FOR_EACH (item, value) {
        if (scalar_text(item) && value->type == JSON_OBJECT)
            g_ptr_array_add(all, arena_printf(arena, "%s=%s", item->key, scalar_text(item)));
        else if (scalar_text(item))
            g_ptr_array_add(all, (char *)scalar_text(item));
    }
    return all;
}

bool dap_configured_changes(struct arena *arena, const struct json *configuration,
                            struct launch_request *request, GError **error)
{
    struct call_request *call = call_request_create(arena);
    call->sender = request->sender;
    for (const char *const *key = options; *key; key++) {
        const GPtrArray *values = option_values(arena, configuration, *key);
        for (guint i = 0; i < values->len; i++) {
            if (g_str_equal(*key, "block"))
                request->block = values->pdata[i];
            call_request_set(call, *key, values->pdata[i]);
        }
    }
    request->changes = call->changes;
    const GPtrArray *lines = option_values(arena, configuration, "call");
    if (lines->len == 0)
        return !call->coins || error_fail(error, "`coins` needs a `call` to forward them");
    GPtrArray *calls = arena_pointer_array(arena);
    for (guint i = 0; i < lines->len; i++, call = call_request_create(arena)) {
        if (!call_request_read(call, lines->pdata[i], arena, error))
            return error_prefix(error, "`call`: ");
        for (const char *const *argument = request->arguments; i == 0 && *argument; argument++)
            g_ptr_array_add(call->words, (char *)*argument);
        g_ptr_array_add(calls, call);
    }
    request->calls = calls;
    return true;
}

struct launch_context dap_configured_context(struct arena *arena, const struct json *configuration,
                                             const struct dap_options *options)
{
    struct launch_context context = {.directory = options->directory,
                                     .environment = options->environment};
    const char *directory = dap_text(configuration, "cwd");
    if (directory)
        context.directory = arena_adopt(arena, launch_absolute_path(&context, directory), g_free);

    char **environment = launch_environment(&context);
    JSON_FOR_EACH (variable, json_get(configuration, "env")) {
        if (strchr(variable->key, '='))
            continue;
        const char *value = scalar_text(variable);
        environment = value ? g_environ_setenv(environment, variable->key, value, true)
                            : g_environ_unsetenv(environment, variable->key);
    }
    context.environment = arena_adopt(arena, environment, (GDestroyNotify)g_strfreev);
    return context;
}

bool dap_configured_agent(struct arena *arena, const struct json *configuration,
                          const struct launch_context *context, struct session_options *options,
                          GError **error)
{
    const char *host = dap_text(configuration, "host") ?: "127.0.0.1";
    int64_t port = dap_integer(configuration, "port", -1);
    options->address = dap_text(configuration, "address");
    if (!options->address && port < 0)
        return error_fail(error, "`attach` needs the agent's `address`, as in \"127.0.0.1:7411\"");
    if (!options->address)
        options->address =
            arena_printf(arena, strchr(host, ':') ? "[%s]:%" PRId64 : "%s:%" PRId64, host, port);
    options->token = dap_text(configuration, "token") ?: launch_getenv(context, TOKEN_VARIABLE);
    return true;
}
