#include "host/forc/twins/transfer.h"

static const struct sway_tokens *tokens_of(const struct sway_function *function)
{
    return &function->item->module->tokens;
}

const struct syntax *syntax_around(const struct syntax *outer, uint32_t start, uint32_t end)
{
    for (const struct syntax *node = outer; node;) {
        outer = node;
        for (node = node->child; node && (node->end < end || node->start > start);)
            node = node->next;
    }
    return outer;
}

const struct syntax *transfer_node_of(const struct sway_function *function,
                                      const struct join_place *place)
{
    if (place->at < function->body_start)
        return NULL;
    const struct syntax *named = item_node_at(function->item, place->at);
    if (named && named->callee && (place->evidence == JOIN_CALL || place->evidence == JOIN_PASS))
        return named;
    // A statement's semicolon is no part of its expression.
    uint32_t start = place->range.start, end = place->range.end;
    end -= end > start + 1 && tokens_of(function)->text[end - 1] == ';';
    return syntax_around(function->item->signature->body, start, end);
}

void transfer_to_node(const struct sway_function *function, const struct syntax *node,
                      struct join_place *place)
{
    place->range = (struct join_range){node->start, node->end};
    place->at = node->start;
    for (uint32_t i = sway_call_after(function, node->end - 1);
         node->callee && i < function->call_count && function->calls[i].end == node->end; i++) {
        const struct sway_call *call = &function->calls[i];
        if (call->form != SWAY_CALL_IMPLIED &&
            item_node_at(function->item, call->name_start) == node)
            place->at = call->name_start;
    }
}

// The tokens of a node that a place is counted from: all, or for an asm block those of its lines.
static struct join_range frame_of(const struct sway_function *function, const struct syntax *node,
                                  uint32_t at)
{
    const struct sway_tokens *tokens = tokens_of(function);
    uint32_t first = sway_token_at(tokens, node->start),
             last = sway_token_at(tokens, node->end - 1);
    if (node->kind == SYNTAX_ASM && at > node->start)
        first = MIN(tokens->at[last].partner, last);
    return (struct join_range){first, last + 1};
}

// False unless the place lies in the node, and the same tokens are there in the counterpart.
static bool move_by_tokens(const struct sway_function *from, const struct syntax *node,
                           const struct sway_function *to, const struct syntax *counterpart,
                           struct join_place *place)
{
    const struct sway_tokens *old = tokens_of(from), *new = tokens_of(to);
    bool is_inner = place->at > node->start;
    struct join_range here = frame_of(from, node, place->at),
                      there = frame_of(to, counterpart, counterpart->start + is_inner);
    uint32_t first = sway_token_at(old, place->range.start), at = sway_token_at(old, place->at),
             last = sway_token_at(old, place->range.end - 1);
    uint32_t shift = there.start - here.start;
    if (first + 1 == here.end && last == first) // the closing brace
        shift = there.end - here.end;
    else if (here.end - here.start != there.end - there.start && last != here.start &&
             !(node->kind == SYNTAX_ASM && is_inner))
        return false;
    if (first < here.start || at < first || last < at || last >= here.end ||
        last + shift >= there.end)
        return false;
    place->range = (struct join_range){new->at[first + shift].start, new->at[last + shift].end};
    place->at = new->at[at + shift].start;
    return true;
}

void transfer_place(const struct sway_function *from, const struct syntax *node,
                    const struct sway_function *to, const struct syntax *counterpart,
                    struct join_place *place)
{
    bool is_call = node->callee && item_node_at(from->item, place->at) == node &&
                   (place->evidence == JOIN_CALL || place->evidence == JOIN_PASS);
    if (!is_call && place->range.start < place->range.end &&
        move_by_tokens(from, node, to, counterpart, place))
        return;
    transfer_to_node(to, counterpart, place);
    place->at = is_call ? place->at : counterpart->start;
}
