// Signals that come while a line is edited. libedit's own handler sends each on to the whole
// process group, so that a `kill` of fueldbg would also end the script that started it.
#pragma once

#include <histedit.h>

// Call it while the terminal is in its ordinary mode. A SIGINT then ends a read with EINTR.
void prompt_signals_catch(EditLine *editor);
void prompt_signals_release(void);
