// What the instructions of one copy of a function tell of the counts of its routes.
#pragma once

#include "host/report/coverage/routes.h"
#include "host/report/coverage/traffic.h"

// An instruction as one of the frames that it lies in sees it.
struct sighting {
    uint32_t row;
    uint32_t inner; // the inlined copy, right below that frame, that it lies in; or MODEL_NONE
};

struct coverage_evidence {
    const struct report_program *program;
    const struct instruction_traffic *traffic;
    uint32_t scope;
    const GArray *sightings; // struct sighting, by address
};

static inline const struct model_position *sighting_position(const struct model *model,
                                                             const struct sighting *sighting)
{
    return sighting->inner == MODEL_NONE ? &model->rows[sighting->row].position
                                         : &model->scopes[sighting->inner].call;
}

// The count of each edge of the routes, or COUNT_UNKNOWN. `calls` is how often the copy's caller
// called it, if that is known. With no `evidence` it is a copy that has no instructions. The caller
// frees the counts.
uint64_t *evidence_count(const struct routes *routes, const struct coverage_evidence *evidence,
                         uint64_t calls);
