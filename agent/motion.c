// Moving through time: forward, to a given moment, and backward to the latest hit.
//
// The VM is deterministic, so nothing is recorded. To go backward the agent has the embedder
// restore a checkpoint, and runs from there to where it was while noting the last hit. If there was
// none it does the same for the stretch before; once there is, it seeks that moment.
#include "agent/state.h"

static void seek(struct fueldbg_agent *agent, uint64_t goal)
{
    agent->activity = SEEKING;
    agent->goal = goal;
    agent->must_rewind = goal < agent->tick;
}

// Goes on to the stretch that ends where the last one started, or else to the result.
static void search_on(struct fueldbg_agent *agent)
{
    if (agent->found != NO_TICK) {
        seek(agent, agent->found);
    } else if (agent->stretch_start <= agent->floor) {
        seek(agent, agent->floor);
    } else {
        agent->activity = SEARCHING;
        agent->goal = agent->stretch_start;
        agent->must_rewind = true;
    }
}

enum fueldbg_status fueldbg__resume(struct fueldbg_agent *agent, const fueldbg_Resume *resume)
{
    if (agent->activity != STOPPED)
        return FUELDBG_RUNNING;
    uint64_t goal = 2 * resume->count;
    uint32_t motion = resume->motion;
    bool goes_back = motion == FUELDBG_BACKWARD || (motion == FUELDBG_SEEK && goal < agent->tick);
    if (motion > FUELDBG_SEEK || (goes_back && !agent->config.features.rewinds))
        return FUELDBG_UNSUPPORTED;
    if (resume->count >> 63 || (motion == FUELDBG_BACKWARD && goal > agent->tick))
        return FUELDBG_INVALID;

    for (struct trap *trap = first_trap(agent); trap < agent->traps_end; trap = trap_after(trap))
        trap->hit_tick = NO_TICK;
    agent->found = NO_TICK;
    agent->pausing = false;
    agent->mute = resume->mute;
    agent->new_from = resume->spare_below;
    agent->least_trap = resume->least_trap;
    agent->profile = resume->profile;
    if (motion == FUELDBG_FORWARD) {
        agent->activity = ADVANCING;
        agent->goal = goal ? goal : NO_TICK - 1;
    } else if (motion == FUELDBG_SEEK) {
        seek(agent, goal);
    } else {
        agent->floor = goal;
        agent->origin = agent->stretch_start = agent->tick & ~UINT64_C(1);
        search_on(agent);
    }
    return FUELDBG_OK;
}

// Looks at each moment once, so that a resumed program leaves the trap on which it stands.
static void observe(struct fueldbg_agent *agent, const struct fueldbg_moment *moment)
{
    uint32_t phase = moment->phase;
    uint64_t tick = 2 * moment->count + (phase != FUELDBG_READY);
    bool is_new = tick != agent->tick || phase != agent->phase || agent->has_rewound;
    agent->tick = tick;
    agent->phase = (uint8_t)phase;
    if (is_new && phase < FUELDBG_SUCCEEDED) {
        uint32_t trigger = phase == FUELDBG_READY ? FUELDBG_ON_INSTRUCTION
                                                  : FUELDBG_ON_REVERT + phase - FUELDBG_REVERTING;
        fueldbg__spring(agent, trigger, moment->code, NULL, moment->offset, 1);
    }
    fueldbg__weigh_traps(agent);
}

// Stops the program if it is where it should be.
static void steer(struct fueldbg_agent *agent, const struct fueldbg_moment *moment)
{
    bool is_over = moment->phase >= FUELDBG_SUCCEEDED;
    if (agent->has_rewound) {
        agent->stretch_start = agent->tick;
        if (agent->activity == SEARCHING && agent->tick >= agent->goal)
            seek(agent, agent->tick); // history goes no further back
    }
    if (agent->activity == SEARCHING && !agent->must_rewind && agent->tick >= agent->goal)
        search_on(agent);
    if (agent->must_rewind)
        return;

    bool has_arrived = agent->tick >= agent->goal;
    if (is_over)
        fueldbg__report_stop(agent, moment, FUELDBG_ENDED);
    else if (agent->activity != SEARCHING && agent->found == agent->tick)
        fueldbg__report_stop(agent, moment, FUELDBG_TRAPPED);
    else if (agent->pausing)
        fueldbg__report_stop(agent, moment, FUELDBG_PAUSED);
    else if (has_arrived)
        fueldbg__report_stop(agent, moment, FUELDBG_ARRIVED);
}

void fueldbg_agent_decide(struct fueldbg_agent *agent, const struct fueldbg_moment *moment,
                          struct fueldbg_order *order)
{
    observe(agent, moment);
    if (agent->activity > STOPPED)
        steer(agent, moment);

    enum activity activity = agent->activity;
    agent->has_rewound = agent->must_rewind;
    agent->must_rewind = false;
    order->trap_version = 2 * agent->trap_edits + (activity == SEEKING);
    order->reports = activity == ADVANCING ? ~agent->mute : 0;
    order->profile = activity == ADVANCING && agent->profile;
    order->replay = activity == SEEKING || activity == SEARCHING;
    order->action = activity == STOPPED ? FUELDBG_WAIT : FUELDBG_RUN;
    order->count = activity == UNATTENDED ? UINT64_MAX : (agent->goal + 1) / 2;
    if (agent->has_rewound) {
        order->action = FUELDBG_REWIND;
        order->count = agent->goal / 2 - (activity == SEARCHING);
    }
}
