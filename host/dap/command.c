#include "host/dap/command.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "common/lock.h"
#include "host/dap/message.h"
#include "host/recorder/recorder.h"
#include "host/system/compiler.h"
#include "host/traffic/tap.h"

enum { EXIT_SIGNAL_BASE = 128, LONGEST_LINE = 1 << 16, SECONDS_TO_CLEAN_UP = 2 };

struct output {
    const char *category;
    char *text;
};

struct dap_command {
    const char *const *words;
    struct launch_context context;
    struct recorder_options options;
    struct recorder *recorder;
    struct tap *tap;
    GThread *thread;
    uv_async_t news;
    GAsyncQueue *output; // struct output
    atomic_bool is_cancelled;
    atomic_int exit_code;

    GMutex lock;
    GCond released;
    struct dap_call call;
};

static void output_destroy(void *user)
{
    g_free(((struct output *)user)->text);
    g_free(user);
}

static void say(struct dap_command *command, const char *category, const char *text)
{
    struct output output = {category, g_strdup(text)};
    g_async_queue_push(command->output, g_memdup2(&output, sizeof output));
    uv_async_send(&command->news);
}

static void report(void *user, G_GNUC_UNUSED enum launch_message kind, const char *text)
{
    say(user, "console", text);
}

static bool is_cancelled(void *user)
{
    return ((struct dap_command *)user)->is_cancelled;
}

// A call is run once, so that its logs and log points print once.
static bool offer(void *user, const struct launch_plan *plan, const char *test)
{
    struct dap_command *command = user;
    LOCK(&command->lock);
    if (!command->is_cancelled)
        command->call = (struct dap_call){plan, test};
    uv_async_send(&command->news);
    while (command->call.plan)
        g_cond_wait(&command->released, &command->lock);
    return true;
}

struct dap_call dap_command_waiting_call(struct dap_command *command)
{
    LOCK(&command->lock);
    return command->call;
}

void dap_command_release_call(struct dap_command *command)
{
    LOCK(&command->lock);
    command->call = (struct dap_call){0};
    g_cond_broadcast(&command->released);
}

static void pass_lines(struct dap_command *command, const char *category,
                       struct child_stream *stream)
{
    GString *text = stream->text;
    size_t size = text->len;
    while (stream->fd >= 0 && text->len < LONGEST_LINE && size > 0 && text->str[size - 1] != '\n')
        size--;
    g_autofree char *plain = compiler_strip_colour(text->str, size);
    if (size > 0)
        say(command, category, plain);
    g_string_erase(text, 0, (gssize)size);
}

// As Ctrl-C would. An SDK then ends its nodes, which are in groups of their own.
static void interrupt(struct child *child)
{
    kill(-child->process.group, SIGINT);
    gint64 deadline = g_get_monotonic_time() + SECONDS_TO_CLEAN_UP * G_TIME_SPAN_SECOND;
    while (!child->ended && g_get_monotonic_time() < deadline)
        child_poll(&child, 1, &(struct launch_context){0}, NULL);
}

// The shell finds the program on the command's own PATH.
static int run_child(struct dap_command *command, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "/bin/sh", "-c", "exec \"$@\"", "fueldbg", NULL);
    g_strv_builder_addv(builder, (const char **)command->words);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_auto(GStrv) environment =
        tap_add_to_environment(command->tap, launch_environment(&command->context));
    struct child_command how = {(const char *const *)arguments, command->context.directory,
                                .environment = environment};
    g_autoptr(child) child = child_start(&how, error);
    while (child && !child->ended && child_poll(&child, 1, &command->context, error)) {
        pass_lines(command, "stdout", &child->output);
        pass_lines(command, "stderr", &child->errors);
    }
    if (child && !child->ended)
        interrupt(child);
    if (!child || !child->ended)
        return EXIT_FAILURE;
    return WIFEXITED(child->status) ? WEXITSTATUS(child->status)
                                    : EXIT_SIGNAL_BASE + WTERMSIG(child->status);
}

static void print_failures(struct dap_command *command, bool has_succeeded, GError **error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return;
    recorder_finish(command->recorder, has_succeeded, out, error);
    fclose(out);
    if (size > 0)
        say(command, "console", text);
    free(text);
}

static void *record(void *user)
{
    struct dap_command *command = user;
    g_autoptr(GError) error = NULL;
    struct traffic_listener listener = recorder_listener(command->recorder);
    struct traffic *traffic = traffic_create(&listener);
    int code =
        tap_start(command->tap, traffic, true, &error) ? run_child(command, &error) : EXIT_FAILURE;
    tap_destroy(g_steal_pointer(&command->tap));
    traffic_destroy(traffic);
    if (!error)
        print_failures(command, code == 0, &error);
    if (error)
        say(command, "stderr", error->message);
    command->exit_code = code;
    uv_async_send(&command->news);
    return NULL;
}

int dap_command_advance(struct dap_command *command, struct dap_adapter *adapter)
{
    if (!command->thread)
        command->thread = g_thread_new("command", record, command);
    int code = command->exit_code; // read first, since output comes before it
    for (struct output *output; (output = g_async_queue_try_pop(command->output));
         output_destroy(output))
        dap_print(adapter, output->category, "%s", output->text);
    return code;
}

struct dap_command *dap_command_create(uv_loop_t *loop, const char *const *words,
                                       const char *const *objects,
                                       const struct launch_context *context, GError **error)
{
    struct dap_command *command = g_new(struct dap_command, 1);
    *command = (struct dap_command){
        .words = words,
        .context = {context->directory, context->environment, report, is_cancelled, command},
        .options = {.objects = objects, .inspect = offer, .user = command},
        .news.data = command,
        .output = g_async_queue_new_full(output_destroy),
        .exit_code = -1,
    };
    g_mutex_init(&command->lock);
    g_cond_init(&command->released);
    uv_async_init(loop, &command->news, NULL);
    if ((command->tap = tap_create(error)) &&
        (command->recorder = recorder_create(&command->options, &command->context, error)))
        return command;
    dap_command_destroy(command);
    return NULL;
}

static void free_closed(uv_handle_t *handle)
{
    g_free(handle->data);
}

void dap_command_destroy(struct dap_command *command)
{
    if (!command)
        return;
    command->is_cancelled = true;
    dap_command_release_call(command);
    if (command->thread)
        g_thread_join(command->thread);
    tap_destroy(command->tap);
    recorder_destroy(command->recorder);
    g_async_queue_unref(command->output);
    g_cond_clear(&command->released);
    g_mutex_clear(&command->lock);
    uv_close((uv_handle_t *)&command->news, free_closed);
}
