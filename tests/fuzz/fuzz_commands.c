// Command lines, run on orders in a real interpreter: whatever they do, the session stays alive,
// and prints no control character.
#include <netinet/in.h>
#include <unistd.h>

#include "common/token.h"
#include "firmware-sim/debug/serve.h"
#include "host/engine/commands/command.h"
#include "host/failure/failure.h"
#include "host/forc/convert.h"
#include "tests/fuzz/fuzz.h"

#define RECORDING "examples/recorded/orders/debug/"

// Enough for the program, and soon spent if a changed value sends it round in circles.
enum { GAS_LIMIT = 8000 };

struct target {
    const struct model *model;
    char address[sizeof "127.0.0.1:65535"];
};

static const struct model *orders(void)
{
    static const char *const prefix_maps[] = {"/home/dev/sway=examples/sway", NULL};
    static struct model *model;
    if (!model) {
        g_setenv(TOKEN_VARIABLE, "fuzz", true);
        model = forc_convert(&(struct forc_outputs){.bytecode = RECORDING "program.bin",
                                                    .map = RECORDING "map.json",
                                                    .listing = RECORDING "listing.txt",
                                                    .abi = RECORDING "abi.json",
                                                    .prefix_maps = prefix_maps},
                             NULL);
    }
    g_assert(model);
    return model;
}

// The socket keeps the port from other processes, and does not keep the interpreter from it.
static int reserve_port(struct target *target)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int reserved = socket(AF_INET, SOCK_STREAM, 0);
    g_assert(reserved >= 0);
    int failed = setsockopt(reserved, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
                 bind(reserved, (struct sockaddr *)&address, size) ||
                 getsockname(reserved, (struct sockaddr *)&address, &size);
    g_assert(!failed);
    g_snprintf(target->address, sizeof target->address, "127.0.0.1:%u", ntohs(address.sin_port));
    return reserved;
}

static void *interpret(void *data)
{
    const struct target *target = data;
    struct chain_config chain;
    struct block_context block;
    chain_config_init(&chain);
    block_context_init(&block, 1);
    g_autoptr(chain_state) state = chain_state_create();
    g_autoptr(GBytes) script =
        g_bytes_new_static(target->model->bytecode, target->model->bytecode_size);
    g_autoptr(tx) tx = tx_create_for_test(script, NULL, NULL, 0, &chain);
    tx->script_gas_limit = GAS_LIMIT;
    struct vm_inputs inputs = {.tx = tx, .chain = &chain, .state = state, .block = &block};
    g_autoptr(vm) vm = vm_create(&inputs, NULL);
    bool served = vm && debug_serve(vm, target->address, true, NULL);
    g_assert(served);
    return NULL;
}

static void check_text(void *user G_GNUC_UNUSED, bool is_message G_GNUC_UNUSED, const char *text)
{
    g_assert(g_utf8_validate(text, -1, NULL));
    for (; *text; text++)
        g_assert(!g_ascii_iscntrl(*text) || *text == '\n' || *text == '\t');
}

// Files stay untouched.
static bool is_left_out(const char *line)
{
    g_autofree char *word = g_strndup(line, command_name_length(line));
    const struct command *command = command_find(NULL, word, NULL);
    return command &&
           g_strv_contains((const char *[]){"save", "source", "detach", NULL}, command->name);
}

static void run_lines(struct session *session, char *text)
{
    g_autoptr(console) console =
        console_create(session, &(struct console_options){.write = check_text});
    console_report_events(console, NULL);
    for (char *line; (line = strsep(&text, "\n"));) {
        size_t start;
        g_strfreev(console_complete(console, line, &start));
        g_assert(start <= strlen(line));
        if (!is_left_out(g_strchug(line)))
            console_execute(console, line, NULL);
        g_assert(session_state(session) == SESSION_STOPPED ||
                 session_state(session) == SESSION_ENDED);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct target target = {.model = orders()};
    int reserved = reserve_port(&target);
    GThread *interpreter = g_thread_new("interpreter", interpret, &target);
    struct session_options options = {
        .address = target.address, .models = &target.model, .model_count = 1};
    struct session *session;
    while (!(session = session_attach(uv_default_loop(), &options, failure_explain, NULL)))
        g_usleep(100);
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    run_lines(session, text);
    session_destroy(session);
    g_thread_join(interpreter);
    close(reserved);
    return 0;
}
