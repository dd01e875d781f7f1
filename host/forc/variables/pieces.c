// Values that have no place as a whole: they had one earlier, or their fields have.
#include "host/forc/variables/query.h"

struct gathering {
    struct query *query;
    struct symbol *symbol;
    struct piece pieces[PIECE_LIMIT];
    uint32_t count;
};

static bool add_piece(struct gathering *gathering, uint32_t offset, uint32_t size)
{
    struct query *query = gathering->query;
    struct piece piece = {.moment = PIECE_NOW};
    query->size = size;
    query->tense = QUERY_NOW;
    if (!query_symbol(query, gathering->symbol, offset, &piece.place)) {
        query->tense = QUERY_PAST;
        query->moment = IR_NONE;
        if (!query_symbol(query, gathering->symbol, offset, &piece.place))
            return false;
        if (location_has_base(&piece.place) && query->moment != IR_NONE)
            piece.moment = query->moment * INSTRUCTION_SIZE;
    }
    piece.place.start = offset;
    piece.place.end = offset + size;
    if (gathering->count == PIECE_LIMIT)
        return false;
    gathering->pieces[gathering->count++] = piece;
    return true;
}

static bool gather(struct gathering *gathering, uint32_t index, uint32_t offset);

static bool gather_member(struct gathering *gathering, const struct type *type, uint64_t number,
                          uint32_t offset)
{
    const struct type_member *member =
        type_member_at(gathering->query->locator->recovery->table, type, (uint32_t)number);
    return gather(gathering, member->type, offset + member->offset);
}

// If the variant is known here, only its payload is needed.
static bool gather_enum(struct gathering *gathering, const struct type *type, uint32_t offset)
{
    if (!add_piece(gathering, offset, WORD_SIZE))
        return false;
    const struct location *tag = &gathering->pieces[gathering->count - 1].place;
    if (tag->kind == LOCATION_CONSTANT)
        return tag->operand < type->member_count &&
               gather_member(gathering, type, tag->operand, offset);
    return type->size == WORD_SIZE ||
           add_piece(gathering, offset + WORD_SIZE, type->size - WORD_SIZE);
}

static bool gather(struct gathering *gathering, uint32_t index, uint32_t offset)
{
    const struct variable_table *table = gathering->query->locator->recovery->table;
    // A search may add types to the table, and so move them.
    const struct type type = *variable_table_type(table, index);
    if (type.size == 0 || add_piece(gathering, offset, type.size))
        return true;
    if (type.kind == TYPE_ENUM)
        return gather_enum(gathering, &type, offset);
    bool is_array = type.kind == TYPE_ARRAY;
    uint32_t count = is_array ? type.count : type.member_count;
    for (uint32_t i = 0; i < count; i++) {
        if (is_array ? !gather(gathering, type.element, offset + i * (type.size / count))
                     : !gather_member(gathering, &type, i, offset))
            return false;
    }
    return count > 0;
}

bool query_pieces(struct query *query, struct symbol *symbol, uint32_t type,
                  struct location *location_ret)
{
    struct recovery *recovery = query->locator->recovery;
    struct gathering gathering;
    gathering.query = query;
    gathering.symbol = symbol;
    gathering.count = 0;
    if (!symbol || !gather(&gathering, type, 0))
        return false;
    size_t size = gathering.count * sizeof *gathering.pieces;
    g_autoptr(GBytes) list = g_bytes_new(gathering.pieces, size);
    uint32_t kept = GPOINTER_TO_UINT(g_hash_table_lookup(recovery->piece_lists, list));
    if (!kept) {
        kept = variable_table_add_bytes(recovery->table, gathering.pieces, size);
        g_hash_table_insert(recovery->piece_lists, g_steal_pointer(&list), GUINT_TO_POINTER(kept));
    }
    *location_ret =
        (struct location){.kind = LOCATION_PIECES, .offset = gathering.count, .operand = kept};
    return true;
}
