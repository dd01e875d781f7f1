// Integers of up to 256 bits, between values and GMP.
#pragma once

#include <gmp.h>

#include "host/value/internal.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MP_INT, mpz_clear)

// Declares `mpz_ptr NAME`, which starts as 0 and is freed with its scope.
#define NUMBER(name)                                                                               \
    g_auto(MP_INT) name##_storage;                                                                 \
    mpz_init(&name##_storage);                                                                     \
    mpz_ptr name = &name##_storage

// The number of bits that the type's values have.
unsigned number_bits(const struct shape *shape);

// Reads a number, a bool or the address in a reference. Storage that is not set reads as 0.
bool number_read(struct value *value, mpz_ptr number, GError **error);

// NULL if the number does not fit the type.
struct value *number_to_value(struct value_context *context, const struct shape *shape,
                              mpz_srcptr number);
