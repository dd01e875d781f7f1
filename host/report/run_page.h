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

// Once only, after the last run. With no title, it has that of the first run's project.
bool run_page_write(struct run_page *page, const char *title, const char *path, GError **error);
