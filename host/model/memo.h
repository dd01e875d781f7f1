// What other folders work out from a model, kept for as long as the model lives.
#pragma once

#include "host/model/model.h"

// Makes it in the model's arena. May return NULL.
typedef const void *memo_maker(const struct model *model, uint32_t number);

// What the maker gave for that number. It is asked once, whichever thread comes first.
const void *model_memo(const struct model *model, memo_maker *make, uint32_t number);
