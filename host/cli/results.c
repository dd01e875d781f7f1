#include "host/cli/results.h"

#include <stdio.h>

#include "host/run/json.h"

const struct cli_option result_options[] = {
    {"trace", 0, NULL, "print the call tree, and the net changes of storage and balances"},
    JSON_OPTION,
    {0},
};

unsigned result_details(const struct cli_args *args)
{
    if (cli_flag(args, "json"))
        return RUN_IN_FULL;
    return cli_flag(args, "trace") ? RUN_TRACE : 0;
}

void print_json(const struct run_record *record, const char *name)
{
    g_autoptr(GString) line = g_string_new(NULL);
    run_append_json(line, record, name);
    fputs(line->str, stdout);
    fflush(stdout);
}

static void take_record(void *user G_GNUC_UNUSED, const struct run_record *record, const char *name)
{
    print_json(record, name);
}

struct report_listener result_listener(const struct cli_args *args)
{
    return cli_flag(args, "json") ? (struct report_listener){RUN_CALLS, .take = take_record}
                                  : (struct report_listener){0};
}
