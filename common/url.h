// URLs hold keys and passwords, so no message shows more of one than its scheme, host and port.
#pragma once

#include "common/error.h"

// Whether the word is a URL, or looks like that of a node with the scheme left out.
bool url_is_like(const char *word);

// A copy of the text in which each such word is cut to `https://host:4000/...`.
char *url_hide(const char *text);
