#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/file.h"
#include "common/terminal.h"
#include "common/text.h"
#include "host/daemon/builds.h"
#include "host/daemon/client.h"
#include "host/daemon/server.h"
#include "host/forc/files/manifest.h"
#include "host/model/code.h"

static const struct cli_option options[] = {
    {"background", 'b', NULL, "return once the daemon is up, and leave it running"},
    {"json", 0, NULL, "print the answer to `status` or `lookup` as JSON"},
    {0},
};

static void log_line(const char *line)
{
    terminal_print(stderr, "%s\n", line);
}

// As daemon(3) does, which macOS has given up.
static bool go_into_background(void)
{
    int nothing = open("/dev/null", O_RDWR);
    pid_t child = nothing < 0 ? -1 : fork();
    if (child > 0)
        _exit(0);
    bool ok = child == 0 && setsid() >= 0 && chdir("/") == 0;
    for (int stream = STDIN_FILENO; ok && stream <= STDERR_FILENO; stream++)
        ok = dup2(nothing, stream) >= 0;
    if (nothing > STDERR_FILENO)
        close(nothing);
    return ok;
}

static bool start(const struct cli_args *args, char **folders, GError **error)
{
    g_autoptr(GPtrArray) packages = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *project = *folders ? NULL : manifest_find(here);
    for (char **folder = *folders ? folders : (char *[]){project, NULL}; *folder; folder++) {
        if (!builds_add_packages(packages, *folder, error))
            return false;
    }
    g_autoptr(daemon_listener) listener = daemon_listen(error);
    if (!listener)
        return false;
    if (cli_flag(args, "background") && !go_into_background())
        return error_fail(error, "cannot go into the background: %s", g_strerror(errno));
    return daemon_serve(listener, packages, log_line, error);
}

static bool stop(G_GNUC_UNUSED const struct cli_args *args, G_GNUC_UNUSED char **operands,
                 GError **error)
{
    return daemon_stop(error);
}

// Of a string, or of a number.
static const char *text_of(const struct json *object, const char *key)
{
    const struct json *value = json_get(object, key);
    return value && (value->type == JSON_STRING || value->type == JSON_NUMBER) ? value->text : "??";
}

static bool ask_and_print(const struct cli_args *args, struct daemon_client *client,
                          void (*print)(const struct json *reply), GError **error)
{
    const struct json *reply = client ? daemon_client_ask(client, DAEMON_PATIENCE_MS, error) : NULL;
    if (reply && cli_flag(args, "json")) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(json_writer) writer = json_writer_create(text);
        json_put_value(writer, NULL, reply);
        puts(text->str);
    } else if (reply) {
        print(reply);
    }
    return reply != NULL;
}

static void print_status(const struct json *status)
{
    terminal_print(stdout, "daemon    running: version %s, pid %s\n", text_of(status, "version"),
                   text_of(status, "pid"));
    terminal_print(stdout, "socket    %s\n", text_of(status, "socket"));
    terminal_print(stdout, "store     %s (objects: %s)\n", text_of(status, "store"),
                   text_of(status, "objects"));
    terminal_print(stdout, "editors   %s now, %s in all\n", text_of(status, "editors"),
                   text_of(status, "editors_served"));
    JSON_FOR_EACH (package, json_get(status, "packages")) {
        terminal_print(stdout, "watching  %s (builds converted: %s)%s\n", text_of(package, "path"),
                       text_of(package, "converted"),
                       json_is_true(json_get(package, "converting")) ? ", converting" : "");
        if (!json_is_absent(json_get(package, "failure")))
            terminal_print(stdout, "          %s\n", text_of(package, "failure"));
    }
}

static bool status(const struct cli_args *args, G_GNUC_UNUSED char **operands, GError **error)
{
    g_autoptr(daemon_client) client = daemon_client_open("status", error);
    return ask_and_print(args, client, print_status, error);
}

// `watch` and `unwatch`.
static bool change_watches(const struct cli_args *args, char **folders, GError **error)
{
    for (char **folder = *folders ? folders : (char *[]){".", NULL}; *folder; folder++) {
        g_autoptr(daemon_client) client = daemon_client_open(args->operands[0], error);
        if (!client)
            return false;
        json_put_string(daemon_client_members(client), "path", *folder);
        if (!daemon_client_ask(client, DAEMON_NO_DEADLINE, error))
            return false;
    }
    return true;
}

// From the hash itself, or from a file of bytecode.
static bool read_code_hash(const char *code, uint8_t hash[MODEL_HASH_SIZE], GError **error)
{
    if (text_parse_hex_exact(code, hash, MODEL_HASH_SIZE))
        return true;
    size_t size = 0;
    g_autofree char *bytecode = file_read(code, FILE_SIZE_LIMIT, &size, error);
    if (bytecode)
        code_hash((const uint8_t *)bytecode, size, hash);
    return bytecode != NULL;
}

static void print_stack(const struct json *stack, const char *lead)
{
    if (json_count(stack) == 0)
        puts("??");
    JSON_FOR_EACH (frame, stack)
        terminal_print(stdout, "%s%s at %s:%s:%s\n",
                       frame == stack->items ? lead : " (inlined by) ", text_of(frame, "function"),
                       text_of(frame, "file"), text_of(frame, "line"), text_of(frame, "column"));
}

static void print_stacks(const struct json *reply)
{
    if (json_get(reply, "note"))
        terminal_print(stderr, "note: %s\n", text_of(reply, "note"));
    if (json_count(json_get(reply, "stacks")) == 0)
        terminal_print(stdout, "%s\n", text_of(reply, "object"));
    const struct json *stacks = json_get(reply, "stacks"),
                      *others = json_get(reply, "alternatives");
    for (size_t i = 0; i < json_count(stacks); i++) {
        print_stack(&stacks->items[i], "");
        const struct json *more = i < json_count(others) ? &others->items[i] : NULL;
        JSON_FOR_EACH (stack, more)
            print_stack(stack, " (or) ");
    }
}

static bool look_up(const struct cli_args *args, char **operands, GError **error)
{
    uint8_t hash[MODEL_HASH_SIZE];
    if (!operands[0])
        return error_usage(error, "expected a code hash or a file of bytecode");
    g_autoptr(daemon_client) client =
        read_code_hash(operands[0], hash, error) ? daemon_client_open("lookup", error) : NULL;
    if (!client)
        return false;
    struct json_writer *request = daemon_client_members(client);
    json_put_hex(request, "code", hash, sizeof hash);
    json_begin_array(request, "addresses");
    for (char **word = operands + 1; *word; word++) {
        uint64_t address = 0;
        if (!text_parse_u64(*word, &address))
            return error_usage(error, "'%s' is not an address", *word);
        json_put_u64(request, NULL, address);
    }
    json_end_array(request);
    return ask_and_print(args, client, print_stacks, error);
}

static const struct action {
    const char *name;
    bool (*run)(const struct cli_args *args, char **operands, GError **error);
    bool takes_operands;
} actions[] = {
    {"start", start, true},          {"status", status, false},         {"stop", stop, false},
    {"watch", change_watches, true}, {"unwatch", change_watches, true}, {"lookup", look_up, true},
};

static int run(const struct cli_args *args, GError **error)
{
    const char *word = cli_operand(args, 0);
    const char *nearest = NULL;
    for (const struct action *it = actions; word && it < actions + G_N_ELEMENTS(actions); it++) {
        text_keep_nearest(word, it->name, &nearest);
        if (strcmp(word, it->name) != 0)
            continue;
        if (args->operands[1] && !it->takes_operands)
            return error_usage(error, "unexpected argument '%s'", args->operands[1]);
        return !it->run(args, args->operands + 1, error);
    }
    if (nearest && !g_file_test(word, G_FILE_TEST_IS_DIR))
        return error_usage(error, "unknown action '%s'; did you mean %s?", word, nearest);
    return !start(args, args->operands, error);
}

const struct cli_command cmd_daemon = {
    .name = "daemon",
    .summary = "Convert each new build, answer lookups and serve editors, from one process",
    .operands = "[ACTION] [ARGUMENT]...",
    .description =
        "`fueldbg dap` and `fueldbg attach` use the daemon when it is up, and work without\n"
        "it. The actions are:\n"
        "\n"
        "  start [DIR]...            the default: run it, and watch the packages in DIR\n"
        "                            or else the project around the working directory\n"
        "  status                    show what it does; fails if none is running\n"
        "  stop                      end it, and the debugging sessions that it serves\n"
        "  watch [DIR]...            watch more packages\n"
        "  unwatch [DIR]...          watch fewer\n"
        "  lookup CODE [ADDRESS]...  show the frames at those addresses, or else the\n"
        "                            object, for a code hash or a file of bytecode",
    .example = "fueldbg daemon --background ~/contracts\n"
               "fueldbg daemon lookup out/debug/vault.bin 0x1a4\n"
               "fueldbg daemon stop",
    .options = {options},
    .max_operands = CLI_ANY_NUMBER,
    .run = run,
};
