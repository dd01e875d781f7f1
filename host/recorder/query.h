// The root fields of a GraphQL request, with their arguments.
#pragma once

#include "common/json.h"

struct query_field {
    const char *name;
    const char *key;              // under which the reply has it: its alias, or else its name
    const struct json *arguments; // an object, with the values of variables put in
};

// From the JSON of a request. An array of struct query_field that lives in the arena, and is empty
// if the request is malformed. Fields that come in through fragments are left out.
GArray *query_read(struct arena *arena, GBytes *body);
