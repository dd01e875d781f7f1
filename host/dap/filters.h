// Exception breakpoints: which failures and other events stop the program.
#pragma once

#include "host/dap/adapter.h"

enum dap_filter { FILTER_REVERT, FILTER_PANIC, FILTER_EXPECTED, FILTER_CALL, FILTER_LOG };

// Writes `exceptionBreakpointFilters`, and turns on those that are on by default.
void dap_offer_filters(struct dap_adapter *adapter, struct json_writer *capabilities);

bool dap_filter_is_on(const struct dap_adapter *adapter, enum dap_filter filter);

// Hands them to the present session, if there is one.
void dap_apply_filters(struct dap_adapter *adapter);

dap_handler dap_set_exception_breakpoints;
