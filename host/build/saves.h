// Waiting for the user to save a file of a project. It looks at the files a few times a second,
// since events do not cross into containers and shared folders.
#pragma once

#include "common/arena.h"

struct saves;

// Notes the state of the sources and manifests of the project in `root` and of its path
// dependencies, and of `more_files`, which a NULL ends. The project need not be sound.
struct saves *saves_note(struct arena *arena, const char *root, const char *const *more_files);

// Returns once that state has changed, and has then stood still for a moment.
void saves_await(const struct saves *saves);
