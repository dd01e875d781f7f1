#include "host/value/number.h"

unsigned number_bits(const struct shape *shape)
{
    return shape->kind == TYPE_UNSIGNED ? shape->count : shape->size * 8;
}

bool number_read(struct value *value, mpz_ptr number, GError **error)
{
    uint8_t bytes[WIDE_SIZE] = {0};
    g_autoptr(GError) failure = NULL;
    if (!value_read(value, 0, value->shape->size, bytes, &failure) &&
        failure->code != VALUE_UNSET) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    mpz_import(number, value->shape->size, 1, 1, 1, 0, bytes);
    return true;
}

struct value *number_to_value(struct value_context *context, const struct shape *shape,
                              mpz_srcptr number)
{
    size_t bits = mpz_sizeinbase(number, 2);
    if (mpz_sgn(number) < 0 || bits > number_bits(shape))
        return NULL;
    uint8_t bytes[WIDE_SIZE] = {0};
    mpz_export(bytes + shape->size - (bits + 7) / 8, NULL, 1, 1, 1, 0, number);
    return value_from_bytes(context, shape, bytes);
}

static bool read_scalar(struct value *value, mpz_ptr number, GError **error)
{
    const struct shape *shape = value->shape;
    if (!shape_is_number(shape) && shape->kind != TYPE_BOOL && shape->kind != TYPE_REFERENCE)
        return error_fail(error, "`%s` has type %s, but a number or a bool is needed", value->path,
                          shape->name);
    g_autoptr(GError) failure = NULL;
    return number_read(value, number, &failure) ||
           error_fail(error, "`%s` is <%s>", value->path, failure->message);
}

bool value_to_word(struct value *value, uint64_t *word, GError **error)
{
    NUMBER(number);
    if (!read_scalar(value, number, error))
        return false;
    if (mpz_sizeinbase(number, 2) > 64)
        return error_fail(error, "`%s` does not fit in 64 bits", value->path);
    *word = 0;
    mpz_export(word, NULL, 1, sizeof *word, 0, 0, number);
    return true;
}

bool value_to_bool(struct value *value, bool *truth, GError **error)
{
    NUMBER(number);
    if (!read_scalar(value, number, error))
        return false;
    *truth = mpz_sgn(number) != 0;
    return true;
}
