// A terminal's prompt, with line editing, history and completion.
#pragma once

#include "host/engine/commands/console.h"

struct prompt;

struct prompt *prompt_create(struct console *console);
void prompt_destroy(struct prompt *prompt);
AUTOPTR(prompt, prompt_destroy)

// The caller frees the line. NULL at the end of input. Ctrl-C drops the line and asks again.
char *prompt_read(struct prompt *prompt);
