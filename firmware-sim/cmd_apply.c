// fuel-sim apply
#include <stdio.h>

#include "firmware-sim/job.h"

static int apply(const struct cli_args *args, GError **error)
{
    g_autoptr(job) job = job_create_world(args, VM_PREDICATES_SKIP, error);
    if (!job)
        return EXIT_FAILURE;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(text);
    json_begin_object(writer, NULL);
    json_put_u64(writer, "failures", job->earlier_failures);
    chain_state_write_json(writer, "state", job->state);
    json_end_object(writer);
    puts(text->str);
    return EXIT_SUCCESS;
}

const struct cli_command cmd_apply = {
    .name = "apply",
    .summary = "Apply transactions to a state and print the result as JSON",
    .description =
        "Runs the transactions of --before, taking their predicates on trust. The result\n"
        "has the state that they leave, and the number of scripts that failed.",
    .example = "fuel-sim apply --state state_config.json --before transactions.hex",
    .options = {job_world_options},
    .run = apply,
};
