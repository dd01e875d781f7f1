// The values that a function logs just before it reverts.
#pragma once

#include "host/failure/inquiry.h"

// Appends `lead` and the last, with its #[error] message if it has one. Nothing if there is none.
void say_last_log(struct inquiry *inquiry, const char *lead);

// Appends the last two after a colon, with `relation` between.
void say_last_two_logs(struct inquiry *inquiry, const char *relation);
