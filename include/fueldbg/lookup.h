// Finds the source frames of an address in a fueldbg debug object. Link with -lfueldbg-lookup.
//
// Opening maps the file and reads only its headers. A query takes constant time for each frame,
// allocates nothing and changes nothing, so any number of threads may share one lookup.
//
//     struct fueldbg_frame frame;
//     enum fueldbg_lookup_status status = fueldbg_lookup_address(lookup, pc - is, &frame);
//     for (; status == FUELDBG_LOOKUP_OK; status = fueldbg_lookup_caller(lookup, &frame))
//         printf("%s at %s:%u\n", frame.function.data, frame.file.data, frame.line);
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct fueldbg_lookup;

enum fueldbg_lookup_status {
    FUELDBG_LOOKUP_OK,
    FUELDBG_LOOKUP_NOT_FOUND,    // no frame at that address, no more callers, or no such name
    FUELDBG_LOOKUP_SYSTEM_ERROR, // see errno
    FUELDBG_LOOKUP_NOT_ELF,
    FUELDBG_LOOKUP_NO_INDEX,    // an ELF file with no index of fueldbg's
    FUELDBG_LOOKUP_NEWER_INDEX, // written by a later release
    FUELDBG_LOOKUP_DAMAGED,
};

// Points into the object, and lives until it is closed. A NUL follows. Empty if unknown.
struct fueldbg_text {
    const char *data;
    size_t length;
};

// Lines and columns count from 1, and are 0 if unknown. Columns count bytes.
struct fueldbg_frame {
    struct fueldbg_text function;     // as in the source: Vec<T>::push
    struct fueldbg_text linkage_name; // the compiler's, for a function that was not inlined
    struct fueldbg_text file;
    uint32_t line, column;
    uint32_t discriminator; // tells apart inlined copies whose calls share a line
    bool inlined;           // whether fueldbg_lookup_caller has a frame to give

    uint32_t private_fields[4];
};

struct fueldbg_function {
    struct fueldbg_text file; // where its `fn` is
    uint32_t line;
    uint32_t low, high; // the addresses of this copy lie from low up to high
    bool contiguous;    // and leave none out
};

struct fueldbg_source {
    struct fueldbg_text text; // the whole file, as it was compiled
    uint32_t start, end;      // the bytes of the frame's expression; equal if unknown
};

// The file must not be changed in place while it is open. fueldbg itself only replaces objects.
enum fueldbg_lookup_status fueldbg_lookup_open(const char *path, struct fueldbg_lookup **ret);

// The data is not copied. It must be aligned to 8 bytes, and outlive the lookup.
enum fueldbg_lookup_status fueldbg_lookup_open_memory(const void *data, size_t size,
                                                      struct fueldbg_lookup **ret);

// Accepts NULL.
void fueldbg_lookup_close(struct fueldbg_lookup *lookup);

// In lower case, with no full stop. For FUELDBG_LOOKUP_SYSTEM_ERROR it describes errno.
const char *fueldbg_lookup_message(enum fueldbg_lookup_status status);

// The innermost frame at a byte offset into the bytecode. For a receipt, that is `pc - is`.
enum fueldbg_lookup_status fueldbg_lookup_address(const struct fueldbg_lookup *lookup,
                                                  uint64_t address, struct fueldbg_frame *ret);

// A release build merges functions that have the same code, and only the caller tells which of them
// is running. Number 0 is the frame of fueldbg_lookup_address. Each further number gives that of
// another such function, up to FUELDBG_LOOKUP_NOT_FOUND. This one makes a binary search.
enum fueldbg_lookup_status fueldbg_lookup_alternative(const struct fueldbg_lookup *lookup,
                                                      uint64_t address, uint32_t number,
                                                      struct fueldbg_frame *ret);

// A hint that the address will be looked up soon. In a large program, giving it for a few dozen
// addresses at a time lets their waits for memory overlap.
void fueldbg_lookup_prefetch(const struct fueldbg_lookup *lookup, uint64_t address);

// Replaces an inlined frame by the one that it was inlined into, at the call.
enum fueldbg_lookup_status fueldbg_lookup_caller(const struct fueldbg_lookup *lookup,
                                                 struct fueldbg_frame *frame);

// More about a frame that one of those two gave.
enum fueldbg_lookup_status fueldbg_lookup_function(const struct fueldbg_lookup *lookup,
                                                   const struct fueldbg_frame *frame,
                                                   struct fueldbg_function *ret);
enum fueldbg_lookup_status fueldbg_lookup_source(const struct fueldbg_lookup *lookup,
                                                 const struct fueldbg_frame *frame,
                                                 struct fueldbg_source *ret);

// Where a function that was not inlined starts, by linkage name or else by source name.
// This one takes time in proportion to the size of the program.
enum fueldbg_lookup_status fueldbg_lookup_name(const struct fueldbg_lookup *lookup,
                                               struct fueldbg_text name, uint64_t *address_ret);

#ifdef __cplusplus
}
#endif
