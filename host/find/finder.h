// Finds the object of code that runs: in the store, or by building the project around the user.
// Threads may share a finder.
#pragma once

#include "host/build/build.h"
#include "host/object/identify.h"

struct finder;

// `directory` is where the user is, or NULL for the context's. The context is copied, and what it
// points to must outlive the finder. A finder that does not search only watches what was given.
struct finder *finder_create(const struct launch_context *context, const char *directory,
                             bool searches);
void finder_destroy(struct finder *finder);
AUTOPTR(finder, finder_destroy)

// Has it also build the projects in the folders below its own, such as those of an SDK's suite.
void finder_search_below(struct finder *finder);

struct object_source *finder_source(struct finder *finder);

// The object of that code among the given ones or in the store, or NULL. It builds nothing.
const struct model *finder_find_built(struct finder *finder, GBytes *code);

// Adds to `models` a reference to the object that the user named, or to each of a project's. That
// is built as `how` says, but for its path; with no profile chosen, both built-in ones are.
bool finder_load_given(struct finder *finder, const char *name, const struct build_request *how,
                       GPtrArray *models, GError **error);

// Reports, once, each given name that matched none of the code that ran. finder_destroy does too.
void finder_report_unused(struct finder *finder);
