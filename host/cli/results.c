#include "host/cli/results.h"

#include <stdio.h>

#include "host/report/run_page.h"
#include "host/run/json.h"

const struct cli_option result_options[] = {
    {"trace", 0, NULL, "print the call tree, and the net changes of storage and balances"},
    JSON_OPTION,
    {"html", 0, "FILE", "write a page with the calls, the changes, the failure and the source"},
    {0},
};

unsigned result_details(const struct cli_args *args)
{
    if (cli_flag(args, "json") || cli_value(args, "html"))
        return RUN_IN_FULL;
    return cli_flag(args, "trace") ? RUN_TRACE : 0;
}

bool result_write_page(const struct cli_args *args, const struct launch_plan *plan,
                       const struct run_record *record, GError **error)
{
    if (!cli_value(args, "html"))
        return true;
    g_autoptr(run_page) page = run_page_create();
    run_page_add(page, plan, record, record->run->name);
    return run_page_write(page, record->run->name, cli_value(args, "html"), error);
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
