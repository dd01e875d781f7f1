// The engine's side of a breakpoint or a watchpoint.
#pragma once

#include "host/engine/internal.h"
#include "host/engine/location.h"
#include "host/value/inputs.h"

// Which hits stop the program.
struct hit_rule {
    enum { HITS_FROM, HITS_EXACTLY, HITS_MULTIPLE } kind;
    uint64_t number;
};

struct watch {
    // Evaluated again whenever one of its inputs changes. NULL if the watched place cannot move.
    struct expression *followed;
    struct expression_inputs inputs;
    struct value_anchor *anchor; // NULL while the value is computed, or has an error
    struct value_extent extent;  // of the anchor
    struct frame origin;         // in which the watchpoint was set
    struct value_frame frame;    // the same for values, with the registers as they were then
    char *value;                 // as last seen, or NULL
    struct frame caller;         // of a variable's function; otherwise its code is NULL
    bool is_filtered;            // the agent has the condition
    bool is_polled; // at each statement of its frame, as its variables do not stay in one place
};

struct trigger {
    struct breakpoint breakpoint;
    struct arena *arena;
    struct expression *condition; // or NULL
    struct hit_rule rule;
    bool is_armed;
    bool host_counts;    // some hits that the agent reports do not count, so it must skip none
    uint32_t skip;       // hits for the agent to pass over, from when it was armed
    uint32_t agent_hits; // since then, as last reported
    GArray *sites;       // struct site, in every known model; NULL in a watchpoint
    struct watch *watch; // NULL in a breakpoint
};

// breakpoint.c

// With the condition parsed. It has its id, but is not listed until trigger_keep.
struct trigger *trigger_create(struct session *session, const struct breakpoint_request *request,
                               GError **error);
void trigger_destroy(struct trigger *trigger);
AUTOPTR(trigger, trigger_destroy)

// Arms it and lists it. On failure it is destroyed.
const struct breakpoint *trigger_keep(struct session *session, struct trigger *trigger,
                                      GError **error);
struct trigger *trigger_find(const struct session *session, unsigned id);
// Queues the requests that bring the agent's traps in line with it.
void trigger_rearm(struct session *session, struct trigger *trigger);
// Deletes it without waiting for the agent.
void trigger_remove(struct session *session, struct trigger *trigger);
// Back at the start, no hit has happened and no variable exists.
void breakpoints_restart(struct session *session);
void breakpoints_meet_code(struct session *session, const struct code *code, bool is_new_model);

// hit_rule.c

bool hit_rule_parse(const char *text, struct hit_rule *rule_ret, GError **error);
// How many hits pass before the next that stops, after `hits` so far.
uint64_t hit_rule_skip(const struct hit_rule *rule, uint64_t hits);

// hit.c

// Adds a struct arrival for each trigger that stops the program here, and prints log points.
void hits_collect(struct session *session, GArray *arrivals);

// watch.c

// As much of a value as a change is looked for in.
extern const struct value_style watched_style;

void watch_destroy(struct watch *watch);
void watch_arm(struct session *session, struct trigger *trigger);
// A context for the condition, in which only what lies in memory or storage is known.
struct value_frame watch_pinned_frame(const struct watch *watch);
// The value as watchpoints show and compare it. Adds its content to the watch's inputs.
char *watch_format(struct watch *watch, struct value *value);
// Notes each watched value, before the program moves.
void watches_remember(struct session *session);
// After a move that heeded no trap: ends those whose variables are gone.
void watches_check_frames(struct session *session);
// The old and the new value, or NULL if it is the same. It lives until the program moves.
const char *watch_describe_change(struct session *session, struct trigger *trigger, bool of_input);
// For when the variables in the expression are gone. Keeps the watchpoint on the place that it last
// meant, and says so. False if that place has gone with them.
bool watch_outlive_variables(struct session *session, struct trigger *trigger);
