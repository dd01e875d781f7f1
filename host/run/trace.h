// Fills a record's tree of calls by following a session. Private to host/run.
#pragma once

#include "host/engine/follow.h"
#include "host/run/record.h"

struct tracer;

// `plan` may be NULL.
struct tracer *tracer_create(struct run_record *record, struct session *session,
                             const struct launch_plan *plan);
void tracer_destroy(struct tracer *tracer);
AUTOPTR(tracer, tracer_destroy)

struct follower *tracer_follower(struct tracer *tracer);

// Ends the tree where the session stands, and adds the net changes.
void tracer_end(struct tracer *tracer);
