// What fueldbg finds around it.
#pragma once

// The lines on forc and the daemon, which `--version` prints too.
void doctor_print_companions(void);
