// fuel-sim bench
#include <math.h>
#include <stdio.h>

#include "common/json_writer.h"
#include "firmware-sim/debug/bench.h"
#include "firmware-sim/job.h"

enum { DEFAULT_RUNS = 5 };

static const char *const mode_names[BENCH_MODE_COUNT] = {"plain", "breakpoints", "stepping"};

static const struct cli_option options[] = {
    {"runs", 0, "N", "report the best of this many runs (default: 5)"},
    {0},
};

static void print_report(uint64_t steps, uint64_t runs, const double *seconds)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(text);
    json_begin_object(writer, NULL);
    json_put_u64(writer, "steps", steps);
    json_put_u64(writer, "runs", runs);
    for (enum bench_mode mode = BENCH_PLAIN; mode < BENCH_MODE_COUNT; mode++) {
        json_begin_object(writer, mode_names[mode]);
        json_put_double(writer, "seconds", seconds[mode]);
        json_put_u64(writer, "instructions_per_second", (uint64_t)((double)steps / seconds[mode]));
        json_end_object(writer);
    }
    json_end_object(writer);
    puts(text->str);
}

static int run(const struct cli_args *args, GError **error)
{
    uint64_t runs = DEFAULT_RUNS, steps = 0;
    if (!cli_number(args, "runs", &runs, error))
        return EXIT_FAILURE;
    if (runs == 0)
        return error_usage(error, "--runs must be at least 1");
    g_autoptr(job) job = job_create(args, error);
    if (!job)
        return EXIT_FAILURE;

    // One mode after another, as in fuelref: a short run would find the caches full of the last.
    double best[BENCH_MODE_COUNT] = {INFINITY, INFINITY, INFINITY};
    for (enum bench_mode mode = BENCH_PLAIN; mode < BENCH_MODE_COUNT; mode++) {
        for (uint64_t i = 0; i < runs; i++) {
            double seconds;
            if (!debug_bench(&job->inputs, mode, &steps, &seconds, error))
                return EXIT_FAILURE;
            best[mode] = MIN(best[mode], seconds);
        }
    }
    print_report(steps, runs, best);
    return EXIT_SUCCESS;
}

const struct cli_command cmd_bench = {
    .name = "bench",
    .summary = "Time a script plain, under 1000 idle breakpoints, and single-stepped",
    .description = "Prints the best time of each way as JSON. Loading the inputs is not timed.",
    .example = "fuel-sim bench --script out/release/crunch.bin",
    .options = {job_options, options},
    .run = run,
};
