// What the agent's files share. Names with two underscores are not for embedders.
#pragma once

#include "fueldbg/agent.h"
#include "proto/wire.h"

// Time is kept in ticks. The moment before instruction N is tick 2N, and tick 2N + 1 is the moment
// at which it is about to fail.
#define NO_TICK UINT64_MAX

enum { OFFSET_LISTS = 32 };

// Traps lie end to end in the embedder's memory, each followed by the bytes that its views show.
// Their single bytes come first, where a microcontroller reaches them in less code.
struct trap {
    uint8_t trigger;
    bool sprung; // by the last instruction; its condition is yet to be evaluated
    // The first trap with an id keeps these four for all of them, except in a search.
    bool stops;
    bool faulted;
    uint32_t hits;
    uint64_t hit_tick;

    struct fueldbg_trap views;
    struct trap *next; // in its list
    struct trap *next_sprung;
    uint32_t size; // with its bytes, and aligned
    uint32_t id;
    uint32_t skip;
};

enum activity {
    UNATTENDED, // there is no host
    STOPPED,
    SEEKING,   // on the way to `goal`, heeding no trap
    SEARCHING, // running stretches of the past, the newest first, to find the latest hit
    ADVANCING,
};

struct fueldbg_agent {
    uint8_t activity;
    uint8_t phase; // with `tick`, the moment last decided
    bool pausing;
    bool profile;
    bool must_rewind;
    bool has_rewound; // the next moment is the one that the embedder restored
    uint32_t mute;
    uint32_t least_trap;
    uint32_t new_from; // the address below which the host has the mappings already
    uint32_t trap_edits;
    // Pointers that are used often come early, where a microcontroller reaches them in less code.
    struct trap *sprung;
    struct trap *traps_end;
    uint8_t *request; // config.max_request bytes, at the end of the memory
    struct fueldbg_peer *host;
    struct fueldbg_config config;

    uint64_t tick;
    uint64_t goal;   // where this seek, stretch or advance ends
    uint64_t found;  // the latest hit that stops the program
    uint64_t origin; // a search is for hits from `floor` up to but not including this
    uint64_t floor;
    uint64_t stretch_start;

    // One for each trigger. Traps on a single instruction are spread over the rest by their offset,
    // so that a condition in a hot loop stays cheap among a thousand breakpoints.
    struct trap *lists[FUELDBG_TRIGGER_COUNT + OFFSET_LISTS];
    _Alignas(struct trap) uint8_t traps[]; // up to traps_end, and with room up to `request`
};

static inline struct trap *first_trap(struct fueldbg_agent *agent)
{
    return (struct trap *)agent->traps;
}

// The next in the table, or else agent->traps_end.
static inline struct trap *trap_after(struct trap *trap)
{
    return (struct trap *)((uint8_t *)trap + trap->size);
}

// send.c
void fueldbg__send(const struct fueldbg_agent *agent, const struct fueldbg_peer *peer,
                   const fueldbg_Event *event);

// requests.c: serves any request of the host but login and detach.
enum fueldbg_status fueldbg__serve(struct fueldbg_agent *agent, const fueldbg_Request *request,
                                   struct fueldbg_bytes *data_ret);

// motion.c
enum fueldbg_status fueldbg__resume(struct fueldbg_agent *agent, const fueldbg_Resume *resume);

// traps.c
enum fueldbg_status fueldbg__set_trap(struct fueldbg_agent *agent, const fueldbg_Trap *request);
void fueldbg__clear_traps(struct fueldbg_agent *agent, uint32_t id);
// Springs the traps that match, and says whether any trap is sprung.
bool fueldbg__spring(struct fueldbg_agent *agent, uint32_t trigger, const uint8_t *code,
                     const uint8_t *key, uint32_t start, uint32_t size);
// Evaluates the sprung traps at agent->tick, and moves agent->found to any hit among them.
void fueldbg__weigh_traps(struct fueldbg_agent *agent);

// reports.c
void fueldbg__report_stop(struct fueldbg_agent *agent, const struct fueldbg_moment *moment,
                          enum fueldbg_reason reason);

// expression.c
enum condition_result { VERDICT_FALSE, VERDICT_TRUE, VERDICT_FAULT };
enum condition_result fueldbg__evaluate(const struct fueldbg_agent *agent,
                                        const struct fueldbg_bytes *code);

static inline bool has_bit(uint32_t mask, uint32_t number)
{
    return number < 32 && (mask >> number & 1);
}
