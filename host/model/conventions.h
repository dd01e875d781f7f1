// How forc and its standard library work, with one row of data for each period of releases.
// Conversion picks the row and the object stores it, so nothing else asks for a version.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "host/model/library.h"

// A release 0.MINOR.PATCH as a number that sorts.
#define FORC_RELEASE(minor, patch) ((minor)*100 + (patch))

// In each of these, 0 stands for "not seen", which only `struct forc_signs` uses.

// How the comments in the listing's assembly name a call.
enum comment_style {
    COMMENTS_TERSE = 1, // `call f`; nor does the IR tell which spans of a chain are calls
    COMMENTS_TAGGED,    // `[call]: call f`
    COMMENTS_NAMED,     // `[call: f]: call function`
};

// How the IR writes and lays out types. Each style keeps what the one before it brought.
enum type_style {
    TYPES_FIRST = 1,    // a pointer is `ptr T` and a raw one `u64`; `()` and `!` take a byte
    TYPES_RAW_POINTERS, // a pointer is `__ptr T` and a raw one `ptr`
    TYPES_EMPTY_UNITS,  // `()` and `!` take no room
};

// What the back end does to the IR's instructions. Each does what the one before it does.
enum back_end {
    BACK_END_PLAIN = 1,
    BACK_END_FOLDS_BRANCHES, // a branch on a literal loses its other side
    BACK_END_SHORT_COPIES,   // a copy's size is part of the instruction, if it fits
    BACK_END_FOLDS_ARITHMETIC,
};

enum call_style {
    // The caller works out the return address, in instructions from $is, and then jumps.
    CALLS_BY_JUMP = 1,
    CALLS_BY_JAL, // the return address is one in memory
};

// How `forc test` comes to a test's first instruction.
enum test_entry {
    TEST_ENTRY_PATCH = 1, // a JI replaces the first instruction after the prelude
    TEST_ENTRY_MOVE_PC,   // the program runs up to its first function, and $pc is then moved
};

// The package that holds the operators and the codec.
enum operators_home { OPERATORS_IN_CORE = 1, OPERATORS_IN_STD };

// The registers that forc gives a fixed job.
struct register_roles {
    uint8_t last_saved;     // a callee keeps r16 to this one, and `locals`, as they were
    uint8_t first_argument; // the others count down from it
    uint8_t argument_count; // with more arguments than this, the last register points at the rest
    uint8_t locals, scratch, return_value, return_address, data_section;
};

struct conventions {
    uint32_t first_release; // a FORC_RELEASE; the period lasts until the next row's
    enum comment_style comments;
    enum type_style types;
    enum back_end back_end;
    uint32_t prelude_size; // in bytes
    enum call_style calls;
    enum test_entry test_entry;
    enum operators_home operators;
    struct key_hashing usual_hashing; // the model has that of the program
    const struct register_roles *registers;
};

// What a program shows of the compiler that built it.
struct forc_signs {
    enum comment_style comments;
    enum type_style types;
    uint32_t prelude_size;
    enum call_style calls;
    enum operators_home operators;
    uint32_t release; // if the compiler has told it
    enum back_end back_end;
};

// The periods from `first` to `last` lie side by side in one array.
struct period_range {
    const struct conventions *first, *last;
};

const struct conventions *conventions_latest(void);

// The period that holds a FORC_RELEASE, or the nearest.
const struct conventions *conventions_of_release(uint32_t release);

// The first and the last period that fit the signs, the release aside. NULL twice if none does.
struct period_range conventions_fitting(const struct forc_signs *signs);

// The period of the release if that fits the other signs, or else the last that does. Signs that
// fit none are taken for those of a release that is newer than all.
const struct conventions *conventions_choose(const struct forc_signs *signs);

// The library's function that the compiler calls on a value that is logged.
const char *conventions_log_encoder(const struct conventions *conventions);

// The FORC_RELEASE in a text such as `forc 0.66.4`; 0 if there is none, or the text is NULL.
uint32_t forc_release_parse(const char *text);

// The registers that a call leaves as they were, with a bit for each.
static inline uint64_t registers_kept_by_callee(const struct register_roles *roles)
{
    uint64_t general = (UINT64_C(1) << (roles->last_saved + 1)) - (UINT64_C(1) << 16);
    return general | UINT64_C(1) << roles->locals | UINT64_C(1) << roles->data_section;
}
