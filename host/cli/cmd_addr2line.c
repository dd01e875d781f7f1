// The front program answers most lookups itself. This is for the rest: objects with no index,
// queries that name their objects, help, and errors.
#include <stdio.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/os/program.h"
#include "common/version.h"
#include "host/addr2line/addr2line.h"
#include "host/object/object.h"

struct opened_object {
    struct fueldbg_lookup *lookup;
    GBytes *made; // what the lookup reads, if that is not the file
};

static void close_object(void *data)
{
    struct opened_object *object = data;
    fueldbg_lookup_close(object->lookup);
    g_bytes_unref(object->made);
    g_free(object);
}

static bool open_object(struct opened_object *object, const char *path, GError **error)
{
    if (fueldbg_lookup_open(path, &object->lookup) == FUELDBG_LOOKUP_OK)
        return true;
    g_autoptr(model) model = object_load_lines(path, error);
    if (!model)
        return false;
    model->load_variables = NULL; // a lookup needs none
    object->made = object_encode(model, error);
    if (!object->made)
        return false;
    if (!model->has_frames)
        fputs("fueldbg: the object has only a line table, with no functions or inlined calls; "
              "`fueldbg build` makes a whole one\n",
              stderr);
    enum fueldbg_lookup_status status = fueldbg_lookup_open_memory(
        g_bytes_get_data(object->made, NULL), g_bytes_get_size(object->made), &object->lookup);
    return status == FUELDBG_LOOKUP_OK ||
           error_fail(error, "%s: %s", path, fueldbg_lookup_message(status));
}

static const struct fueldbg_lookup *find_object(void *by_path, const char *path,
                                                char message_ret[ADDR2LINE_MESSAGE_SIZE])
{
    struct opened_object *object = g_hash_table_lookup(by_path, path);
    if (object)
        return object->lookup;
    g_autoptr(GError) error = NULL;
    object = g_new0(struct opened_object, 1);
    if (!open_object(object, path, &error)) {
        g_strlcpy(message_ret, error->message, ADDR2LINE_MESSAGE_SIZE);
        close_object(object);
        return NULL;
    }
    g_hash_table_insert(by_path, g_strdup(path), object);
    return object->lookup;
}

static int run(const struct cli_args *args, GError **error)
{
    char message[ADDR2LINE_MESSAGE_SIZE];
    __attribute__((cleanup(addr2line_options_deinit))) struct addr2line_options options;
    if (!addr2line_options_init(&options, args->argc, args->argv, message))
        return error_usage(error, "%s", message);
    if (options.wants_help) {
        char host[PATH_MAX];
        if (os_own_program(host))
            execv(host, (char *[]){"fueldbg", "addr2line", "--help", NULL});
        return error_fail(error, "cannot show the help; try `fueldbg addr2line --help`");
    }
    if (options.wants_version) {
        puts("fueldbg " FUELDBG_VERSION);
        return 0;
    }
    g_autoptr(GHashTable) by_path =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_object);
    struct addr2line_objects objects = {find_object, by_path};
    if (!addr2line_run(&options, objects, STDIN_FILENO, STDOUT_FILENO, message))
        return error_fail(error, "%s", message);
    return 0;
}

static const struct cli_option options[] = {
#define X(name, letter, value, help) {name, letter, value, help},
    ADDR2LINE_OPTIONS(X)
#undef X
        {0},
};

const struct cli_command cmd_addr2line = {
    .name = "addr2line",
    .summary = "Print the source frames of addresses",
    .operands = "[ADDRESS]...",
    .description =
        "Takes the options of GNU addr2line and llvm-symbolizer, and prints what they\n"
        "print. An address is a byte offset into the bytecode, or FUNCTION+OFFSET. With no\n"
        "0x it is hexadecimal in the GNU style and decimal in the others, which also\n"
        "start with -f and -i on. With no addresses it answers each line of its input.\n"
        "@FILE reads more arguments from a file.",
    .example = "fueldbg addr2line -e orders.debug -afip 0x9d0\n"
               "fueldbg addr2line -e orders.debug --opcode-index 628\n"
               "fueldbg addr2line -e orders.debug --pc 12880 --is 10368",
    .options = {options},
    .max_operands = CLI_ANY_NUMBER,
    .parses_itself = true,
    .run = run,
};
