// What the stages of the recovery share. They work on one compiled function at a time, callers
// first: evidence_gather, then infer_types and bind_values for each copy in it, then
// locate_variables.
#pragma once

#include "host/forc/variables/fold.h"
#include "host/forc/variables/layout.h"
#include "host/forc/variables/memory.h"
#include "host/forc/variables/registers.h"

// Something in the IR that equals a symbol.
struct symbol_fact {
    enum { FACT_VALUE, FACT_CONSTANT, FACT_MEMORY, FACT_SEEN } kind;
    uint32_t value; // IR_NONE for a constant that `pointer` points at
    // FACT_SEEN: the one instruction before which it is known to be where `pointer` or `value`
    // points. That memory may be used again.
    uint32_t use;
    struct memory_pointer pointer;
    struct memory_moment since; // but for FACT_VALUE, it holds where this dominates
    struct symbol_fact *next;
};

// A symbol that lies within another.
struct symbol_part {
    uint32_t offset;
    struct symbol *symbol;
    const char *name; // of a member that the source reads; NULL for a value that was put there
    struct symbol_part *next;
};

// A value that the source computes. It never changes: an assignment gives a variable another
// symbol.
struct symbol {
    struct term *type;
    struct symbol_fact *facts;
    uint32_t fact_count;
    bool is_constant;
    uint64_t constant;
    const char *wide_literal; // the digits of a b256 or u256
    const char *ir_constant;  // as the IR prints it
    struct symbol *same;  // another name for it: what an inlined call returns, or a field's value
    struct symbol *whole; // of which it lies at `offset`
    uint32_t offset;
    struct symbol_part *parts;
    // After an assignment to a field: the variable's symbol before it, which has all other bytes.
    struct symbol *before;
    uint32_t changed_start, changed_end;
    const struct location *global; // where it is read from: a configurable, or a LOCATION_NAMED
    struct meeting *meeting;       // if it is one of several, by the way that the program came
    uint64_t search;               // the last that came by it
};

enum meeting_kind { MEETING_BRANCHES, MEETING_LOOP_HEAD, MEETING_LOOP_EXIT };

// Where ways through the source meet, with a different symbol on each.
struct meeting {
    enum meeting_kind kind;
    const struct instance *instance;
    const struct syntax *node; // the `if`, `match` or loop
    struct symbol *symbol;
    GArray *ways;         // of struct symbol *, in the order of the source
    bool is_alone;        // it is the node's value, and the node assigns nothing
    struct meeting *next; // in the same compiled function, the inner and earlier ones first
};

struct version {
    uint32_t start;        // the byte of the source from which it holds
    struct symbol *symbol; // NULL while a call may be changing the variable
};

// A variable of the source, in one copy of its function.
struct binding {
    const struct syntax_variable *variable;
    struct term *type;
    struct memory_object *slot; // the local that the compiler declared for it
    bool slot_is_pointer;
    uint32_t pointer;       // for a `ref mut` parameter, the IR_ARGUMENT that points at it
    struct binding *lender; // for an inlined parameter, the caller's variable that it is part of
    uint32_t lent_offset;
    struct version *versions; // by start
    uint32_t version_count, version_capacity;
    struct symbol *current;
    uint32_t visitor;
};

// What is known of a node of the syntax, in one copy of its function.
struct meaning {
    struct term *type;
    struct symbol *symbol;
    struct item *callee;
    const struct environment *callee_generics;
    // The IR's call, its arithmetic for an operator, or what an intrinsic or an asm block became.
    uint32_t operation, operation_count;
    uint32_t inlined_count;
    struct memory_object *kept_in; // a local that holds the node's value at `kept_at`
    uint32_t kept_at;
    const struct ir_instruction *global; // the IR_GET_GLOBAL of a constant
    const struct binding *receiver;      // the variable that a `let` makes of the node's value
};

// An assignment to a variable, or a call that may make one.
struct mutation {
    struct binding *binding;
    uint32_t at;
};

// A copy of a function.
struct instance {
    const struct join_copy *copy;
    struct instance *parent;
    struct item *item;
    struct syntax_function *syntax;
    const struct syntax *call; // in the parent, if it is written there
    struct type_scope scope;
    struct term *result;
    struct meaning *meanings;   // by node
    struct binding *bindings;   // by variable
    struct mutation *mutations; // in the order of the source
    uint32_t mutation_count;
    struct instance *next; // in the same compiled function; parents come first
    GArray *runs;          // while its variables are being located
};

struct recovery {
    const struct join *join;
    const struct ir_module *module;
    const struct model *model;
    const struct model_row *rows;  // by instruction, as the function in hand has them
    const struct join_loop *loops; // of that function
    uint32_t loop_count;
    struct arena *arena;
    struct arena
        *scratch; // for meanings, bindings and symbols, which die with their function's turn
    struct declarations *declarations;
    struct variable_table *table;
    struct layouts *layouts;
    struct memory memory;
    struct register_tracker *registers;
    struct globals *globals;
    struct instance *instances; // by copy
    struct instance **by_scope;
    GArray *passed[REG_COUNT];  // struct location, of what each register points at in calls
    GHashTable *wide_constants; // from their text to where the pool holds them
    GHashTable *piece_lists;    // the same, from their bytes
    uint64_t searches;
    struct meeting *meetings, **last_meeting; // of the function in hand
};

static inline struct meaning *meaning_of(const struct instance *instance, const struct syntax *node)
{
    return &instance->meanings[node->id];
}

// recover.c

// Gives the instance its meanings and bindings, of which nothing is known yet.
void instance_prepare(struct recovery *recovery, struct instance *instance);

// evidence.c

// Ties the calls, operations and locals of a compiled function to the syntax of its copies.
void evidence_gather(struct recovery *recovery, uint32_t function);
// The call in the source that an IR_CALL was made for, or NULL.
struct meaning *evidence_of_call(const struct recovery *recovery, uint32_t call);
const struct syntax *evidence_node_of_call(const struct recovery *recovery, uint32_t call);
// The assignment that a store or a copy was made for, or NULL.
const struct syntax *evidence_node_of_write(const struct recovery *recovery, uint32_t write);

// homes.c

// Gives a slot to the mutable variables that the compiler has moved into another local. Call it
// once the function's types are inferred.
void homes_infer(struct recovery *recovery, uint32_t function);

// infer.c

void infer_types(struct recovery *recovery, struct instance *instance);
// Whether the call may change its argument of this number.
bool call_may_change(const struct recovery *recovery, const struct meaning *call,
                     uint32_t argument);

// infer_call.c: the arguments have their types already.

struct term *infer_call(struct recovery *recovery, struct instance *instance,
                        const struct syntax *node);
// The type of a constant, a configurable or a variant with no payload.
struct term *infer_path(struct recovery *recovery, struct instance *instance,
                        const struct syntax *path);
// The functions of this name that a call or an operator may be to, as far as its types tell. `node`
// may also be a `for`, or NULL with no instance.
GPtrArray *infer_callees(struct recovery *recovery, const struct instance *instance,
                         const struct syntax *node, const char *name);
// The generic arguments that such a call gives one of them.
const struct environment *infer_generics(struct recovery *recovery, const struct instance *instance,
                                         const struct syntax *node, struct item *function);
// What the method `next` of an iterator yields.
struct term *infer_iterator_item(struct recovery *recovery, struct term *iterator);

// fit.c

// Fills the term's holes from the IR's type, and tells whether the two then agree.
bool type_fits(struct recovery *recovery, struct term *term, const struct ir_type *layout);

// bind_copy.c

void bind_values(struct recovery *recovery, struct instance *instance);

// meetings.c

// Ties the function's meetings to the parameters of blocks, where their ways agree.
void meetings_tie(struct recovery *recovery, uint32_t function);

// symbol.c

struct symbol *symbol_create(struct recovery *recovery, struct term *type);
struct symbol *symbol_of_literal(struct recovery *recovery, struct term *type, const char *literal);
// The field, element or payload of this name.
struct symbol *symbol_member(struct recovery *recovery, struct symbol *whole, const char *name,
                             struct term *type);
// Notes that it is what this expression gives, wherever it is evaluated.
void symbol_add_name(struct recovery *recovery, struct symbol *symbol, const char *expression);
// Notes that a value was put at that offset.
void symbol_put(struct recovery *recovery, struct symbol *whole, uint32_t offset,
                struct symbol *part);
// What was put at those bytes of the whole, or else a new part of the type that is written there.
struct symbol *symbol_part_at(struct recovery *recovery, struct symbol *whole, uint32_t offset,
                              const struct ir_type *written);
// NULL if the type is not known well enough.
const struct type *symbol_layout(struct recovery *recovery, const struct symbol *symbol);
// Notes that instruction `use` has `value` for the symbol: the value itself, or a pointer to it.
void symbol_add_value(struct recovery *recovery, struct symbol *symbol, uint32_t value,
                      uint32_t use);
// Notes that the value is the symbol, whatever its type.
void symbol_add_word(struct recovery *recovery, struct symbol *symbol, uint32_t value);
void symbol_add_object(struct recovery *recovery, struct symbol *symbol,
                       struct memory_object *object, uint32_t use);
// The same for what lies at `offset` in the object, whose type the caller has checked.
void symbol_add_part(struct recovery *recovery, struct symbol *symbol, struct memory_object *object,
                     uint32_t offset, uint32_t use);
// An element of an array. It is found through the array only if the index is a constant.
struct symbol *symbol_element(struct recovery *recovery, struct symbol *array,
                              const struct symbol *index, struct term *type);
// The offset of a member of the type. False if the type is not known well enough.
bool member_offset(struct recovery *recovery, struct term *whole, const char *name,
                   uint32_t *offset_ret);

// locate.c

// Adds the variables of the compiled function and of all copies in it to the table.
void locate_variables(struct recovery *recovery, uint32_t function);

// passed.c

// Notes what a function passes in its calls, once its registers have been traced.
void passed_note_calls(struct recovery *recovery, const struct asm_function *code);
void passed_add_variables(struct recovery *recovery);

// constants.c

// Reads a constant as the IR prints it, `u64 5`, or as the source does, into a location.
bool constant_from_ir(struct recovery *recovery, const char *text, struct location *location);
bool constant_from_literal(struct recovery *recovery, const char *literal, uint32_t size,
                           struct location *location);

// globals.c

struct globals *globals_read(struct recovery *recovery);
struct key_hashing globals_key_hashing(const struct globals *globals);
// Tells the symbol of a path what is known of the constant or the configurable that it names.
// `item` is NULL if no source declares it.
void globals_describe(const struct globals *globals, const struct module *user,
                      const struct syntax *path, const struct item *item, struct symbol *symbol);
// The constant that an IR_GET_GLOBAL points at, as the IR prints it; NULL if it is not known.
const char *globals_value(const struct globals *globals, const struct ir_instruction *access);
// Adds constants, configurables and storage fields to the table.
void globals_add_variables(struct globals *globals);
