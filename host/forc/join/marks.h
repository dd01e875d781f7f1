// Chooses the instructions at which stepping stops.
#pragma once

#include "host/forc/join/join.h"

// `places` has one for each row, those of twins too. Sets ROW_STATEMENT and `statement_scope` in
// rows that are complete but for those.
void marks_set(const struct join *join, const struct join_place *places, struct model_row *rows);
