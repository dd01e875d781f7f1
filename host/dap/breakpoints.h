// The editor's breakpoints. They outlive sessions: each test of a file has a session of its own.
#pragma once

#include "host/dap/adapter.h"
#include "host/engine/breakpoint.h"

// The lists that an editor replaces as a whole, and the breakpoints of the debug console that
// belong in none of them.
enum dap_group { GROUP_SOURCE, GROUP_FUNCTION, GROUP_INSTRUCTION, GROUP_DATA, GROUP_CONSOLE };

// What the editor asks for.
struct dap_wish {
    enum dap_group group;
    enum break_location_kind kind;
    const char *name;      // the editor's path, or a function's name
    uint32_t line, column; // from 1; the column counts UTF-16 units, and 0 is none
    int64_t number;        // an instruction's address, or the id of a watchpoint that was offered
    const char *condition, *hit_condition, *log_message;
    const char *fault; // why it can never be armed, or NULL
};

struct dap_breakpoints *dap_breakpoints_create(void);
void dap_breakpoints_destroy(struct dap_breakpoints *breakpoints);

// Replaces a group, or for GROUP_SOURCE its part in one file, and writes the `breakpoints` of the
// response. One that is asked for again keeps its id and its count of hits.
void dap_replace_breakpoints(struct dap_adapter *adapter, enum dap_group group, const char *path,
                             const GArray *wishes, struct json_writer *body);

// Arms in the present session what is not armed yet, and tells the editor of what that changed.
void dap_arm_breakpoints(struct dap_adapter *adapter);
// Call it when the session closes.
void dap_disarm_breakpoints(struct dap_adapter *adapter);
// Sends a `breakpoint` event if it is no longer as the editor last heard.
void dap_report_breakpoint(struct dap_adapter *adapter, unsigned engine_id);
// Tells the editor of the breakpoints that a command of the debug console made or deleted.
void dap_adopt_console_changes(struct dap_adapter *adapter);

// Creates a watchpoint that sleeps until a wish names the id that this returns, or 0 on failure.
// An editor asks about a variable while it can be found, and may set the breakpoint much later.
unsigned dap_offer_watchpoint(struct dap_adapter *adapter, size_t frame, const char *expression,
                              GError **error);

struct dap_hit {
    unsigned id;        // 0 if the editor does not know the breakpoint
    const char *reason; // for the `stopped` event, or NULL
};

struct dap_hit dap_find_hit(const struct dap_adapter *adapter, unsigned engine_id);
