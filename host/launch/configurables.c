#include "host/launch/configurables.h"

#include "common/bytes.h"
#include "common/text.h"
#include "common/tx/tx.h"
#include "host/model/code.h"
#include "host/value/encoding.h"

// Where one configurable's encoded value lies.
struct cell {
    uint64_t offset, size;
    const struct abi_configurable *declared; // NULL with no ABI
};

// The code tells its own layout, whichever profile an ABI comes from. Before its first function,
// a program decodes each configurable in turn, with the size as the second argument and a place on
// the stack as the third. The values lie in that order, after all that the code's hash covers.
static GArray *find_cells(GBytes *code)
{
    const uint8_t *bytes = tx_bytes_data(code);
    size_t size = tx_bytes_size(code);
    const struct register_roles *roles = code_conventions(bytes, size)->registers;
    uint64_t start = code_hashed_size(bytes, size), offset = start;
    GArray *cells = g_array_new(false, false, sizeof(struct cell));
    struct instruction before = {0};
    for (size_t at = 0; at + INSTRUCTION_SIZE <= MIN(start, size); at += INSTRUCTION_SIZE) {
        struct instruction it = {0};
        instruction_decode(load_be32(bytes + at), &it);
        if (it.opcode == OP_MOVE && it.a == roles->locals)
            break;
        if (before.opcode == OP_ADDI && before.a == roles->first_argument - 1 &&
            before.b == REG_ZERO && it.a == roles->first_argument - 2 &&
            offset + before.imm <= size) {
            g_array_append_val(cells, ((struct cell){offset, .size = before.imm}));
            offset += pad_to_word(before.imm);
        }
        before = it;
    }
    return cells;
}

static struct cell *cell_at(const GArray *cells, guint index)
{
    return &g_array_index(cells, struct cell, index);
}

// False unless the ABI's configurables lie as the code's do.
static bool name_cells(GArray *cells, const struct abi *abi)
{
    size_t count = 0;
    const struct abi_configurable *all = abi_configurables(abi, &count);
    uint64_t first = UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        first = MIN(first, all[i].offset);
    for (guint i = 0; count == cells->len && i < count; i++) {
        struct cell *cell = cell_at(cells, i);
        cell->declared = NULL;
        for (size_t j = 0; j < count; j++) {
            if (all[j].offset - first == cell->offset - cell_at(cells, 0)->offset)
                cell->declared = &all[j];
        }
        if (!cell->declared)
            return false;
    }
    return count == cells->len;
}

static const struct cell *find_named(const GArray *cells, const char *name)
{
    for (guint i = 0; i < cells->len; i++) {
        if (g_str_equal(cell_at(cells, i)->declared->name, name))
            return cell_at(cells, i);
    }
    return NULL;
}

bool configurables_have(const struct abi *abi, const char *name)
{
    size_t count = 0;
    const struct abi_configurable *all = abi_configurables(abi, &count);
    for (size_t i = 0; i < count; i++) {
        if (g_str_equal(all[i].name, name))
            return true;
    }
    return false;
}

// Before forc 0.63 a cell has only the size of the source's value, which another variant of an enum
// may exceed.
static bool fill_cell(uint8_t *code, const struct cell *cell, const uint8_t *value, size_t size,
                      GError **error)
{
    if (size > pad_to_word(cell->size))
        return error_fail(error,
                          "the value of %s takes %zu bytes, and this build has room for only %zu",
                          cell->declared->name, size, (size_t)cell->size);
    memset(code + cell->offset, 0, cell->size);
    memcpy(code + cell->offset, value, size);
    return true;
}

// With room for the padding of the last cell.
static GByteArray *copy_code(GBytes *code)
{
    GByteArray *copy = g_byte_array_sized_new((guint)tx_bytes_size(code) + WORD_SIZE);
    return g_byte_array_append(copy, tx_bytes_data(code), (guint)tx_bytes_size(code));
}

static bool fail_layout(GError **error)
{
    return error_fail(error, "the code's configurables do not lie where its ABI says");
}

GBytes *configurables_set(GBytes *code, const struct abi *abi, const char *name, const char *value,
                          const struct id_names *names, GError **error)
{
    g_autoptr(GArray) cells = find_cells(code);
    if (!name_cells(cells, abi) && !fail_layout(error))
        return NULL;
    const struct cell *cell = find_named(cells, name);
    g_autoptr(GBytes) encoded = encode_literal(cell->declared->shape, value, names, error);
    g_autoptr(GByteArray) copy = copy_code(code);
    if (!encoded ||
        !fill_cell(copy->data, cell, tx_bytes_data(encoded), tx_bytes_size(encoded), error))
        return NULL;
    return g_byte_array_free_to_bytes(g_steal_pointer(&copy));
}

// With no ABI of the deployed code, cells of the same sizes are taken for the same configurables.
static bool borrow_names(GArray *theirs, const GArray *ours)
{
    for (guint i = 0; theirs->len == ours->len && i < ours->len; i++) {
        if (cell_at(theirs, i)->size != cell_at(ours, i)->size)
            return false;
        cell_at(theirs, i)->declared = cell_at(ours, i)->declared;
    }
    return theirs->len == ours->len || theirs->len == 0;
}

struct carrier {
    GByteArray *code;
    GBytes *deployed;
    struct value_context *values;
    GString *kept, *fresh; // lists for the account
};

static bool carry_cell(struct carrier *carrier, const struct cell *ours, const struct cell *theirs,
                       GError **error)
{
    const struct abi_configurable *declared = ours->declared;
    const uint8_t *bytes = tx_bytes_data(carrier->deployed) + (theirs ? theirs->offset : 0);
    size_t size = 0;
    struct value *value =
        theirs && g_str_equal(theirs->declared->shape->name, declared->shape->name)
            ? value_decode(carrier->values, declared->shape, bytes, theirs->size, &size)
            : NULL;
    if (!value) {
        g_string_append_printf(carrier->fresh, "%s%s", carrier->fresh->len ? ", " : "",
                               declared->name);
        return true;
    }
    if (size <= ours->size && memcmp(carrier->code->data + ours->offset, bytes, size) == 0)
        return true;
    g_string_append_printf(carrier->kept, "%s%s = ", carrier->kept->len ? ", " : "",
                           declared->name);
    value_format(value, &(struct value_style){.short_ids = true}, carrier->kept);
    return fill_cell(carrier->code->data, ours, bytes, size, error);
}

GBytes *configurables_carry(GBytes *code, const struct abi *abi, GBytes *deployed,
                            const struct abi *deployed_abi, GString *account, GError **error)
{
    g_autoptr(GArray) ours = find_cells(code);
    g_autoptr(GArray) theirs = find_cells(deployed);
    if (!name_cells(ours, abi) && !fail_layout(error))
        return NULL;
    if (ours->len == 0)
        return g_bytes_ref(code);
    if (!(deployed_abi && name_cells(theirs, deployed_abi)) && !borrow_names(theirs, ours))
        return error_null(error, "the deployed code has other configurables than the source, and "
                                 "only its own ABI can tell them apart: give that with --abi "
                                 "ID:FILE, or its project with -e DIR");
    g_autoptr(GByteArray) copy = copy_code(code);
    g_autoptr(value_context) values = value_context_create_empty();
    g_autoptr(GString) kept = g_string_new(NULL);
    g_autoptr(GString) fresh = g_string_new(NULL);
    struct carrier carrier = {copy, deployed, values, kept, fresh};
    for (guint i = 0; i < ours->len; i++) {
        const struct cell *cell = cell_at(ours, i);
        if (!carry_cell(&carrier, cell, find_named(theirs, cell->declared->name), error))
            return NULL;
    }
    if (kept->len > 0)
        g_string_append_printf(account, ", with the deployed %s", kept->str);
    if (fresh->len > 0)
        g_string_append_printf(account, "; the deployed code has no such %s, so the source's holds",
                               fresh->str);
    return g_byte_array_free_to_bytes(g_steal_pointer(&copy));
}
