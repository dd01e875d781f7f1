#include "host/system/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "common/file.h"
#include "common/retry.h"

enum { POLL_INTERVAL_MS = 100, READ_SIZE = 1 << 16 };

// Adds the child's end of a new pipe to `theirs`.
static bool add_pipe(GArray *theirs, int their_end, int *ours)
{
    int ends[2];
    if (uv_pipe(ends, 0, 0) != 0)
        return false;
    g_array_append_val(theirs, ends[their_end]);
    *ours = ends[1 - their_end];
    return true;
}

static bool add_socket(GArray *theirs, int *ours)
{
    int ends[2];
    if (uv_socketpair(SOCK_STREAM, 0, ends, 0, 0) != 0)
        return false;
    g_array_append_val(theirs, ends[0]);
    *ours = ends[1];
    return true;
}

static bool add_input(GArray *theirs, GBytes *content, int open)
{
    int fd = open >= 0 ? fcntl(open, F_DUPFD_CLOEXEC, 0)
                       : file_in_memory(g_bytes_get_data(content, NULL), g_bytes_get_size(content));
    g_array_append_val(theirs, fd);
    return fd >= 0;
}

// Moves each descriptor above the numbers that they are about to take, so that none overwrites
// another.
static bool lift(GArray *theirs)
{
    for (guint i = 0; i < theirs->len; i++) {
        int *fd = &g_array_index(theirs, int, i);
        if (*fd < (int)theirs->len) {
            int lifted = fcntl(*fd, F_DUPFD_CLOEXEC, (int)theirs->len);
            if (lifted < 0)
                return false;
            close(*fd);
            *fd = lifted;
        }
    }
    return true;
}

// Fills `theirs` with what becomes the child's descriptors 0, 1, 2 and so on.
static bool open_descriptors(struct child *child, const struct child_command *command,
                             GArray *theirs)
{
    bool ok = add_pipe(theirs, 0, &child->lifeline) && add_pipe(theirs, 1, &child->output.fd) &&
              add_pipe(theirs, 1, &child->errors.fd);
    for (size_t i = 0; ok && i < command->input_count; i++)
        ok = add_input(theirs, command->inputs[i],
                       command->open_inputs ? command->open_inputs[i] : -1);
    return ok && (!command->has_socket || add_socket(theirs, &child->socket)) && lift(theirs);
}

// Returns 0 or an errno value.
static int spawn(const struct child_command *command, const GArray *theirs, struct child *child)
{
    struct os_command given = {
        .arguments = (char *const *)command->arguments,
        .directory = command->directory,
        .environment = command->environment,
        .descriptors = (const int *)theirs->data,
        .descriptor_count = theirs->len,
    };
    return os_spawn(&given, &child->process);
}

struct child *child_start(const struct child_command *command, GError **error)
{
    g_autoptr(child) child = g_new(struct child, 1);
    *child = (struct child){
        .ended = true,
        .output = {.fd = -1, .text = g_string_new(NULL)},
        .errors = {.fd = -1, .text = g_string_new(NULL)},
        .lifeline = -1,
        .socket = -1,
    };
    g_autoptr(GArray) theirs = g_array_new(false, false, sizeof(int));
    g_array_set_clear_func(theirs, (GDestroyNotify)file_close);

    int failure = open_descriptors(child, command, theirs) ? spawn(command, theirs, child) : errno;
    if (failure != 0)
        return error_null(error, "cannot run %s: %s", command->arguments[0], g_strerror(failure));
    child->ended = false;
    return g_steal_pointer(&child);
}

static void reap(struct child *child)
{
    RETRY_IF_INTERRUPTED(waitpid(child->process.pid, &child->status, 0));
    child->ended = true;
}

void child_destroy(struct child *child)
{
    if (!child)
        return;
    if (!child->ended || child->process.guard)
        kill(-child->process.group, SIGKILL);
    if (!child->ended)
        reap(child);
    if (child->process.guard)
        RETRY_IF_INTERRUPTED(waitpid(child->process.guard, NULL, 0));
    file_close(&child->lifeline);
    file_close(&child->socket);
    file_close(&child->output.fd);
    file_close(&child->errors.fd);
    g_string_free(child->output.text, true);
    g_string_free(child->errors.text, true);
    g_free(child);
}

static void collect(struct child *child, struct child_stream *stream)
{
    size_t before = stream->text->len;
    g_string_set_size(stream->text, before + READ_SIZE);
    ssize_t count = read(stream->fd, stream->text->str + before, READ_SIZE);
    bool at_end = count == 0 || (count < 0 && errno != EINTR);
    g_string_truncate(stream->text, before + (size_t)MAX(count, 0));
    if (stream->text->len > CHILD_MAX_OUTPUT) {
        kill(-child->process.group, SIGKILL);
        at_end = true;
    }
    if (at_end)
        file_close(&stream->fd);
    if (child->output.fd < 0 && child->errors.fd < 0)
        reap(child);
}

bool child_poll(struct child *const *children, size_t count, const struct launch_context *context,
                GError **error)
{
    g_autofree struct pollfd *watched = g_new0(struct pollfd, 2 * count);
    for (size_t i = 0; i < count; i++) {
        watched[2 * i] = (struct pollfd){.fd = children[i]->output.fd, .events = POLLIN};
        watched[2 * i + 1] = (struct pollfd){.fd = children[i]->errors.fd, .events = POLLIN};
    }
    int ready = poll(watched, 2 * count, POLL_INTERVAL_MS);
    for (size_t i = 0; ready > 0 && i < 2 * count; i++) {
        struct child *child = children[i / 2];
        if (watched[i].revents)
            collect(child, i % 2 ? &child->errors : &child->output);
    }
    return !launch_is_cancelled(context) || error_fail(error, "cancelled");
}

bool child_wait(struct child *child, const struct launch_context *context, GError **error)
{
    while (!child->ended)
        if (!child_poll(&child, 1, context, error))
            return false;
    return true;
}

static bool wrote_too_much(const struct child *child)
{
    return MAX(child->output.text->len, child->errors.text->len) > CHILD_MAX_OUTPUT;
}

bool child_succeeded(const struct child *child)
{
    return child->ended && !wrote_too_much(child) && WIFEXITED(child->status) &&
           WEXITSTATUS(child->status) == 0;
}

char *child_describe_end(const struct child *child)
{
    if (wrote_too_much(child))
        return g_strdup_printf("printed more than the limit of %d MiB", CHILD_MAX_OUTPUT >> 20);
    if (WIFSIGNALED(child->status)) {
        int number = WTERMSIG(child->status);
        return g_strdup_printf("was killed by signal %d (%s)", number, g_strsignal(number));
    }
    return g_strdup_printf("exited with status %d", WEXITSTATUS(child->status));
}

bool child_fail_with_message(const struct child *child, const char *program, GError **error)
{
    g_autofree char *prefix = g_strconcat(program, ": ", NULL);
    const char *message = g_strrstr(g_strchomp(child->errors.text->str), prefix);
    if (message)
        return error_fail(error, "%s", message + strlen(prefix));
    g_autofree char *end = child_describe_end(child);
    return error_fail(error, "%s %s", program, end);
}
