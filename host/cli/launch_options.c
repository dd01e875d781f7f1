#include "host/cli/launch_options.h"

#include <stdio.h>

#include "common/text.h"
#include "host/build/diagnostics.h"
#include "host/build/package.h"
#include "host/launch/changes.h"

enum { MAX_TIMEOUT_SECONDS = 3600 };

const struct cli_option launch_build_options[] = {
    {"release", 'r', NULL, "use forc's release profile"},
    LAUNCH_PROFILE_OPTION,
    {"package", 'p', "NAME", "take only this member of the workspace"},
    LAUNCH_QUIET_OPTION,
    {0},
};

const struct cli_option launch_test_options[] = {
    {"name", 0, "TEST", "take the test of this name, or PACKAGE::TEST"},
    {"filter", 0, "TEXT", "take the tests whose names contain this"},
    {0},
};

const struct cli_option launch_chain_options[] = {
    {"state", 0, "FILE", "start from the contracts of this state_config.json"},
    {"chain", 0, "FILE", "use the limits and gas costs of this chain_config.json"},
    {"object", 'e', "OBJECT", "take source from this debug object or project too; may be repeated"},
    {"abi", 0, "[ID:]FILE",
     "the ABI of a contract, or of the script, that has no object; may be repeated"},
    {0},
};

const struct cli_option launch_node_options[] = {
    {"node", 0, "URL", "read the chain's state from this node; nothing is sent to it"},
    {"timeout", 0, "SECONDS", "how long to wait for each reply of the node (default 40)"},
    {"from", 0, "ADDRESS", "the sender, who owns the transaction's coins"},
    {0},
};

const struct cli_option launch_fork_options[] = {
    {"block", 0, "N", "with --node, start from the state after this block (default: the latest)"},
    {0},
};

const struct cli_option launch_change_options[] = {
    {"override", 0, "[ID=]DIR", "run this project's source in place of the deployed code"},
    {"configurable", 0, "NAME=VALUE", "set a configurable; may be repeated"},
    {"storage", 0, "FIELD=VALUE", "set a storage field first; may be repeated"},
    {"time", 0, "TIME", "the block's time: seconds since 1970, a date, or a step such as +2h"},
    {"height", 0, "N", "the block's height, or a step such as +100"},
    {0},
};

static void report(G_GNUC_UNUSED void *user, enum launch_message kind, const char *text)
{
    static const char *const formats[][2] = {
        [LAUNCH_PROGRESS] = {"  ", "\n"},
        [LAUNCH_NOTE] = {"note: ", "\n"},
        [LAUNCH_COMPILER] = {"", "\n\n"},
    };
    fprintf(stderr, "%s%s%s", formats[kind][0], text, formats[kind][1]);
}

const struct launch_context launch_terminal_context = {.report = report};

static void report_quietly(void *user, enum launch_message kind, const char *text)
{
    if (kind == LAUNCH_NOTE || (kind == LAUNCH_COMPILER && !diagnostic_is_warning(text)))
        report(user, kind, text);
}

const struct launch_context *launch_context_from_args(const struct cli_args *args)
{
    static const struct launch_context quiet = {.report = report_quietly};
    return cli_flag(args, "quiet") ? &quiet : &launch_terminal_context;
}

struct build_request launch_build_request(const struct cli_args *args, const char *path, bool tests)
{
    return (struct build_request){
        .path = path,
        .package = cli_value(args, "package"),
        .release = cli_flag(args, "release"),
        .profile = cli_value(args, "build-profile"),
        .tests = tests,
    };
}

// A word that is neither a file nor like the name of one is an argument or a filter, as in
// `fueldbg run 42` and `fueldbg test deposit`.
static bool names_program(const struct cli_args *args, const char *word)
{
    bool is_transaction = cli_value(args, "node") &&
                          text_parse_hex_exact(word, &(struct b256){0}, sizeof(struct b256));
    if (is_transaction || g_file_test(word, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *project = package_find_root(".", NULL);
    bool is_path = !strpbrk(word, "\"({[") && strpbrk(word, "/.");
    return !project || is_path;
}

// Adds what every command's options say in the same way.
static struct launch_plan *prepare(const struct cli_args *args, struct launch_request request,
                                   GError **error)
{
    uint64_t timeout = 0;
    if (!cli_number(args, "timeout", &timeout, error))
        return NULL;
    g_autofree const char **objects = cli_values(args, "object");
    g_autofree const char **abis = cli_values(args, "abi");
    request.package = cli_value(args, "package");
    request.release = cli_flag(args, "release");
    request.profile = cli_value(args, "build-profile");
    request.state = cli_value(args, "state");
    request.chain = cli_value(args, "chain");
    request.node = cli_value(args, "node");
    request.node_timeout = (unsigned)MIN(timeout, MAX_TIMEOUT_SECONDS);
    request.block = cli_value(args, "block");
    request.objects = objects;
    request.abis = abis;
    return launch_prepare(&request, launch_context_from_args(args), error);
}

struct launch_plan *launch_prepare_calls(const struct cli_args *args, const GPtrArray *calls,
                                         GError **error)
{
    return prepare(
        args, (struct launch_request){.program = cli_value(args, "path"), .calls = calls}, error);
}

static struct launch_plan *prepare_program(const struct cli_args *args, enum launch_goal goal,
                                           struct launch_parts *parts, GError **error)
{
    uint64_t entry = 0;
    if (!cli_number(args, "tx", &entry, error))
        return NULL;
    if (cli_flag(args, "tx") && entry == 0) {
        error_set(error, ERROR_USAGE, "--tx takes the number of an entry, from 1");
        return NULL;
    }
    const char *first = cli_operand(args, 0);
    bool takes_filter = goal == LAUNCH_TESTS && !cli_value(args, "filter");
    bool takes_words = takes_filter || goal == LAUNCH_PROGRAM || goal == LAUNCH_ANY_TO_COUNT;
    bool has_program = first && (!takes_words || names_program(args, first));
    const char *filter = takes_filter && !has_program ? first : NULL;
    g_autoptr(arena) scratch = arena_create();
    struct changes *changes = changes_create(scratch);
    for (size_t i = 0; i < args->given_count; i++)
        changes_set(changes, args->given[i].option->name, args->given[i].value);
    struct launch_request request = {
        .goal = goal,
        .program = has_program ? first : NULL,
        .test = cli_value(args, "name"),
        .filter = filter ?: cli_value(args, "filter"),
        .parts = parts,
        .entry = entry,
        .arguments = (const char *const *)args->operands + (has_program || filter),
        .sender = cli_value(args, "from"),
        .changes = changes,
    };
    g_autoptr(launch_plan) plan = prepare(args, request, error);
    // It may be a mistyped folder, and running nothing must not pass for success.
    if (plan && filter && plan->run_count == 0 && !(parts && parts->run_count))
        return error_null(error, "%s is no file or folder, and no test has it in its name", filter);
    return g_steal_pointer(&plan);
}

struct launch_plan *launch_prepare_from_args(const struct cli_args *args, enum launch_goal goal,
                                             GError **error)
{
    return prepare_program(args, goal, NULL, error);
}

struct launch_plan *launch_prepare_tests(const struct cli_args *args, struct launch_parts *parts,
                                         GError **error)
{
    return prepare_program(args, LAUNCH_TESTS, parts, error);
}
