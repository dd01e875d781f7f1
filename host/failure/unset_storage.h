// Says why a read of storage found nothing.
#pragma once

#include "host/failure/invocation.h"

// Appends " in a read of storage that was ...", for an invocation that read it. False, with nothing
// said, if it is not known to have found a slot unset.
bool explain_unset_storage(const struct invocation *read);
