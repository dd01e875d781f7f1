// The handlers of the files that offer nothing else.
#pragma once

#include "host/dap/adapter.h"

// lifecycle.c
dap_handler dap_initialize, dap_launch, dap_attach, dap_configuration_done, dap_restart,
    dap_terminate, dap_disconnect, dap_cancel;

// motion.c
dap_handler dap_continue, dap_next, dap_step_in, dap_step_out, dap_step_back, dap_reverse_continue,
    dap_pause;

// breakpoint_requests.c
dap_handler dap_set_breakpoints, dap_set_function_breakpoints, dap_set_instruction_breakpoints,
    dap_set_data_breakpoints, dap_data_breakpoint_info, dap_breakpoint_locations;

// evaluate.c
dap_handler dap_evaluate, dap_set_variable, dap_set_expression;
