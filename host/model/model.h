// The debug model: what is known about one compiled program. Immutable once built.
//
// Addresses are byte offsets into the bytecode. Lines and columns count from 1, and columns count
// bytes, as forc's do. Entities refer to each other by index, with MODEL_NONE for "none".
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/arena.h"
#include "common/error.h"
#include "host/model/library.h"

#define MODEL_NONE UINT32_MAX

enum { MODEL_INSTRUCTION_SIZE = 4, MODEL_HASH_SIZE = 32 };

enum { SOURCE_SIZE_LIMIT = 16 << 20 };

enum program_kind {
    PROGRAM_UNKNOWN,
    PROGRAM_SCRIPT,
    PROGRAM_CONTRACT,
    PROGRAM_PREDICATE,
    PROGRAM_LIBRARY,
};

enum file_origin {
    ORIGIN_USER,
    ORIGIN_STANDARD_LIBRARY,
    ORIGIN_GENERATED, // <generated>/N.sw
};

struct model_file {
    const char *path;       // absolute, but for generated code
    const char *short_path; // as shown to users: relative to its package, as in src/money.sw
    const char *text;       // as compiled; NULL if it was not to be had
    uint32_t size;
    enum file_origin origin;
};

struct model_position {
    uint32_t file;       // MODEL_NONE if unknown
    uint32_t line;       // 0 if unknown
    uint32_t column;     // 0 if unknown
    uint32_t start, end; // the expression's bytes in the file; empty if unknown
};

// A function of the source, shared by its compiled and inlined copies.
struct model_function {
    const char *name;                  // Vec<T>::push
    struct model_position declaration; // at its `fn`, spanning the whole function
    uint32_t last_line;
};

// One copy of a function: compiled on its own (no parent) or inlined into its parent.
// A parent comes before its children. The copy's extent is the rows in it or below it.
struct model_scope {
    uint32_t function;
    uint32_t parent;
    const char *linkage_name;      // the compiler's name for a compiled copy, else NULL
    struct model_position call;    // in the parent: at the callee's name, spanning the whole call
    uint32_t discriminator;        // tells apart copies whose calls share a line
    uint32_t low, high;            // the lowest address, and the end of the highest
    const struct model_twin *twin; // that it is part of, or NULL
};

// A further function of the source at the addresses of a compiled one. See twins.h.
struct model_twin {
    uint32_t scope;
    uint32_t low, high;
    uint32_t first_row; // in `rows`, for the address `low`
};

// Which of the functions that share its target a call is to.
struct model_twin_call {
    uint32_t row;
    uint32_t callee; // a compiled scope
};

enum row_kind { ROW_CODE, ROW_PROLOGUE, ROW_EPILOGUE, ROW_NO_MAP };

enum row_flag {
    // Where stepping stops and line breakpoints go. The statement may belong to an outer frame,
    // when it opens with an inlined call: see statement_scope.
    ROW_STATEMENT = 1 << 0,
    ROW_CALL = 1 << 1, // a local call that stayed one, or a contract call
};

struct model_row {
    uint32_t scope;                 // innermost; MODEL_NONE outside any known function
    struct model_position position; // in that scope's function
    // With ROW_STATEMENT: the outermost scope, from `scope` up, in which a statement starts here.
    // One starts in each scope between the two as well.
    uint32_t statement_scope;
    uint16_t discriminator;
    uint8_t kind;  // enum row_kind
    uint8_t flags; // enum row_flag
};

enum test_expectation { TEST_RETURNS, TEST_REVERTS, TEST_REVERTS_WITH_CODE };

struct model_test {
    const char *name;
    uint32_t scope;
    uint32_t entry; // the address of its first instruction
    enum test_expectation expectation;
    uint64_t revert_code;
};

struct model_cache;
struct variable_table;

struct model {
    struct arena *arena; // owns what the model points to

    const char *name; // the package's
    enum program_kind kind;
    bool has_frames; // false for a plain line table, which has no functions or scopes
    const struct conventions *conventions; // of the compiler that built it; never NULL
    struct key_hashing hashing;
    uint32_t forc_release; // a FORC_RELEASE; 0 if conversion was not told

    const uint8_t *bytecode;
    uint32_t bytecode_size;
    uint8_t code_hash[MODEL_HASH_SIZE]; // leaves out the configurables
    const char *abi;                    // forc's JSON, or NULL

    struct model_file *files;
    struct model_function *functions;
    struct model_scope *scopes;
    struct model_row *rows; // one per instruction before the data section: rows[address / 4]
    struct model_test *tests;
    uint32_t file_count, function_count, scope_count, row_count, test_count;

    struct model_twin *twins;           // in order of address
    struct model_twin_call *twin_calls; // in order of row
    uint32_t twin_count, twin_call_count, twin_row_count;

    // Read them with model_variables. A maker sets one of the two, and the arena owns the table.
    const struct variable_table *variables;
    const struct variable_table *(*load_variables)(const struct model *model, GError **error);

    GBytes *object;   // the debug object that it was loaded from, or NULL
    const char *path; // of that object, or NULL
    bool is_brief;    // it will not outlive that file, and may read it again

    struct model_cache *cache;
};

// An empty model with its arena. Models are counted references, safe to share between threads.
struct model *model_create(void);
struct model *model_ref(const struct model *model);
void model_destroy(struct model *model); // drops one reference
AUTOPTR(model, model_destroy)

// A maker's last step. Fills in what follows from the rest: the code hash, the scopes' extents,
// and the discriminators of scopes and rows. Then checks the whole with model_validate.
// Scopes keep their indexes; one with no instruction gets low == high, and no view shows it.
bool model_finish(struct model *model, GError **error);

// NULL outside the instructions. Where functions share the code, twins.h has the others' rows.
static inline const struct model_row *model_row_at(const struct model *model, uint64_t address)
{
    uint64_t index = address / MODEL_INSTRUCTION_SIZE;
    return index < model->row_count ? &model->rows[index] : NULL;
}

static inline const struct model_function *model_function_of(const struct model *model,
                                                             uint32_t scope)
{
    return &model->functions[model->scopes[scope].function];
}

// Whether the file is not the user's own: the standard library, generated code, or MODEL_NONE.
static inline bool model_file_is_library(const struct model *model, uint32_t file)
{
    return file == MODEL_NONE || model->files[file].origin != ORIGIN_USER;
}

// The same, for the file that declares the scope's function.
static inline bool model_scope_is_library(const struct model *model, uint32_t scope)
{
    return model_file_is_library(model, model_function_of(model, scope)->declaration.file);
}

// Whether two rows are of one kind, in one scope, and at one line and column.
static inline bool model_rows_match(const struct model_row *a, const struct model_row *b)
{
    return a->position.file == b->position.file && a->position.line == b->position.line &&
           a->position.column == b->position.column && a->scope == b->scope && a->kind == b->kind;
}

// The compiled function that holds the scope. MODEL_NONE gives MODEL_NONE.
uint32_t model_root_of(const struct model *model, uint32_t scope);

// Whether `inner` is `outer` or lies below it.
bool model_scope_holds(const struct model *model, uint32_t outer, uint32_t inner);

// Where `row` is as the frame of `scope` sees it: its own position, or that of the inlined call
// that leads to it. NULL if the row is not in that scope or below it.
const struct model_position *model_position_in(const struct model *model,
                                               const struct model_row *row, uint32_t scope);

// 0 for a file with no text.
uint32_t model_line_count(const struct model *model, uint32_t file);

// A line of the file's text, without its LF or CRLF, and with no NUL after it. NULL if the text or
// the line is not there.
const char *model_line_text(const struct model *model, uint32_t file, uint32_t line,
                            size_t *length_ret);

// Types and variables, read on first use. NULL with no error if the model has none.
const struct variable_table *model_variables(const struct model *model, GError **error);
