#include "host/traffic/tap.h"

#include <errno.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/address.h"
#include "common/file.h"
#include "common/lock.h"
#include "common/os/descriptor.h"
#include "common/os/program.h"
#include "host/preload/note.h"
#include "host/traffic/message.h"
#include "host/traffic/rust_test.h"
#include "host/traffic/server.h"

#define LIBRARY "/libfueldbg-record" OS_LIBRARY_SUFFIX
// The loader's list of libraries and Node's options have no way to quote these.
#define AWKWARD_CHARACTERS " :\t\n\"\\$"

enum { LONGEST_TEMPORARY_PATH = 60 }; // the name of a socket is short

struct tap {
    char *folder;
    char *library;
    char *link;   // to the folder, or NULL
    int listener; // -1 once the server has it
    struct server *server;
    struct traffic *traffic;
    bool holds_long;
    struct rust_tests *rust_tests;

    GMutex lock;
    GHashTable *followed; // struct followed by its id
    uint64_t last_id;
};

struct followed {
    uint64_t id;
    struct message *request;
    struct note_caller *caller; // until the request is complete
    struct sockaddr_storage node;
    struct exchange *exchange; // from then on
};

// A request or a reply that is held.
struct held {
    struct exchange *exchange;
    char *test;
    struct note_caller *caller;
};

static void followed_destroy(void *user)
{
    struct followed *followed = user;
    if (followed->exchange)
        exchange_release(followed->exchange);
    message_destroy(followed->request);
    g_free(followed->caller);
    g_free(followed);
}

static char *find_installed(const char *name, GError **error)
{
    g_autofree char *relative = g_strconcat("libexec/fueldbg", name, NULL);
    g_autofree char *installed = file_installed_path(relative);
    if (access(installed, R_OK) != 0)
        return error_null(error, "cannot use %s: %s", installed, g_strerror(errno));
    return g_steal_pointer(&installed);
}

// Returns the path of the new link.
static char *link_into(const char *folder, const char *name, const char *target, GError **error)
{
    g_autofree char *link = g_strconcat(folder, name, NULL);
    if (symlink(target, link) != 0)
        return error_null(error, "cannot make a link in %s: %s", folder, g_strerror(errno));
    return g_steal_pointer(&link);
}

static bool fill_folder(struct tap *tap, GError **error)
{
    g_autofree char *script = find_installed(NOTE_VITEST_SCRIPT, error);
    g_autofree char *library = script ? find_installed(LIBRARY, error) : NULL;
    g_autofree char *link =
        library ? link_into(tap->folder, NOTE_VITEST_SCRIPT, script, error) : NULL;
    if (!link)
        return false;
    // This link stays, and so does its folder: what the command leaves running loads it still.
    tap->library = strpbrk(library, AWKWARD_CHARACTERS)
                       ? link_into(tap->folder, LIBRARY, library, error)
                       : g_steal_pointer(&library);
    if (!tap->library)
        return false;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "%s" NOTE_SOCKET, tap->folder);
    tap->listener = os_socket(AF_UNIX, true);
    if (tap->listener < 0 ||
        bind(tap->listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(tap->listener, SOMAXCONN) != 0)
        return error_fail(error, "cannot listen in %s: %s", tap->folder, g_strerror(errno));
    return true;
}

struct tap *tap_create(GError **error)
{
    const char *parent = g_get_tmp_dir();
    if (strlen(parent) > LONGEST_TEMPORARY_PATH || strpbrk(parent, AWKWARD_CHARACTERS) ||
        parent[0] != '/' || access(parent, W_OK) != 0)
        parent = "/tmp";
    g_autofree char *folder = g_build_filename(parent, "fueldbg-XXXXXX", NULL);
    if (!g_mkdtemp(folder))
        return error_null(error, "cannot make a folder in %s: %s", parent, g_strerror(errno));
    g_autoptr(tap) tap = g_new0(struct tap, 1);
    tap->folder = g_steal_pointer(&folder);
    tap->listener = -1;
    tap->rust_tests = rust_tests_create();
    g_mutex_init(&tap->lock);
    tap->followed = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, followed_destroy);
    return fill_folder(tap, error) ? g_steal_pointer(&tap) : NULL;
}

void tap_serve_descendants(struct tap *tap)
{
    tap->link = g_strdup_printf(NOTE_FOLDER_LINK, getpid());
    unlink(tap->link); // of an earlier process with this id
    if (symlink(tap->folder, tap->link) != 0)
        g_clear_pointer(&tap->link, g_free);
}

void tap_stop_listening(struct tap *tap)
{
    file_close(&tap->listener);
}

void tap_destroy(struct tap *tap)
{
    static const char *const files[] = {NOTE_SOCKET, NOTE_VITEST_SCRIPT};
    if (!tap)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_strconcat(tap->folder, files[i], NULL);
        unlink(path);
    }
    rmdir(tap->folder);
    if (tap->link)
        unlink(tap->link);
    g_free(tap->link);
    tap_stop_listening(tap);
    server_stop(tap->server);
    g_hash_table_unref(tap->followed);
    g_mutex_clear(&tap->lock);
    rust_tests_destroy(tap->rust_tests);
    g_free(tap->library);
    g_free(tap->folder);
    g_free(tap);
}

// The library comes last, since a sanitizer's wants to be the first.
char **tap_add_to_environment(const struct tap *tap, char **environment)
{
    const char *others = g_environ_getenv(environment, OS_PRELOAD_VARIABLE) ?: "";
    g_autofree char *libraries = g_strconcat(others, *others ? ":" : "", tap->library, NULL);
    environment = g_environ_setenv(environment, OS_PRELOAD_VARIABLE, libraries, true);
    return g_environ_setenv(environment, NOTE_FOLDER_VARIABLE, tap->folder, true);
}

// An IPv4 address has one form, also where a socket of IPv6 reached it.
static struct sockaddr_storage plain_address(union note_address address)
{
    if (address.any.sa_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&address.v6.sin6_addr)) {
        struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = address.v6.sin6_port};
        memcpy(&v4.sin_addr, address.v6.sin6_addr.s6_addr + 12, sizeof v4.sin_addr);
        address.v4 = v4;
    }
    struct sockaddr_storage plain = {0};
    memcpy(&plain, &address, sizeof address);
    return plain;
}

static struct followed *begin(struct tap *tap, const struct note *note, struct note_caller *caller)
{
    g_hash_table_remove(tap->followed, &note->exchange);
    struct followed *followed = g_new(struct followed, 1);
    *followed = (struct followed){
        .id = ++tap->last_id,
        .request = message_create(HTTP_REQUEST),
        .caller = g_memdup2(caller, sizeof *caller),
        .node = plain_address(note->peer),
    };
    g_hash_table_insert(tap->followed, &followed->id, followed);
    return followed;
}

static enum note_verdict take_sent(struct tap *tap, struct followed *followed, const char *data,
                                   size_t size, struct held *held_ret)
{
    struct message *message = followed->request;
    if (message->is_complete || message_feed(message, data, size) != (gssize)size)
        return NOTE_ENOUGH;
    if (!message->is_complete)
        return NOTE_MORE;

    const char *path = message->target->str;
    size_t length = strcspn(path, "?");
    g_autoptr(GBytes) body = message_take_body(message);
    struct traffic_request request = {body, length > 4 && !strncmp(path + length - 4, "-sub", 4)};
    g_autofree char *host = address_format(&followed->node);
    g_autofree char *url =
        g_strdup_printf("http://%s%.*s", host, (int)length - 4 * request.is_subscription, path);
    followed->exchange = exchange_begin(tap->traffic, url, &followed->node, &request);
    if (!followed->exchange)
        return NOTE_ENOUGH;
    *held_ret = (struct held){
        .exchange = followed->exchange,
        .test = g_uri_unescape_string(message_header(message, "x-fueldbg-test"), NULL),
        .caller = g_steal_pointer(&followed->caller),
    };
    return NOTE_HOLD;
}

static enum note_verdict take_received(struct followed *followed, const char *data, size_t size,
                                       struct held *held_ret)
{
    if (!followed->exchange) // as after `100 Continue`
        return size > 0 ? NOTE_MORE : NOTE_ENOUGH;
    enum exchange_need need = exchange_take(followed->exchange, data, size);
    if (need != EXCHANGE_NEEDS_HOLD)
        return need == EXCHANGE_NEEDS_MORE ? NOTE_MORE : NOTE_ENOUGH;
    held_ret->exchange = followed->exchange;
    return NOTE_HOLD;
}

static struct note_answer answer(struct tap *tap, const struct note *note,
                                 struct note_caller *caller, const char *data,
                                 struct held *held_ret)
{
    LOCK(&tap->lock);
    struct followed *followed = note->kind == NOTE_BEGINNING
                                    ? begin(tap, note, caller)
                                    : g_hash_table_lookup(tap->followed, &note->exchange);
    if (!followed)
        return (struct note_answer){.verdict = NOTE_ENOUGH};
    struct note_answer answer = {.exchange = followed->id};
    answer.verdict = note->kind == NOTE_RECEIVING
                         ? take_received(followed, data, note->size, held_ret)
                         : take_sent(tap, followed, data, note->size, held_ret);
    if (answer.verdict == NOTE_ENOUGH)
        g_hash_table_remove(tap->followed, &answer.exchange);
    if (answer.verdict == NOTE_HOLD && tap->holds_long)
        answer.verdict = NOTE_HOLD_LONG;
    return answer;
}

static void serve_note(void *user, int connection)
{
    struct tap *tap = user;
    struct note note;
    struct note_caller caller = {0};
    if (!server_receive(connection, &note, sizeof note) || note.size > MESSAGE_BODY_LIMIT ||
        (note.kind == NOTE_BEGINNING && !server_receive(connection, &caller, sizeof caller)))
        return;
    caller.program[sizeof caller.program - 1] = '\0';
    caller.sender.name[sizeof caller.sender.name - 1] = '\0';
    caller.connector.name[sizeof caller.connector.name - 1] = '\0';
    g_autofree char *data = g_malloc(note.size + 1);
    if (!server_receive(connection, data, note.size))
        return;
    struct held held = {0};
    struct note_answer reply = answer(tap, &note, &caller, data, &held);
    server_send(connection, &reply, sizeof reply);
    const char *test = held.test
                           ?: held.caller ? rust_tests_name(tap->rust_tests, held.caller)
                                          : NULL;
    if (held.exchange)
        exchange_hold(held.exchange, test);
    g_free(held.test);
    g_free(held.caller);
}

bool tap_start(struct tap *tap, struct traffic *traffic, bool holds_long, GError **error)
{
    tap->traffic = traffic;
    tap->holds_long = holds_long;
    tap->server = server_start(tap->listener, serve_note, tap, error);
    tap->listener = -1;
    return tap->server != NULL;
}
