// The prompt's history on disk, which any number of terminals share.
#pragma once

#include <histedit.h>

// Never NULL. Free it with history_end.
History *history_file_load(void);

// A history that cannot be saved is no reason to stop debugging, so this reports nothing.
void history_file_append(const char *line);
