// A recording is a heading and then frames, and so is the talk between the host and `fuel-sim
// play`. docs/recordings.md describes the file.
#pragma once

#include <stdio.h>

#include "common/bytes.h"
#include "common/error.h"

#define RECORDING_HEADING "fueldbg-recording " // the version and a line feed follow

enum { RECORDING_VERSION = 1, FRAME_MAX_SIZE = 256 << 20 };

enum frame_kind {
    FRAME_CODE = 1, // bytes, which later frames name by number
    FRAME_RULES,    // a release of fuel-vm and a chain's parameters, likewise
    FRAME_CHANGES,  // to the state of one chain
    FRAME_RUN,      // a transaction, and what became of it
    FRAME_END,      // the recorder finished

    // These are in no file. fuel-sim answers the first two with a frame of the same kind.
    FRAME_TRY = 64, // run this job, and tell its outcome
    FRAME_COUNTS,   // tell all that was counted
    FRAME_COUNT,    // run this job, and count its instructions
    FRAME_ALIAS,    // count the code of the first number as that of the second
};

struct recording_frame {
    uint32_t kind; // enum frame_kind
    struct cursor body;
};

// The body is what is appended to `out` between the two. The first gives the second its `start`.
size_t frame_begin(GByteArray *out, enum frame_kind kind);
void frame_end(GByteArray *out, size_t start);

// Both are false at the end, and at a frame that is cut short or too large. The second keeps the
// body in `buffer`.
bool frame_take(struct cursor *stream, struct recording_frame *ret);
bool frame_read(FILE *stream, GByteArray *buffer, struct recording_frame *ret);

// A body is made of words (encode_word), of bytes after their size, and of text, which is bytes
// that end in a NUL. No text is no bytes. What is read points into the body.
void frame_put_bytes(GByteArray *out, const void *bytes, size_t size);
void frame_put_text(GByteArray *out, const char *text);
struct cursor frame_bytes(struct cursor *body);
const char *frame_text(struct cursor *body);

static inline uint64_t frame_word(struct cursor *body)
{
    return cursor_be(body, sizeof(uint64_t));
}

// An array of struct receipt, without their data.
void frame_put_receipts(GByteArray *out, const GArray *receipts);
GArray *frame_receipts(struct cursor *body);
