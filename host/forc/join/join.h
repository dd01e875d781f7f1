// The join of a listing's IR, which has the chains of inlined calls, with its assembly, which has
// the addresses. docs/conversion.md tells the method. Each stage fills more of `struct join`.
#pragma once

#include "host/forc/files/map.h"
#include "host/forc/join/flow.h"
#include "host/forc/listing/assembly.h"
#include "host/forc/listing/ir.h"

// Byte offsets in the file of a copy's function.
struct join_range {
    uint32_t start, end;
};

// One copy of a source function, compiled on its own or inlined. Parents come before children.
struct join_copy {
    const struct source *source;
    const struct sway_function *function;
    uint32_t parent;        // IR_NONE for a compiled function
    uint32_t depth;         // 0 for a compiled function
    uint32_t ir_function;   // the compiled function that it lies in
    struct join_range call; // the whole call, in the parent
    uint32_t name_start;    // of the callee's name or the operator, in the parent
    bool is_inferred;       // no chain records this call
    uint32_t scope;         // in the model; MODEL_NONE if no instruction came from this copy

    // From twins_separate.
    bool is_carried_over;       // the IR's spans are those of a function that it was merged with
    uint32_t stated_name_start; // `name_start` as those spans have it
    const char *choice; // if the call may be to other functions too: all their names, interned
};

enum join_evidence {
    JOIN_INFERRED,  // the IR has no metadata: placed by operands, neighbours and the source
    JOIN_COPY_ONLY, // the chain ends in a call or a declaration, so the range is inferred
    JOIN_SPAN,      // the chain ends in this range
    JOIN_CALL,      // the range is a call: one that stayed a call, found by chain or in the source
    JOIN_PASS,      // the range is the call of `callee`, and this stores one of its parameters
    JOIN_PARAMETER, // stores a parameter of the compiled function
};

// Where an IR instruction belongs.
struct join_place {
    uint32_t copy;
    struct join_range range;
    uint32_t at; // the byte that gives the line and column
    enum join_evidence evidence;
    // For JOIN_PASS: the inlined copy, or IR_NONE if nothing tells its function. See join_callee.
    uint32_t callee;
    // For a call whose chain lacks inner frames that were then found in the source: how many.
    uint32_t unstated_frames;
    bool is_revisit; // it lies in an earlier statement than the one that is running
};

struct join_loop {
    uint32_t header; // the block that each round starts in
    uint32_t copy;
    struct join_range keyword; // its `while` or `for`
};

// A further function of the source that has the code of one in the IR.
struct join_twin {
    uint32_t function, root;
    struct join_place *places; // from the function's first instruction
    struct join_loop *loops;
    uint32_t loop_count;
    uint32_t first_row;     // in the model
    struct join_twin *next; // of the same function
};

// Where a machine instruction came from.
struct join_origin {
    uint32_t function;    // in the IR; IR_NONE outside any function
    uint32_t instruction; // IR_NONE in a prologue or an epilogue
    uint32_t asm_line;    // IR_NONE unless it is a line of an asm block
    // Whether it only makes one of the IR instruction's constant operands, or serves a neighbour.
    bool is_helper;
    bool is_epilogue;
};

// Tells which functions a call in the source may be to, by its types.
struct join_resolver {
    // An array of struct item for the call that is named at byte `at`, or NULL if that is not
    // known.
    const GPtrArray *(*find)(void *user, const struct source *source,
                             const struct sway_function *function, uint32_t at);
    // The file of a function, which it loads if no span has named it.
    const struct source *(*load)(void *user, struct item *function);
    void *user;
};

struct join {
    struct arena *arena; // lives as long as the conversion
    const struct conventions *conventions;
    struct sources *sources;
    const struct listing_package *packages; // all that were compiled
    uint32_t package_count;
    const uint8_t *bytecode;
    size_t bytecode_size;
    const struct ir_module *module;
    struct assembly assembly;
    struct source_map map;
    // One for each of the IR's files; NULL for generated code whose text the listing lacks. The
    // listing keeps one generated text for each module, so a span may not fit the one that it
    // names.
    const struct source **files;
    struct join_resolver resolver;

    // From join_align.
    struct flow flow;
    struct join_origin *origins;      // one for each machine instruction
    const struct asm_function **code; // one for each IR function; NULL if it was not emitted
    // How many instructions should have an entry in the map, and how many have another or none.
    uint32_t mapped_count, mismapped_count;

    // From join_place.
    struct join_copy *copies;
    uint32_t copy_count;
    uint32_t *roots;           // the copy of each IR function
    struct join_place *places; // one for each IR instruction, constants and arguments too
    struct join_loop *loops;
    uint32_t loop_count;
    bool is_optimized;  // so that functions with the same code are merged
    GHashTable *traced; // the items of the functions that some span lies in

    struct join_twin **twins; // by IR function: the first, once twins_separate has found it
};

// Finds the IR instruction behind each machine instruction.
bool join_align(struct join *join, GError **error);

// Builds the tree of copies, and places every IR instruction in it.
bool join_place(struct join *join, GError **error);

// The place as `copy` sees it: the place itself, or the inlined call that leads to it. False if it
// is not in that copy or below it.
bool join_project(const struct join *join, struct join_place place, uint32_t copy,
                  struct join_place *place_ret);

// The copy that an IR_CALL leads to.
static inline uint32_t join_callee(const struct join *join, uint32_t call)
{
    uint32_t twin = join->places[call].callee;
    return twin != IR_NONE ? twin : join->roots[join->module->instructions[call].target];
}

// Fills the model's functions, scopes, rows and tests, and each copy's `scope`.
void join_fill_model(struct join *join, struct model *model);
