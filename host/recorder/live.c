#include "host/recorder/live.h"

#include "common/lock.h"
#include "host/recorder/explanation.h"

struct live {
    const struct recorder_options *options;
    struct journal *journal;
    const struct launch_context *context;
    GThreadPool *explainer;      // of struct live_failure, one at a time
    GMutex lock;                 // over the callbacks, and `sources`
    struct launch_plan *sources; // for debugging; made when it is first needed
};

struct live_failure {
    struct recorded_run run; // its texts live in the arena
    struct launch_plan *sources, *plan;
    GError *obstacle;
    struct arena *arena;
};

struct launch_plan *live_prepare_sources(const struct recorder_options *options,
                                         const struct launch_context *context, GError **error)
{
    struct launch_request request = {.goal = LAUNCH_SOURCES, .objects = options->objects};
    return launch_prepare(&request, context, error);
}

static struct launch_plan *plan_run(struct live *live, const struct recorded_run *run,
                                    const struct launch_plan *sources, GError **error)
{
    struct replay *replay = sources ? journal_replay(live->journal, run, error) : NULL;
    return replay ? launch_prepare_replay(replay, sources, live->context, error) : NULL;
}

static void explain(void *pointer, void *user)
{
    struct live_failure *failure = pointer;
    struct live *live = user;
    g_autoptr(explanation) explanation =
        explanation_create(&failure->run, failure->plan, failure->obstacle, live->context);
    g_autoptr(GString) text = g_string_new("---- ");
    recorded_append_title(text, &failure->run);
    g_string_append_printf(text, "\n%s\n", explanation->report);
    g_mutex_lock(&live->lock);
    live->options->explain(live->options->user, text->str);
    g_mutex_unlock(&live->lock);
    launch_plan_destroy(failure->plan);
    launch_plan_destroy(failure->sources);
    g_clear_error(&failure->obstacle);
    arena_destroy(failure->arena);
}

// An explanation may take a build, for which the traffic must not wait. Projects change while a
// proxy runs, so each one looks for its sources anew.
static void hand_to_explainer(struct live *live, const struct recorded_run *run)
{
    struct arena *arena = arena_create();
    struct live_failure *failure = ARENA_NEW(arena, struct live_failure, 1);
    *failure = (struct live_failure){*run, .arena = arena};
    const char **texts[] = {&failure->run.test, &failure->run.method, &failure->run.refusal,
                            &failure->run.problem};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = *texts[i] ? arena_strdup(arena, *texts[i]) : NULL;
    if (recorded_is_reproduced(run)) {
        failure->sources = live_prepare_sources(live->options, live->context, &failure->obstacle);
        failure->plan = plan_run(live, run, failure->sources, &failure->obstacle);
    }
    // Planning has run it once, and so has drawn all that it reads from the chain, which moves on.
    if (failure->plan)
        ((struct replay *)failure->plan->replay)->reserve = NULL;
    g_thread_pool_push(live->explainer, failure, NULL);
}

static bool offer(struct live *live, const struct recorded_run *run)
{
    LOCK(&live->lock);
    g_autoptr(GError) error = NULL;
    live->sources = live->sources ?: live_prepare_sources(live->options, live->context, &error);
    g_autoptr(launch_plan) plan = plan_run(live, run, live->sources, &error);
    if (!plan)
        launch_report(live->context, LAUNCH_NOTE, "a call cannot be debugged: %s", error->message);
    return plan && live->options->inspect(live->options->user, plan, run->test);
}

static void observe(void *user, const struct recorded_run *run, struct test_call *call)
{
    struct live *live = user;
    if (call->is_rough)
        return;
    if (live->options->inspect && !call->was_inspected && recorded_is_reproduced(run))
        call->was_inspected = offer(live, run);
    // Until it is sent, a predicate may only be waiting for its signature.
    bool is_early = run->end == RECORDED_REJECTED && !run->refusal;
    if (live->options->explain && !call->was_explained && recorded_is_failure(run) && !is_early) {
        call->was_explained = true;
        hand_to_explainer(live, run);
    }
}

struct run_observer live_observer(struct live *live)
{
    return (struct run_observer){observe, live};
}

struct live *live_create(const struct recorder_options *options, struct journal *journal,
                         const struct launch_context *context)
{
    struct live *live = g_new(struct live, 1);
    *live = (struct live){options, journal, context,
                          .explainer = g_thread_pool_new(explain, live, 1, false, NULL)};
    g_mutex_init(&live->lock);
    return live;
}

void live_destroy(struct live *live)
{
    g_thread_pool_free(live->explainer, false, true);
    launch_plan_destroy(live->sources);
    g_mutex_clear(&live->lock);
    g_free(live);
}
