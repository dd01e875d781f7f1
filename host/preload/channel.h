// Telling fueldbg. No call waits long for it, and all fail quietly when it is gone.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "host/preload/note.h"

// The folder of the `fueldbg record` that this program runs under, or NULL.
const char *channel_folder(void);

// `caller` may be NULL. Returns the note's connection if the verdict is to hold, and otherwise -1.
int channel_tell(const struct note *note, const struct note_caller *caller, const void *data,
                 struct note_answer *answer_ret);

// Waits for the end of a hold, and closes its connection.
void channel_wait(int channel, bool is_long, const atomic_bool *is_urgent);

// Sends all of the data, also on a socket that does not block. Waits without end if the time is -1.
bool channel_send_all(int socket, const void *data, size_t size, int patience_ms);
