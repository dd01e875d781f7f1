// Reading one query, as each of the two tools does.
#pragma once

#include "host/addr2line/answer.h"

// The length of the byte order mark at the start of the text, or 0.
static inline size_t query_mark_length(const char *text)
{
    return text[0] == '\xef' && text[1] == '\xbb' && text[2] == '\xbf' ? 3 : 0;
}

// A hexadecimal address, or NAME[+OFFSET]. Anything else counts as address 0.
uint64_t query_parse_gnu(const struct fueldbg_lookup *lookup, const char *line);

// Quickly, and right only for a plain number: `base` is that of one with no 0x.
uint64_t query_guess_address(const char *line, unsigned base);

// [CODE|DATA|FRAME] [OBJECT] WORD, with the object only if `query` has none yet. Gives the word.
struct fueldbg_text query_parse_llvm(const char *line, struct address_query *query);

// A decimal number, or one that starts with 0x, 0b, 0o or 0.
bool query_parse_llvm_number(struct fueldbg_text word, uint64_t *value_ret);

// NAME[+OFFSET], where the name is that of a function that was not inlined.
bool query_parse_name(const struct fueldbg_lookup *lookup, const char *text, uint64_t *address_ret);
