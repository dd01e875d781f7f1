// Bytes that are kept back until fueldbg lets them go, or dies. A thread of ours waits for that,
// since the program's thread may be the node's too.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct hold;

// Takes `channel`, whose closing ends the hold. The data is then sent; with none, the program is
// told again that the socket has bytes to read. NULL if nothing can be held.
struct hold *hold_start(int socket, const void *data, size_t size, int channel, bool is_long);

// These accept NULL.
// Waits up to a millisecond.
bool hold_is_over(struct hold *hold);
// Ends it now, for what must not overtake it.
void hold_hurry(struct hold *hold);
// It still ends in its time.
void hold_forget(struct hold *hold);
