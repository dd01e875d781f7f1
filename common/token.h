// The secret that a host must show to an agent. On one machine it travels through a file that only
// the user can read, named after the agent's port.
#pragma once

#include "common/error.h"

// If this variable is set, agent and host use its value and no file.
#define TOKEN_VARIABLE "FUELDBG_TOKEN"

// 256 bits from the system's source of randomness, as hexadecimal text.
char *token_generate(GError **error);

// NULL if the variable is unset or empty.
const char *token_from_environment(void);

// The token in any file, such as the daemon's.
char *token_read(const char *path, GError **error);

// The file of the agent at a port.
bool token_save(unsigned port, const char *token, GError **error);
char *token_load(unsigned port, GError **error);
void token_remove(unsigned port);
