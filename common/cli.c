#include "common/cli.h"

#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/cli_help.h"
#include "common/file_guard.h"
#include "common/text.h"
#include "common/url.h"
#include "common/version.h"

enum { EXIT_USAGE = 2, OPERAND_CODE = 1, FIRST_LONG_CODE = 256 };

static const struct cli_given *last_given(const struct cli_args *args, const char *name)
{
    for (size_t i = args->given_count; i-- > 0;) {
        if (strcmp(args->given[i].option->name, name) == 0)
            return &args->given[i];
    }
    return NULL;
}

bool cli_flag(const struct cli_args *args, const char *name)
{
    return last_given(args, name) != NULL;
}

const char *cli_value(const struct cli_args *args, const char *name)
{
    const struct cli_given *given = last_given(args, name);
    return given ? given->value : NULL;
}

const char *cli_need(const struct cli_args *args, const char *name, GError **error)
{
    const char *value = cli_value(args, name);
    if (!value)
        error_set(error, ERROR_USAGE, "--%s is required", name);
    return value;
}

const char **cli_values(const struct cli_args *args, const char *name)
{
    const char **values = g_new0(const char *, args->given_count + 1);
    for (size_t i = 0, count = 0; i < args->given_count; i++) {
        if (strcmp(args->given[i].option->name, name) == 0)
            values[count++] = args->given[i].value;
    }
    return values;
}

bool cli_number(const struct cli_args *args, const char *name, uint64_t *value_ret, GError **error)
{
    const char *value = cli_value(args, name);
    return !value || text_parse_u64(value, value_ret) ||
           error_usage(error, "--%s takes a whole number, not '%s'", name, value);
}

const char *cli_operand(const struct cli_args *args, size_t index)
{
    return index < args->operand_count ? args->operands[index] : NULL;
}

static bool unknown_option(const struct cli_option **options, const char *word, GError **error)
{
    const char *start = word + strspn(word, "-");
    g_autofree char *name = g_strndup(start, strcspn(start, "="));
    int length = (int)strcspn(word, "="); // its value may be a secret
    const char *nearest = NULL;
    for (; *options; options++)
        text_keep_nearest(name, (*options)->name, &nearest);
    if (nearest)
        return error_usage(error, "unknown option '%.*s'; did you mean --%s?", length, word,
                           nearest);
    return error_usage(error, "unknown option '%.*s'", length, word);
}

static const struct cli_option *option_for(const struct cli_option **options, int code)
{
    if (code >= FIRST_LONG_CODE)
        return options[code - FIRST_LONG_CODE];
    while (*options && (*options)->letter != code)
        options++;
    return *options;
}

static bool names_option(const struct cli_option **options, const char *word)
{
    while (*options && !(g_str_has_prefix(word, "--") && g_str_equal(word + 2, (*options)->name)))
        options++;
    return *options != NULL;
}

static bool parse(const struct cli_command *command, struct cli_args *args, GArray *given,
                  GPtrArray *operands, GError **error)
{
    g_autofree const struct cli_option **options = cli_options_of(command);
    g_autoptr(GArray) names = g_array_new(true, true, sizeof(struct option));
    g_autoptr(GString) letters = g_string_new("-:"); // operands come in their turn
    for (int i = 0; options[i]; i++) {
        struct option name = {options[i]->name, options[i]->value ? required_argument : no_argument,
                              NULL, FIRST_LONG_CODE + i};
        g_array_append_val(names, name);
        if (options[i]->letter)
            g_string_append_printf(letters, "%c%s", options[i]->letter, name.has_arg ? ":" : "");
    }
    const struct option *table = &g_array_index(names, struct option, 0);
    for (int code;
         (code = getopt_long_only(args->argc, args->argv, letters->str, table, 0)) >= 0;) {
        if (code == OPERAND_CODE) {
            g_ptr_array_add(operands, optarg);
            continue;
        }
        if (code == ':')
            return error_usage(error, "%s needs a value", args->argv[optind - 1]);
        struct cli_given entry = {option_for(options, code), optarg, operands->len};
        if (!entry.option)
            return unknown_option(options, args->argv[optind - 1], error);
        // As in `--node $URL --batch` with the variable unset. `--name=--batch` is taken at its
        // word.
        if (entry.option->value && optarg == args->argv[optind - 1] &&
            names_option(options, optarg))
            return error_usage(error, "%s needs a value", args->argv[optind - 2]);
        g_array_append_val(given, entry);
    }
    args->given = &g_array_index(given, struct cli_given, 0);
    args->given_count = given->len;
    while (optind < args->argc) // after `--`
        g_ptr_array_add(operands, args->argv[optind++]);
    args->operands = (char **)operands->pdata;
    args->operand_count = operands->len;
    return true;
}

static bool names_input(const struct cli_command *command, const struct cli_option *option)
{
    for (size_t i = 0; i < CLI_MAX_OUTPUTS; i++) {
        if (g_strcmp0(command->outputs[i].option, option->name) == 0)
            return false;
    }
    return option->value &&
           (g_str_has_suffix(option->value, "FILE") || g_str_equal(option->value, "OBJECT"));
}

static bool is_stray_url(const char *word)
{
    return word && url_is_like(word) && !g_file_test(word, G_FILE_TEST_EXISTS);
}

// Taken for a path or an address, a URL would be quoted in pieces, and so could not be hidden.
static bool refuse_stray_urls(const struct cli_args *args, GError **error)
{
    static const char *const free_text[] = {"URL", "COMMAND", "TEXT", NULL};
    if (is_stray_url(cli_operand(args, 0)))
        return error_usage(error, "the URL %s does not belong there; a node's goes after --node",
                           args->operands[0]);
    for (const struct cli_given *it = args->given; it < args->given + args->given_count; it++) {
        if (is_stray_url(it->value) && !g_strv_contains(free_text, it->option->value))
            return error_usage(error, "--%s takes %s, and not the URL %s", it->option->name,
                               it->option->value, it->value);
    }
    return true;
}

static bool announce_files(const struct cli_command *command, const struct cli_args *args,
                           GError **error)
{
    for (size_t i = 0; i < args->given_count; i++) {
        if (names_input(command, args->given[i].option))
            file_note_input(args->given[i].value);
    }
    for (size_t i = 0; i < CLI_MAX_OUTPUTS && command->outputs[i].option; i++) {
        const struct cli_output *output = &command->outputs[i];
        const char *path = cli_value(args, output->option);
        const char *older = output->renews ? cli_value(args, output->renews) : NULL;
        if (path && older && file_is_same(path, older))
            file_allow_renewal(path);
        if (path && !file_announce_output(path, error))
            return false;
    }
    return true;
}

static int run(const struct cli_program *program, const struct cli_command *command,
               struct cli_args args, GError **error)
{
    g_autoptr(GArray) given = g_array_sized_new(false, false, sizeof(struct cli_given), 1);
    g_autoptr(GPtrArray) operands = g_ptr_array_new_null_terminated(1, NULL, true);
    if (!command->parses_itself && !parse(command, &args, given, operands, error))
        return 0;
    if (cli_flag(&args, "help") || g_strcmp0(args.argv[1], "--help") == 0) {
        cli_print_command_help(program, command);
        return 0;
    }
    if (args.operand_count > command->max_operands)
        return error_usage(error, "unexpected argument '%s'", args.operands[command->max_operands]);
    if (args.operand_count < command->min_operands && !command->parses_itself)
        return error_usage(error, "expected %s", command->operands);
    if (!refuse_stray_urls(&args, error))
        return EXIT_USAGE;
    return announce_files(command, &args, error) ? command->run(&args, error) : EXIT_FAILURE;
}

static const struct cli_command *find_command(const struct cli_program *program, const char *name,
                                              GError **error)
{
    const char *nearest = NULL;
    for (const struct cli_command *const *it = program->commands; *it; it++) {
        if (strcmp((*it)->name, name) == 0)
            return *it;
        text_keep_nearest(name, (*it)->name, &nearest);
    }
    if (nearest)
        error_set(error, ERROR_USAGE, "unknown command '%s'; did you mean %s?", name, nearest);
    else
        error_set(error, ERROR_USAGE, "unknown command '%s'", name);
    return NULL;
}

// A message may quote any word of the command line.
static char *hide_given_urls(char **words, const char *message)
{
    for (; *words; words++) {
        g_autofree char *hidden = url_hide(*words);
        if (!g_str_equal(hidden, *words))
            return url_hide(message);
    }
    return g_strdup(message);
}

static int report(const struct cli_program *program, const struct cli_command *command, char **argv,
                  const GError *error)
{
    g_autoptr(GString) message = g_string_new(NULL);
    g_autofree char *discreet = hide_given_urls(argv, error->message);
    text_append_visible(message, discreet, -1);
    fprintf(stderr, "%s: %s\n", program->name, message->str);
    if (!g_error_matches(error, error_domain(), ERROR_USAGE))
        return EXIT_FAILURE;
    fprintf(stderr, "See '%s %s%s--help'.\n", program->name, command ? command->name : "",
            command ? " " : "");
    return EXIT_USAGE;
}

// A failed write is then an error to report, not the end of the process.
static void ignore_write_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

// The next file to be opened would take the number of a closed standard stream, and get its
// traffic. The stand-in is at its end for a reader, and fails a writer.
static void fill_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    }
}

// GLib sets up a locale for the first number that it reads. If two threads come to that at once,
// the one that waits may be left with an errno, and takes its number for a bad one.
static void prepare_to_read_numbers(void)
{
    g_ascii_strtoull("0", NULL, 10);
}

int cli_main(const struct cli_program *program, int argc, char **argv)
{
    fill_closed_streams();
    ignore_write_signals();
    prepare_to_read_numbers();
    g_autoptr(GError) error = NULL;
    const struct cli_command *command = NULL;
    int status = EXIT_SUCCESS;
    if (argc < 2) {
        error_set(&error, ERROR_USAGE, "expected a command");
    } else if (g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, argv[1])) {
        if (!cli_print_help(program, argv[2]))
            find_command(program, argv[2], &error);
    } else if (g_strv_contains((const char *[]){"--version", "-V", NULL}, argv[1])) {
        printf("%s %s\n", program->name, FUELDBG_VERSION);
        if (program->print_version)
            program->print_version();
    } else if ((command = find_command(program, argv[1], &error))) {
        status =
            run(program, command, (struct cli_args){.argc = argc - 1, .argv = argv + 1}, &error);
    }
    // A reader that has seen enough, such as `head`, is no failure.
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE && !error)
        error_set(&error, ERROR_FAILED, "cannot write the output: %s", g_strerror(errno));
    return error ? report(program, command, argv, error) : status;
}
