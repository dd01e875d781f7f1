// A build while it goes on. Private to host/build.
//
// A job is one product. Those that are out of date are compiled in batches, each by one run of
// forc, and then converted on threads of their own.
#pragma once

#include "host/build/cache.h"
#include "host/build/product.h"

enum job_stage { JOB_OPEN, JOB_CONVERTING, JOB_DONE };

struct build_job {
    struct product_site site;
    guint index; // among the jobs, and the products
    enum job_stage stage;
    bool is_dependency;
    bool is_outside;    // of the root's workspace
    bool needs_own_run; // it cannot be restored from what a run with tests prints
    struct cache_lock *lock;
    struct product_materials materials;
    GPtrArray *callees; // the jobs of the contracts that it depends on, once those are known

    // The converting thread sets these, and the last under the builder's mutex.
    struct build_product *product;
    GError *failure;
    bool is_converted;
};

struct builder {
    struct build build;
    struct arena *arena;
    struct forc_tool tool;
    const char *workspace; // the root's, or the root itself
    const char *profile;   // its definition there
    const char *recipe;
    struct forc_hold *hold; // or NULL
    bool knows_version;
    bool takes_one_at_a_time;
    bool has_started;       // build_start has returned, so products may be in use
    bool follows_branch;    // see lock_follows_branch
    bool wants_workspace;   // all of its members
    guint member_count;     // of those that have a job
    GPtrArray *jobs;        // a member's tests come before its build without them
    GHashTable *plain_jobs; // those without tests, by their package's folder

    GThreadPool *converters;
    GMutex mutex;
    GCond news;
};

// jobs.c

bool jobs_add_members(struct builder *builder, const GPtrArray *members, GError **error);

// Completes its site, as the compiler and the lock file are now.
void job_find_site(const struct builder *builder, struct build_job *job);

// Adds a contract in `directory` to the callees of the job, and gives it a job unless it has one.
const struct build_job *jobs_add_callee(struct builder *builder, struct build_job *caller,
                                        const char *directory, GError **error);

// forc takes the newest commit of a branch at each build, and notes it in the lock file. Whether
// the one in `folder` has such a dependency.
bool lock_follows_branch(const char *folder);

// batch.c

// Runs one forc for the first of these jobs, which must all be locked, and for as many of the
// others as can go with it. Adds to `compiled` those that then have their materials.
bool batch_compile(struct builder *builder, const GPtrArray *jobs, GPtrArray *compiled,
                   GError **error);

// unpack.c

// Gives each job its part of what the run left in the order's folder, and adds it to `compiled`,
// or else sets its `needs_own_run`. `members` are the folders of the packages that it was for.
bool unpack_run(struct builder *builder, const struct forc_order *order, const struct forc_run *run,
                GHashTable *members, const GPtrArray *jobs, GPtrArray *compiled, GError **error);
