// Going from one handler to the next costs more than most ops do, so a handler runs a sequence of
// them: a few SETs, and then one op or one of the common runs below. Every op can begin a sequence,
// and its handler is chosen when it first does.
#pragma once

#include "firmware-sim/vm/fast.h"

enum { MOST_LEADING_SETS = 4, LONGEST_RUN = 6, LONGEST_SEQUENCE = MOST_LEADING_SETS + LONGEST_RUN };

// A handler's number is that of its row times this, plus its leading SETs. There is a row for each
// kind of op that can stand alone, and then one for each run.
enum { HANDLERS_IN_ROW = MOST_LEADING_SETS + 1 };
enum {
    HANDLER_CHOOSE = FAST_UNTRANSLATED * HANDLERS_IN_ROW,
    HANDLER_LEAVE = FAST_LEAVE * HANDLERS_IN_ROW,
    HANDLER_WITH_PC, // sets $pc for one op that reads it
};

// clang-format off

// To use RUNS, define RUN(name, steps) and STEP(kind).
#define RUN2(a, b) RUN(a##_##b, STEP(a) STEP(b))
#define RUN3(a, b, c) RUN(a##_##b##_##c, STEP(a) STEP(b) STEP(c))
#define RUN4(a, b, c, d) RUN(a##_##b##_##c##_##d, STEP(a) STEP(b) STEP(c) STEP(d))
#define RUN5(a, b, c, d, e) \
    RUN(a##_##b##_##c##_##d##_##e, STEP(a) STEP(b) STEP(c) STEP(d) STEP(e))
#define RUN6(a, b, c, d, e, f) \
    RUN(a##_##b##_##c##_##d##_##e##_##f, STEP(a) STEP(b) STEP(c) STEP(d) STEP(e) STEP(f))

// forc copies a value from one local to the next. Older releases set the size each time.
#define RUNS_OF_PUT(put) \
    RUN4(LOCAL, put, LOCAL, put) RUN2(LOCAL, put) \
    RUN6(LOCAL, SET, put, LOCAL, SET, put) RUN3(LOCAL, SET, put)
#define RUNS_OF_SHORT_PUT(put, other, another, last) \
    RUN6(LOCAL, put, LOCAL, put, LOCAL, put) RUN4(LOCAL, put, LOCAL, other) \
    RUN4(LOCAL, put, LOCAL, another) RUN4(LOCAL, put, LOCAL, last) RUN3(LOCAL, put, LOAD) \
    RUN3(STORE, LOCAL, put) RUNS_OF_PUT(put)

#define RUNS_OF_COMPARISON(compare) \
    RUN3(compare, BRANCH, GOTO) RUN2(compare, BRANCH) RUN3(compare, SET, BRANCH)

// What forc's code does most often. The first that fits is taken.
#define RUNS \
    RUNS_OF_SHORT_PUT(PUT_1, PUT_2, PUT_3, PUT_4) RUNS_OF_SHORT_PUT(PUT_2, PUT_1, PUT_3, PUT_4) \
    RUNS_OF_SHORT_PUT(PUT_3, PUT_1, PUT_2, PUT_4) RUNS_OF_SHORT_PUT(PUT_4, PUT_1, PUT_2, PUT_3) \
    RUNS_OF_PUT(PUT_5) RUNS_OF_PUT(PUT_6) RUNS_OF_PUT(PUT_9) \
    RUN2(COPY_2, COPY_2) RUN3(COPY_2, SET, COPY_2) RUN3(COPY_2, LOCAL, PUT_2) \
    RUN2(COPY_3, COPY_3) RUN3(COPY_3, SET, COPY_3) RUN3(COPY_3, LOCAL, PUT_3) \
    RUN3(COPY_4, SET, COPY_4) RUN4(COPY_4, LOCAL, SET, PUT_4) \
    RUNS_OF_COMPARISON(EQ) RUNS_OF_COMPARISON(LT) RUNS_OF_COMPARISON(GT) RUN2(BRANCH, GOTO) \
    RUN4(LOAD, LOAD, EQ, BRANCH) RUN3(LOAD, LOAD, LOAD) RUN3(LOAD, LOAD, ADD) RUN2(LOAD, LOAD) \
    RUN3(LOAD, EQ, BRANCH) RUN2(LOAD, LW) RUN2(LOAD, MULI) RUN3(LOAD, SET, STORE) \
    RUN3(STORE, STORE, STORE) RUN2(STORE, STORE) RUN3(STORE, LOAD, LOAD) RUN2(STORE, LOAD) \
    RUN4(STORE, SET, STORE, STORE) RUN3(STORE, SET, STORE) RUN2(STORE, LW) \
    RUN2(LW, LW) RUN2(LW, ADD) RUN2(SW, SW) RUN2(SW, GOTO) RUN2(LB, BRANCH) RUN2(MULI, ADD) \
    RUN2(ADD, STORE) RUN2(ADD, SW) RUN2(ADD, SB) RUN2(ADD, LW) RUN2(ADD, LB) \
    RUN3(PUSH, FRAME, CFEI) RUN4(CFSI, SET, POP, JAL) RUN3(CFSI, POP, JAL) RUN2(POP, JAL) \
    RUN4(OFFSET, TO_INDEX, TO_LINK, GOTO) RUN4(PUSH, PUSH_ONE, FRAME, CFEI) RUN3(PUSH, PUSH_ONE, FRAME) \
    RUN5(CFSI, SET, POP_ONE, POP, JMP) RUN3(POP_ONE, POP, JMP)

// clang-format on

// For an op that has been translated.
void sequence_choose(const struct translated_code *code, size_t index);

// Has the handlers of these ops chosen again, as a trap has come or gone ahead of them.
void sequences_forget(const struct translated_code *code, size_t first, size_t after);
