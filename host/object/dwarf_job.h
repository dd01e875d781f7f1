// Reading an object's DWARF, in the program fueldbg-dwarf: libdwarf crashes on some damaged input.
// The object is its standard input, and what it writes is checked as the object itself would be.
#pragma once

#include "host/model/variables.h"

enum { DWARF_SECONDS_LIMIT = 60, DWARF_MEMORY_LIMIT_MB = 4096 };

// With this status it has written a message in place of its result.
enum { DWARF_EXIT_REFUSED = 3 };

// The first two give an index section, and the last a section of variables.
#define DWARF_JOB_MODEL "model"
#define DWARF_JOB_MODEL_WITH_SOURCES "model-with-sources"
#define DWARF_JOB_VARIABLES "variables"

struct dwarf_job;

// Reads the object that the model is being or was loaded from.
struct dwarf_job *dwarf_job_start(const struct model *model, const char *name, GError **error);
void dwarf_job_destroy(struct dwarf_job *job); // ends it if it still runs
AUTOPTR(dwarf_job, dwarf_job_destroy)

// Waits, and fills a model that has only its bytecode. It gets no tests and no ABI, and its
// positions no offsets.
bool dwarf_job_take_model(struct dwarf_job *job, struct model *model, GError **error);

// Waits, and gives the variables of the model that was loaded from the same object.
struct variable_table *dwarf_job_take_variables(struct dwarf_job *job, const struct model *model,
                                                GError **error);
