// Source files, each read and split into tokens once. The conversions that follow one run of forc
// share these, since most of what each reads is the standard library. Any thread may use them.
#pragma once

#include "common/error.h"
#include "host/forc/syntax/lexer.h"

struct source_texts;

// The result dies with `arena`, which it does not use otherwise.
struct source_texts *source_texts_create(struct arena *arena);

// The file as it was when it was first asked for.
const struct sway_tokens *source_texts_read(struct source_texts *texts, const char *path,
                                            GError **error);
