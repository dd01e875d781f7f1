// The table of breakpoints and watchpoints, kept in step with the agent's traps.
#include "host/engine/scope.h"
#include "host/engine/site_filter.h"
#include "host/engine/trigger.h"
#include "host/engine/written.h"
#include "host/model/twins.h"

static const char *keep(struct trigger *trigger, const char *text)
{
    return text && text[0] ? arena_strdup(trigger->arena, text) : NULL;
}

struct trigger *trigger_create(struct session *session, const struct breakpoint_request *request,
                               GError **error)
{
    if (session->state == SESSION_CLOSED && !session_check_stopped(session, error))
        return NULL;
    if (session->breakpoints->len >= BREAKPOINT_LIMIT)
        return error_null(error, "there can be at most %d breakpoints", BREAKPOINT_LIMIT);
    g_autoptr(trigger) trigger = g_new0(struct trigger, 1);
    trigger->arena = arena_create();
    trigger->breakpoint = (struct breakpoint){
        .id = session->last_breakpoint + 1, .request = *request, .enabled = true};
    struct breakpoint_request *own = &trigger->breakpoint.request;
    own->location.name = arena_strdup(trigger->arena, request->location.name ?: "");
    own->location.file = keep(trigger, request->location.file);
    own->condition = keep(trigger, request->condition);
    own->hit_condition = keep(trigger, request->hit_condition);
    own->log_message = keep(trigger, request->log_message);
    if (!hit_rule_parse(own->hit_condition, &trigger->rule, error) ||
        (own->condition && !(trigger->condition = expression_parse_query(own->condition, error))))
        return NULL;
    return g_steal_pointer(&trigger);
}

void trigger_destroy(struct trigger *trigger)
{
    if (!trigger)
        return;
    g_clear_pointer(&trigger->condition, expression_destroy);
    g_clear_pointer(&trigger->sites, g_array_unref);
    watch_destroy(trigger->watch);
    arena_destroy(trigger->arena);
    g_free(trigger);
}

static int compare_id(const void *id, const void *entry)
{
    unsigned a = *(const unsigned *)id, b = (*(struct trigger *const *)entry)->breakpoint.id;
    return (a > b) - (a < b);
}

static struct trigger **find_entry(const struct session *session, unsigned id)
{
    GPtrArray *all = session->breakpoints;
    return all->len ? bsearch(&id, all->pdata, all->len, sizeof(void *), compare_id) : NULL;
}

struct trigger *trigger_find(const struct session *session, unsigned id)
{
    struct trigger **found = find_entry(session, id);
    return found ? *found : NULL;
}

const struct breakpoint *breakpoint_find(const struct session *session, unsigned id)
{
    struct trigger *trigger = trigger_find(session, id);
    return trigger ? &trigger->breakpoint : NULL;
}

const struct breakpoint *breakpoint_at(const struct session *session, size_t index)
{
    if (index >= session->breakpoints->len)
        return NULL;
    return &((struct trigger *)session->breakpoints->pdata[index])->breakpoint;
}

static bool lies_in(const struct trigger *trigger, const struct site *site, const struct code *code)
{
    const struct code *only = trigger->breakpoint.request.location.code;
    return only ? only == code : site->model == code->model;
}

// NULL if the host has to evaluate it.
static GBytes *compile_condition(struct session *session, const struct trigger *trigger,
                                 const struct site *site, const struct code *code)
{
    struct value_site place = session_value_site(session, site->model, site->offset, site->scope);
    place.storage_contract = code->kind == FUELDBG_CODE_CONTRACT ? code->id.bytes : NULL;
    return expression_compile(trigger->condition, &place, NULL);
}

static void arm_in_code(struct session *session, struct trigger *trigger, const struct code *code)
{
    g_autoptr(GArray) plain = g_array_new(false, false, sizeof(struct link_range));
    struct link_trap trap = {.id = trigger->breakpoint.id,
                             .trigger = FUELDBG_ON_INSTRUCTION,
                             .skip = trigger->skip,
                             .code = code->id.bytes};
    for (size_t i = 0; i < trigger->sites->len; i++) {
        const struct site *site = &g_array_index(trigger->sites, struct site, i);
        if (!lies_in(trigger, site, code))
            continue;
        struct link_range range = {site->offset, site->offset + INSTRUCTION_SIZE};
        g_autoptr(GBytes) own =
            trigger->condition ? compile_condition(session, trigger, site, code) : NULL;
        g_autoptr(GBytes) compiled = site_filter(site, own);
        if (!compiled) {
            g_array_append_val(plain, range);
            continue;
        }
        struct link_trap conditional = trap;
        conditional.ranges = &range;
        conditional.range_count = 1;
        conditional.condition.data = g_bytes_get_data(compiled, &conditional.condition.size);
        link_set_trap(session->link, &conditional);
    }
    trap.ranges = (const struct link_range *)plain->data;
    trap.range_count = plain->len;
    if (plain->len > 0)
        link_set_trap(session->link, &trap);
}

static void disarm(struct session *session, struct trigger *trigger)
{
    if (trigger->is_armed)
        link_clear_traps(session->link, trigger->breakpoint.id);
    if (trigger->is_armed && trigger->watch) {
        link_clear_traps(session->link, TRAP_WATCH_FRAME + trigger->breakpoint.id);
        link_clear_traps(session->link, TRAP_WATCH_INPUT + trigger->breakpoint.id);
    }
    trigger->is_armed = false;
}

static bool needs_host(struct session *session, const struct trigger *trigger,
                       const struct code *code)
{
    for (size_t i = 0; i < trigger->sites->len; i++) {
        const struct site *site = &g_array_index(trigger->sites, struct site, i);
        if (!lies_in(trigger, site, code))
            continue;
        // Only the stack tells which of the functions that share the code is running.
        if (site->model && model_is_shared(site->model, site->offset))
            return true;
        if (!trigger->condition)
            continue;
        g_autoptr(GBytes) compiled = compile_condition(session, trigger, site, code);
        if (!compiled)
            return true;
    }
    return false;
}

void trigger_rearm(struct session *session, struct trigger *trigger)
{
    disarm(session, trigger);
    trigger->is_armed = true;
    trigger->agent_hits = 0;
    // A slot can change while the watched field in it does not.
    trigger->host_counts = trigger->watch;
    for (size_t i = 0; !trigger->host_counts && i < session->catalog.codes->len; i++)
        trigger->host_counts = needs_host(session, trigger, session->catalog.codes->pdata[i]);
    uint64_t skip =
        trigger->host_counts ? 0 : hit_rule_skip(&trigger->rule, trigger->breakpoint.hits);
    trigger->skip = (uint32_t)MIN(skip, UINT32_MAX);
    if (trigger->watch)
        watch_arm(session, trigger);
    else
        for (size_t i = 0; trigger->breakpoint.enabled && i < session->catalog.codes->len; i++)
            arm_in_code(session, trigger, session->catalog.codes->pdata[i]);
}

void trigger_remove(struct session *session, struct trigger *trigger)
{
    disarm(session, trigger);
    g_ptr_array_remove_index(session->breakpoints,
                             (guint)(find_entry(session, trigger->breakpoint.id) -
                                     (struct trigger **)session->breakpoints->pdata));
}

// A stopped program has no need of its traps until it is resumed.
static bool send_traps(struct session *session, GError **error)
{
    return session->state == SESSION_RUNNING ? link_commit(session->link, error)
                                             : link_confirm_traps(session->link, error);
}

const struct breakpoint *trigger_keep(struct session *session, struct trigger *trigger,
                                      GError **error)
{
    g_ptr_array_add(session->breakpoints, trigger);
    trigger_rearm(session, trigger);
    if (!send_traps(session, error)) {
        trigger_remove(session, trigger);
        return NULL;
    }
    session->last_breakpoint = trigger->breakpoint.id;
    return &trigger->breakpoint;
}

// Fills in where the breakpoint lies, from its sites.
static void describe(struct trigger *trigger, uint32_t line)
{
    struct breakpoint *breakpoint = &trigger->breakpoint;
    const struct site *sites = (const struct site *)trigger->sites->data;
    // A contract's build with tests repeats its code, so the models' counts are not added up.
    breakpoint->copies = 0;
    for (size_t i = 0, copies = 0; i < trigger->sites->len; i++) {
        bool is_new_model = i == 0 || sites[i].model != sites[i - 1].model;
        copies = is_new_model ? 1 : copies + (sites[i].scope != sites[i - 1].scope);
        breakpoint->copies = MAX(breakpoint->copies, copies);
    }
    breakpoint->message = NULL;
    const struct model *model = sites->model;
    const struct model_row *row = model ? model_row_in(model, sites->scope, sites->offset) : NULL;
    if (!row)
        return;
    struct model_position position = *model_position_in(model, row, sites->scope);
    if (line != position.line && row_starts_statement_in(model, row, sites->scope))
        position = written_stop_position(model, row, sites->scope);
    breakpoint->file = position.file == MODEL_NONE ? NULL : &model->files[position.file];
    breakpoint->line = line ?: position.line;
    breakpoint->column = breakpoint->line == position.line ? position.column : 0;
    breakpoint->function =
        sites->scope == MODEL_NONE ? NULL : model_function_of(model, sites->scope)->name;
    if (breakpoint->request.location.kind == BREAK_AT_LINE &&
        line > breakpoint->request.location.line)
        breakpoint->message = arena_printf(trigger->arena, "line %u has no code; moved to line %u",
                                           breakpoint->request.location.line, line);
}

static bool resolve(struct session *session, struct trigger *trigger, GError **error)
{
    size_t model_count;
    const struct model *const *models = session_models(session, &model_count);
    struct resolution resolution;
    if (!location_resolve(models, model_count, &trigger->breakpoint.request.location, &resolution,
                          error))
        return false;
    g_array_unref(trigger->sites);
    trigger->sites = resolution.sites;
    describe(trigger, resolution.line);
    return true;
}

// A condition must make sense in some copy. In the others it stops the program, and says why.
static bool check_condition(struct session *session, const struct trigger *trigger,
                            const struct expression *condition, GError **error)
{
    if (trigger->watch)
        return expression_check(condition, &trigger->watch->frame.site, error);
    for (size_t i = trigger->sites->len; i-- > 0;) {
        const struct site *site = &g_array_index(trigger->sites, struct site, i);
        struct value_site place =
            session_value_site(session, site->model, site->offset, site->scope);
        if (expression_check(condition, &place, i == 0 ? error : NULL))
            return true;
    }
    return trigger->sites->len == 0;
}

const struct breakpoint *breakpoint_add(struct session *session,
                                        const struct breakpoint_request *request, GError **error)
{
    g_autoptr(trigger) trigger = trigger_create(session, request, error);
    if (!trigger)
        return NULL;
    trigger->sites = g_array_new(false, false, sizeof(struct site));
    g_autoptr(GError) unresolved = NULL;
    if (!resolve(session, trigger, &unresolved)) {
        if (!request->allow_pending)
            return error_null(error, "%s", unresolved->message);
        trigger->breakpoint.message = keep(trigger, unresolved->message);
    }
    if (trigger->condition && !check_condition(session, trigger, trigger->condition, error))
        return NULL;
    return trigger_keep(session, g_steal_pointer(&trigger), error);
}

void breakpoints_meet_code(struct session *session, const struct code *code, bool is_new_model)
{
    for (size_t i = 0; i < session->breakpoints->len; i++) {
        struct trigger *trigger = session->breakpoints->pdata[i];
        struct breakpoint *breakpoint = &trigger->breakpoint;
        if (trigger->watch)
            continue;
        struct breakpoint before = *breakpoint;
        if (is_new_model)
            resolve(session, trigger, NULL);
        bool moved = breakpoint->line != before.line || (breakpoint->copies && !before.copies);
        // Arming anew would lose the hits that the agent has passed over so far.
        if (moved || (!trigger->host_counts && needs_host(session, trigger, code)))
            trigger_rearm(session, trigger);
        else if (breakpoint->enabled)
            arm_in_code(session, trigger, code);
        if (moved)
            session_emit(session, &(struct event){.kind = EVENT_BREAKPOINT_CHANGED,
                                                  .breakpoint = breakpoint->id});
    }
}

// Now, or from the start. The traps of any other breakpoint hold no count that would be out of
// date.
static bool has_hits_to_skip(const struct trigger *trigger)
{
    return trigger->skip > 0 || hit_rule_skip(&trigger->rule, 0) > 0;
}

void breakpoints_restart(struct session *session)
{
    for (size_t i = session->breakpoints->len; i-- > 0;) {
        struct trigger *trigger = session->breakpoints->pdata[i];
        trigger->breakpoint.hits = 0;
        const struct watch *watch = trigger->watch;
        if (watch && (watch->anchor ? !watch->extent.in_storage : watch->inputs.spans->len > 0)) {
            session_note(session, "watchpoint %u is deleted: %s does not exist at the start",
                         trigger->breakpoint.id, trigger->breakpoint.watched);
            trigger_remove(session, trigger);
        } else if (watch ? !watch->inputs.uses_frame || !watch_outlive_variables(session, trigger)
                         : has_hits_to_skip(trigger)) {
            trigger_rearm(session, trigger);
        }
    }
}

static struct trigger *need_trigger(const struct session *session, unsigned id, GError **error)
{
    return trigger_find(session, id) ?: error_null(error, "there is no breakpoint %u", id);
}

static bool commit(struct session *session, struct trigger *trigger, GError **error)
{
    trigger_rearm(session, trigger);
    return send_traps(session, error);
}

bool breakpoint_delete(struct session *session, unsigned id, GError **error)
{
    struct trigger *trigger = need_trigger(session, id, error);
    if (!trigger)
        return false;
    trigger_remove(session, trigger);
    return send_traps(session, error);
}

bool breakpoint_enable(struct session *session, unsigned id, bool enabled, GError **error)
{
    struct trigger *trigger = need_trigger(session, id, error);
    if (!trigger)
        return false;
    trigger->breakpoint.enabled = enabled;
    return commit(session, trigger, error);
}

// Each single clearing takes the agent through all of its traps.
static void disarm_all(struct session *session)
{
    link_clear_traps(session->link, 0);
    session->armed = (struct session_settings){0};
    session->logs.are_trapped = false;
    catalog_trap_new_code(session);
}

static bool is_spared(const struct trigger *trigger, enum breakpoints_change change)
{
    return change == BREAKPOINTS_ENABLE
               ? trigger->breakpoint.enabled
               : change == BREAKPOINTS_DISABLE_STOPS && trigger->breakpoint.request.log_message;
}

bool breakpoints_change_all(struct session *session, enum breakpoints_change change, GError **error)
{
    GPtrArray *all = session->breakpoints;
    bool takes_all = all->len > 0 && change != BREAKPOINTS_ENABLE &&
                     session->state != SESSION_RUNNING && !session->following.armed;
    for (guint i = 0; i < all->len; i++)
        takes_all &= !is_spared(all->pdata[i], change);
    if (takes_all)
        disarm_all(session);
    for (guint i = all->len; i-- > 0;) {
        struct trigger *trigger = all->pdata[i];
        if (change == BREAKPOINTS_DELETE) {
            trigger_remove(session, trigger);
        } else if (!is_spared(trigger, change)) {
            trigger->breakpoint.enabled = change == BREAKPOINTS_ENABLE;
            trigger_rearm(session, trigger);
        }
    }
    return send_traps(session, error);
}

bool breakpoint_set_condition(struct session *session, unsigned id, const char *text,
                              GError **error)
{
    struct trigger *trigger = need_trigger(session, id, error);
    if (!trigger)
        return false;
    g_autoptr(expression) condition = NULL;
    if (text && text[0] &&
        (!(condition = expression_parse_query(text, error)) ||
         !check_condition(session, trigger, condition, error)))
        return false;
    g_clear_pointer(&trigger->condition, expression_destroy);
    trigger->condition = g_steal_pointer(&condition);
    trigger->breakpoint.request.condition = keep(trigger, text);
    return commit(session, trigger, error);
}

bool breakpoint_set_hit_condition(struct session *session, unsigned id, const char *hit_condition,
                                  GError **error)
{
    struct trigger *trigger = need_trigger(session, id, error);
    if (!trigger || !hit_rule_parse(hit_condition, &trigger->rule, error))
        return false;
    trigger->breakpoint.request.hit_condition = keep(trigger, hit_condition);
    return commit(session, trigger, error);
}

bool breakpoint_ignore(struct session *session, unsigned id, uint64_t count, GError **error)
{
    struct trigger *trigger = need_trigger(session, id, error);
    if (!trigger)
        return false;
    uint64_t hits = trigger->breakpoint.hits;
    g_autofree char *rule = g_strdup_printf(">%" PRIu64, hits + MIN(count, UINT64_MAX - 1 - hits));
    return breakpoint_set_hit_condition(session, id, count ? rule : NULL, error);
}
