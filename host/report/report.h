// What the profile, the coverage and the page are made from: some programs, their source files
// without repeats, and what ran in them.
#pragma once

#include "host/report/methods.h"

struct link_profile;

struct report_file {
    const struct model_file *source;
    const struct model *model; // the first that has it,
    uint32_t index;            // and where
};

struct tally {
    uint64_t count;
    uint64_t gas;
    uint64_t taken; // of a conditional jump
};

struct report_program {
    const char *name;
    const struct model *model; // NULL for code with no object
    uint32_t *files;           // the report's index for each of the model's files
    struct tally *tallies;     // by row, with those of twins, over all runs
    bool *ran_unowned;         // by instruction: shared code that ran, as no one function
};

// An instruction, reached through one chain of calls that stayed calls.
struct report_site {
    uint32_t context;
    uint32_t address;
    const struct report_program *program;
    // NULL with no object, and in shared code if the context does not tell whose it is.
    const struct model_row *row;
    struct tally tally;
};

struct report;

// Told of each run when it has been added. `on_run` may be NULL.
struct report_watcher {
    void (*on_run)(void *user, const struct report *report);
    void *user;
};

struct report {
    struct arena *arena;
    GPtrArray *programs; // struct report_program
    GArray *files;       // struct report_file
    GHashTable *file_indexes;
    // Of the run that is being added.
    GArray *contexts; // struct report_site: the call that made each. The first is the outermost
    GArray *samples;  // struct report_site, for the watcher; neighbours on one line are summed
    struct report_watcher watcher;
    struct method_table *methods;
    size_t run_count, failed_count, failed_tests;
};

struct report *report_create(void);
void report_destroy(struct report *report);
AUTOPTR(report, report_destroy)

// Both give the same program for the same name, or the same code and sources.
struct report_program *report_add_model(struct report *report, const struct model *model);
struct report_program *report_add_unknown_code(struct report *report, const char *name);

// Adds the counts of one run. `programs` has one entry for each of the profile's codes.
void report_add_run(struct report *report, const struct link_profile *profile,
                    struct report_program *const *programs);

static inline const struct report_file *report_file_at(const struct report *report, uint32_t file)
{
    return &g_array_index(report->files, struct report_file, file);
}

// MODEL_NONE stays as it is.
static inline uint32_t report_file_of(const struct report_program *program, uint32_t model_file)
{
    return model_file == MODEL_NONE ? MODEL_NONE : program->files[model_file];
}

// The short path, after the package's folder if another file has the same one.
char *report_file_title(const struct report *report, uint32_t file);
