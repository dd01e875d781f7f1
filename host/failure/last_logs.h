// The values that a function logs just before it reverts.
#pragma once

#include "host/failure/inquiry.h"

// Appends the last after a colon, and its #[error] message if it has one.
void say_last_log(struct inquiry *inquiry);

// Appends the last two after a colon, with `relation` between.
void say_last_two_logs(struct inquiry *inquiry, const char *relation);
