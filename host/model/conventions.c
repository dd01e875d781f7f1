#include "host/model/conventions.h"

#include <glib.h>
#include <string.h>

static const struct register_roles roles = {
    .last_saved = 52,
    .first_argument = 58,
    .argument_count = 6,
    .locals = 59,
    .scratch = 60,
    .return_value = 61,
    .return_address = 62,
    .data_section = 63,
};

// Objects store a row's first release, so a row may be added but none may be taken away.
// forc 0.66.4 took back the longer prelude of 0.66.3, and 0.66.5 brought it again.
// clang-format off
static const struct conventions periods[] = {
    {FORC_RELEASE(61, 0), COMMENTS_TERSE, TYPES_FIRST, BACK_END_PLAIN,
     24, CALLS_BY_JUMP, TEST_ENTRY_PATCH, OPERATORS_IN_CORE, {KEYS_PLAIN, true}, &roles},
    {FORC_RELEASE(63, 0), COMMENTS_TAGGED, TYPES_FIRST, BACK_END_PLAIN,
     24, CALLS_BY_JUMP, TEST_ENTRY_PATCH, OPERATORS_IN_CORE, {KEYS_PLAIN, true}, &roles},
    {FORC_RELEASE(66, 3), COMMENTS_TAGGED, TYPES_FIRST, BACK_END_PLAIN,
     32, CALLS_BY_JUMP, TEST_ENTRY_PATCH, OPERATORS_IN_CORE, {KEYS_PLAIN, true}, &roles},
    {FORC_RELEASE(66, 4), COMMENTS_TAGGED, TYPES_FIRST, BACK_END_PLAIN,
     24, CALLS_BY_JUMP, TEST_ENTRY_PATCH, OPERATORS_IN_CORE, {KEYS_PLAIN, true}, &roles},
    {FORC_RELEASE(66, 5), COMMENTS_TAGGED, TYPES_FIRST, BACK_END_PLAIN,
     32, CALLS_BY_JUMP, TEST_ENTRY_PATCH, OPERATORS_IN_CORE, {KEYS_PLAIN, true}, &roles},
    {FORC_RELEASE(66, 6), COMMENTS_TAGGED, TYPES_FIRST, BACK_END_PLAIN,
     32, CALLS_BY_JUMP, TEST_ENTRY_MOVE_PC, OPERATORS_IN_CORE, {KEYS_PLAIN, true}, &roles},
    {FORC_RELEASE(67, 0), COMMENTS_TAGGED, TYPES_FIRST, BACK_END_PLAIN,
     32, CALLS_BY_JUMP, TEST_ENTRY_MOVE_PC, OPERATORS_IN_STD, {KEYS_PLAIN, false}, &roles},
    {FORC_RELEASE(68, 3), COMMENTS_TAGGED, TYPES_FIRST, BACK_END_FOLDS_BRANCHES,
     32, CALLS_BY_JUMP, TEST_ENTRY_MOVE_PC, OPERATORS_IN_STD, {KEYS_PLAIN, false}, &roles},
    {FORC_RELEASE(69, 1), COMMENTS_TAGGED, TYPES_FIRST, BACK_END_FOLDS_BRANCHES,
     32, CALLS_BY_JAL, TEST_ENTRY_MOVE_PC, OPERATORS_IN_STD, {KEYS_PLAIN, false}, &roles},
    {FORC_RELEASE(69, 2), COMMENTS_TAGGED, TYPES_RAW_POINTERS, BACK_END_SHORT_COPIES,
     32, CALLS_BY_JAL, TEST_ENTRY_MOVE_PC, OPERATORS_IN_STD, {KEYS_PLAIN, false}, &roles},
    {FORC_RELEASE(70, 0), COMMENTS_TAGGED, TYPES_RAW_POINTERS, BACK_END_SHORT_COPIES,
     32, CALLS_BY_JAL, TEST_ENTRY_MOVE_PC, OPERATORS_IN_STD, {KEYS_COUNTED, false}, &roles},
    {FORC_RELEASE(70, 3), COMMENTS_TAGGED, TYPES_EMPTY_UNITS, BACK_END_SHORT_COPIES,
     32, CALLS_BY_JAL, TEST_ENTRY_MOVE_PC, OPERATORS_IN_STD, {KEYS_COUNTED, false}, &roles},
    {FORC_RELEASE(71, 0), COMMENTS_NAMED, TYPES_EMPTY_UNITS, BACK_END_FOLDS_ARITHMETIC,
     32, CALLS_BY_JAL, TEST_ENTRY_MOVE_PC, OPERATORS_IN_STD, {KEYS_COUNTED, false}, &roles},
};
// clang-format on

const struct conventions *conventions_latest(void)
{
    return &periods[G_N_ELEMENTS(periods) - 1];
}

const struct conventions *conventions_of_release(uint32_t release)
{
    const struct conventions *period = conventions_latest();
    while (period > periods && period->first_release > release)
        period--;
    return period;
}

static bool agrees(uint32_t sign, uint32_t convention)
{
    return sign == 0 || sign == convention;
}

static bool fits(const struct conventions *period, const struct forc_signs *signs)
{
    return agrees(signs->comments, period->comments) && agrees(signs->types, period->types) &&
           agrees(signs->back_end, period->back_end) &&
           agrees(signs->prelude_size, period->prelude_size) &&
           agrees(signs->calls, period->calls) && agrees(signs->operators, period->operators);
}

struct period_range conventions_fitting(const struct forc_signs *signs)
{
    struct period_range range = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(periods); i++) {
        if (fits(&periods[i], signs))
            range = (struct period_range){range.first ? range.first : &periods[i], &periods[i]};
    }
    return range;
}

const struct conventions *conventions_choose(const struct forc_signs *signs)
{
    const struct conventions *told = conventions_of_release(signs->release);
    if (signs->release && fits(told, signs))
        return told;
    // A user's package may be called `core`, and an asm block may hold any jump.
    struct forc_signs firm = *signs;
    firm.operators = 0;
    firm.back_end = 0;
    const struct conventions *last = conventions_fitting(signs).last;
    last = last ? last : conventions_fitting(&firm).last;
    return last ? last : conventions_latest();
}

const char *conventions_log_encoder(const struct conventions *conventions)
{
    return conventions->first_release < FORC_RELEASE(71, 0) ? "encode" : "encode_allow_alias";
}

uint32_t forc_release_parse(const char *text)
{
    enum { LIMIT = 10000 };
    char *at = text ? strpbrk(text, "0123456789") : NULL;
    uint64_t parts[3];
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (!at || (i > 0 && *at++ != '.') || !g_ascii_isdigit(*at))
            return 0;
        uint64_t part = g_ascii_strtoull(at, &at, 10);
        parts[i] = MIN(part, LIMIT);
    }
    return (uint32_t)FORC_RELEASE(parts[0] ? LIMIT : parts[1], MIN(parts[2], 99));
}
