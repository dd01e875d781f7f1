// fueldbg's end of the library that is preloaded into a recorded command: see host/preload.
#pragma once

#include "host/traffic/traffic.h"

struct tap;

// Makes a private folder with a socket. It starts no thread yet.
struct tap *tap_create(GError **error);
// Waits for the requests that are held, and removes the folder.
void tap_destroy(struct tap *tap);
AUTOPTR(tap, tap_destroy)

// Takes an environment, and returns that in which programs report to the tap.
char **tap_add_to_environment(const struct tap *tap, char **environment);

// Lets this process's descendants find the tap even if they have kept only the library.
void tap_serve_descendants(struct tap *tap);

// `traffic` must outlive the tap. With `holds_long`, a program waits for as long as the listener
// holds it.
bool tap_start(struct tap *tap, struct traffic *traffic, bool holds_long, GError **error);

// After a fork, in the process that will not start the tap.
void tap_stop_listening(struct tap *tap);
