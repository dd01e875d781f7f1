#include "host/dap/filters.h"

#include "host/dap/target.h"
#include "host/engine/session.h"

static const struct {
    const char *id, *label, *description;
    bool is_default;
} filters[] = {
    [FILTER_REVERT] = {"revert", "Reverts", "A failed assert, require, unwrap or panic", true},
    [FILTER_PANIC] = {"panic", "VM panics", "An overflow, running out of gas and the like", true},
    [FILTER_EXPECTED] = {"expected", "Expected failures",
                         "A revert in a test that is marked should_revert", false},
    [FILTER_CALL] = {"call", "Contract calls", "Each call of a contract", false},
    [FILTER_LOG] = {"log", "Logs", "Each value that is logged", false},
};

void dap_offer_filters(struct dap_adapter *adapter, struct json_writer *capabilities)
{
    json_begin_array(capabilities, "exceptionBreakpointFilters");
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        json_begin_object(capabilities, NULL);
        json_put_string(capabilities, "filter", filters[i].id);
        json_put_string(capabilities, "label", filters[i].label);
        json_put_string(capabilities, "description", filters[i].description);
        json_put_bool(capabilities, "default", filters[i].is_default);
        json_end_object(capabilities);
        adapter->filters |= (unsigned)filters[i].is_default << i;
    }
    json_end_array(capabilities);
}

bool dap_filter_is_on(const struct dap_adapter *adapter, enum dap_filter filter)
{
    return !adapter->target->no_debug && adapter->filters >> filter & 1;
}

// The session stops at every failure, whatever the filters say, so that each can be explained.
void dap_apply_filters(struct dap_adapter *adapter)
{
    if (!adapter->session)
        return;
    struct session_settings *settings = session_settings(adapter->session);
    settings->stop_on_call = dap_filter_is_on(adapter, FILTER_CALL);
    settings->stop_on_log = dap_filter_is_on(adapter, FILTER_LOG);
}

// Its bit in the adapter's `filters`, or 0.
static unsigned find_filter(const char *id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        if (g_strcmp0(id, filters[i].id) == 0)
            return 1U << i;
    }
    return 0;
}

DAP_HANDLER(dap_set_exception_breakpoints)
{
    adapter->filters = 0;
    json_begin_array(body, "breakpoints");
    JSON_FOR_EACH (id, json_get(arguments, "filters")) {
        unsigned bit = find_filter(json_string(id));
        adapter->filters |= bit;
        json_begin_object(body, NULL);
        json_put_bool(body, "verified", bit != 0);
        if (!bit)
            json_put_string(body, "message", "there is no such filter");
        json_end_object(body);
    }
    json_end_array(body);
    dap_apply_filters(adapter);
    return true;
}
