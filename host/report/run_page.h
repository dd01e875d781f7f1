// The page of one or more runs: their calls, changes and failures, and the source of all that ran.
#pragma once

#include "host/run/record.h"

struct run_page;

struct run_page *run_page_create(void);
void run_page_destroy(struct run_page *page);
AUTOPTR(run_page, run_page_destroy)

// The record has RUN_IN_FULL. Nothing of it or the plan is needed afterwards.
void run_page_add(struct run_page *page, const struct launch_plan *plan,
                  const struct run_record *record, const char *name);

// The list is in the order of these numbers, which count from 1 and leave none out.
void run_page_add_numbered(struct run_page *page, const struct launch_plan *plan,
                           const struct run_record *record, const char *name, uint64_t number);

// An entry of a recording that cannot be run as the node ran it.
struct unrun_entry {
    uint64_t number;
    const char *name;
    const char *result; // on the node: `refused`
    bool is_failure;
    const char *cause;
};

void run_page_add_unrun(struct run_page *page, const struct unrun_entry *entry);

// Once only, after the last run. With no title, it has that of the first run's project.
bool run_page_write(struct run_page *page, const char *title, const char *path, GError **error);
