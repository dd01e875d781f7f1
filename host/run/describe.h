// What a stopped session shows, as parts of a record. The results live in the arena. Their values
// are copied to `keeper`, or if that is NULL are valid until the program moves.
#pragma once

#include "host/engine/stack.h"
#include "host/run/record.h"

struct run_output run_describe_output(const struct session *session, const struct event *event,
                                      struct arena *arena);

struct run_code *run_describe_code(const struct code *code, struct arena *arena);

struct run_position run_describe_position(const struct session *session, const struct frame *frame);

// `index` is that of a frame in session_stack. It has no variables.
struct run_frame run_describe_frame(struct session *session, size_t index, struct arena *arena,
                                    struct value_context *keeper);

// The session must be at a failure.
struct run_failure *run_describe_failure(struct session *session, bool all_variables,
                                         struct arena *arena, struct value_context *keeper);

// `0x01a4  sub $r1 $r2 $r3`, as the function of `scope` has it unless that is MODEL_NONE.
void run_append_instruction(GString *out, const struct code *code, uint32_t offset, uint32_t scope);
