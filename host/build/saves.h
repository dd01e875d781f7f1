// Waiting for the user to save a file of a project. It looks at the files ten times a second,
// since events do not cross into containers and shared folders.
#pragma once

#include "common/arena.h"

struct saves;

// Notes the state of the sources and manifests of the project in `root` and of its path
// dependencies, and of `more_files`, which a NULL ends. The project need not be sound. Both
// arguments must outlive the result.
struct saves *saves_note(const char *root, const char *const *more_files);
void saves_destroy(struct saves *saves);
AUTOPTR(saves, saves_destroy)

// The paths of those files.
GPtrArray *saves_list(const struct saves *saves);

// The folder of the package that has the newest source, or NULL. It lasts until a save is seen.
const char *saves_latest_package(const struct saves *saves);

// Whether that state has changed. If so, it waits until the state stands still, and notes it anew.
// It may be asked at any rate.
bool saves_poll(struct saves *saves);

// Polls until it has.
void saves_await(struct saves *saves);
