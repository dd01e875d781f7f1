// How the library in a recorded program talks to fueldbg. Each note has a connection of its own, so
// the program is left with no descriptor that it does not know of.
#pragma once

#include <limits.h>
#include <netinet/in.h>
#include <stdint.h>

// Names a private folder with these two files.
#define NOTE_FOLDER_VARIABLE "FUELDBG_RECORD"
#define NOTE_SOCKET "/socket"
#define NOTE_VITEST_SCRIPT "/vitest.cjs"
// Task runners such as Turborepo pass the library on, but not the variable. Their tasks find the
// folder by this link, which has the id of one of their ancestors.
#define NOTE_FOLDER_LINK "/tmp/fueldbg-record-%d"

enum { NOTE_OUTER_FRAMES = 32 };

enum note_kind {
    NOTE_BEGINNING, // bytes about to be sent, which begin a request; a note_caller precedes them
    NOTE_SENDING,   // more of them
    NOTE_RECEIVING, // bytes of the reply, about to be read; none at the end of the connection
};

union note_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

// `size` bytes follow.
struct note {
    uint64_t kind;
    uint64_t exchange; // at a beginning: the last one on that descriptor, which is over, or 0
    uint64_t size;
    union note_address peer;
};

// All zeros, unless the program is one of cargo's tests.
struct note_thread {
    char name[64];
    uint64_t base;                      // where the program is loaded
    uint64_t frames[NOTE_OUTER_FRAMES]; // return addresses, outermost first; the rest are 0
};

struct note_caller {
    char program[PATH_MAX];
    struct note_thread sender, connector;
};

enum note_verdict {
    NOTE_ENOUGH, // tell no more of this exchange
    NOTE_MORE,
    NOTE_HOLD,      // keep the bytes back until this connection closes
    NOTE_HOLD_LONG, // the same, however long that takes
};

struct note_answer {
    uint64_t verdict;
    uint64_t exchange;
};
