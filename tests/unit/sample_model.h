// Models made up for tests, not yet finished.
#pragma once

#include "host/model/model.h"

enum sample_scope { SAMPLE_MAIN, SAMPLE_FIRST_TWICE, SAMPLE_SECOND_TWICE, SAMPLE_ADD };

// Eight instructions for this file, whose second line ends in CRLF:
//
//     fn add(a: u64) -> u64 { a + 1 } // é
//     fn twice(a: u64) -> u64 { add(a) }
//     fn main() -> u64 {
//         twice(1) + twice(2)
//     }
//
// Their scopes are: none, main, first twice, its add, second twice, first twice, main, main.
struct model *sample_model_small(void);

// Any shape that a model may have: scopes in many pieces or none, gaps, files with no text.
struct model *sample_model_random(uint32_t seed);

// One function of these instructions.
struct model *sample_model_of_code(const uint32_t *words, uint32_t count);

// One instruction, in calls inlined to that depth.
struct model *sample_model_nested(uint32_t depth);

// Fails the test unless model_finish agrees. Returns the model.
struct model *sample_model_finish(struct model *model);
