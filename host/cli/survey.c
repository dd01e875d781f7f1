#include "host/cli/survey.h"

#include "host/cli/launch_options.h"
#include "host/cli/results.h"
#include "host/recording/recording.h"

static bool is_input(const struct cli_args *args, const char *word)
{
    return cli_value(args, "node") || g_file_test(word, G_FILE_TEST_EXISTS);
}

static bool has_several_inputs(const struct cli_args *args)
{
    // A number is an argument, whatever files lie about.
    for (size_t i = 1; i < args->operand_count; i++) {
        const char *word = args->operands[i];
        if (is_input(args, word) && word[strspn(word, G_CSET_DIGITS)])
            return true;
    }
    return false;
}

static bool add_plan(struct survey *survey, const struct cli_args *args, enum launch_goal goal,
                     GError **error)
{
    if (args->operand_count > 0 && recording_is_file(args->operands[0]))
        goal = LAUNCH_TESTS_OR_TRANSACTION; // which takes all of it
    struct launch_plan *plan = launch_prepare_from_args(args, goal, error);
    if (plan)
        g_ptr_array_add(survey->plans, plan);
    return plan;
}

static bool add_plans(struct survey *survey, const struct cli_args *args, enum launch_goal goal,
                      GError **error)
{
    if (!has_several_inputs(args))
        return add_plan(survey, args, goal, error);
    for (size_t i = 0; i < args->operand_count; i++) {
        if (!is_input(args, args->operands[i]))
            return error_fail(error, "%s is no file or folder; several inputs take no arguments",
                              args->operands[i]);
    }
    for (size_t i = 0; i < args->operand_count; i++) {
        struct cli_args one = *args;
        one.operands = (char *[]){args->operands[i], NULL};
        one.operand_count = 1;
        if (!add_plan(survey, &one, goal, error))
            return error_prefix(error, "%s: ", args->operands[i]);
    }
    return true;
}

enum { LISTENER_COUNT = 2 };

static void tell_each(void *user, const struct run_record *record, const char *name)
{
    const struct report_listener *listeners = user;
    for (size_t i = 0; i < LISTENER_COUNT; i++) {
        if (listeners[i].take)
            listeners[i].take(listeners[i].user, record, name);
    }
}

struct survey *survey_create(const struct cli_args *args, enum launch_goal goal,
                             struct report_watcher watcher, struct report_listener listener,
                             GError **error)
{
    g_autoptr(survey) survey = g_new0(struct survey, 1);
    survey->plans = g_ptr_array_new_with_free_func((GDestroyNotify)launch_plan_destroy);
    survey->report = report_create();
    survey->report->watcher = watcher;
    if (!add_plans(survey, args, goal, error))
        return NULL;
    struct report_listener each[LISTENER_COUNT] = {result_listener(args), listener};
    listener = (struct report_listener){each[0].details | each[1].details, tell_each, each};
    bool is_filtered = false;
    for (guint i = 0; i < survey->plans->len; i++) {
        const struct launch_plan *plan = survey->plans->pdata[i];
        is_filtered |= plan->filtered_count > 0;
        if (!report_add_plan(survey->report, plan, listener, &launch_terminal_context, error))
            return NULL;
    }
    if (survey->report->run_count == 0)
        return error_null(error, is_filtered ? "no test matches" : "there are no tests to run");
    survey->title =
        survey->plans->len == 1
            ? report_title(survey->plans->pdata[0])
            : g_strdup_printf("%zu run%s of %u inputs", survey->report->run_count,
                              survey->report->run_count == 1 ? "" : "s", survey->plans->len);
    return g_steal_pointer(&survey);
}

void survey_destroy(struct survey *survey)
{
    if (!survey)
        return;
    report_destroy(survey->report);
    g_ptr_array_unref(survey->plans);
    g_free(survey->title);
    g_free(survey);
}

bool survey_read_percent(const struct cli_args *args, const char *option, double most,
                         double *percent_ret, GError **error)
{
    const char *text = cli_value(args, option) ?: "0";
    char *end;
    *percent_ret = g_ascii_strtod(text, &end);
    bool is_number = end > text && (!*end || g_str_equal(end, "%"));
    return (is_number && *percent_ret >= 0 && *percent_ret <= most) ||
           error_usage(error, "--%s takes a percentage from 0 to %g, not %s", option, most, text);
}
