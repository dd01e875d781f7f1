// Server-sent events, as the HTML standard defines them.
#pragma once

#include "common/error.h"

struct events;

struct events *events_create(void);
void events_destroy(struct events *events);
AUTOPTR(events, events_destroy)

// Takes the next bytes of a stream, and adds to `complete` the GBytes of the data of each event
// that they end. An event that is larger than a message may be is left out.
void events_feed(struct events *events, const char *data, size_t size, GQueue *complete);
