// Keeps a command's outputs from destroying its inputs.
//
// Each thread has a list of the files that its command or session is made of. file_read adds to it,
// and file_write refuses what is on it, by whatever name or link it is reached. Sway sources,
// manifests and lock files are refused even if they are not on it.
#pragma once

#include "common/error.h"

// For a file that matters although file_read has not read it, such as a source of a cached build.
void file_note_input(const char *path);

// Whether the path leads to a regular file on the list.
bool file_is_input(const char *path);

// Tells of a file that will be written at the end, so that the work is not done in vain.
bool file_announce_output(const char *path, GError **error);

// Fails if an announced output has turned out to be an input. Call it before long work.
bool file_check_outputs(GError **error);

// Lets the next write to this path replace an input: an older edition of what is being written.
void file_allow_renewal(const char *path);

// Fails if the path is an input. For the writer, since it uses up file_allow_renewal.
bool file_admit_output(const char *path, GError **error);

// Whether both paths lead to one regular file, or would once it is written.
bool file_is_same(const char *path, const char *other);
