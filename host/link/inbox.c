#include "host/link/inbox.h"

#include <pb_decode.h>

#include "common/bytes.h"
#include "common/tx/receipt_bytes.h"

enum { MAX_LENGTH_BYTES = 5 };

static void reply_clear(void *element)
{
    struct link_reply *reply = element;
    g_bytes_unref(reply->data);
}

void inbox_init(struct inbox *inbox)
{
    *inbox = (struct inbox){
        .partial = g_byte_array_new(),
        .replies = g_array_new(false, false, sizeof(struct link_reply)),
    };
    g_array_set_clear_func(inbox->replies, reply_clear);
}

void inbox_deinit(struct inbox *inbox)
{
    g_byte_array_unref(inbox->partial);
    g_array_unref(inbox->replies);
    while (inbox->events.length > 0)
        link_event_destroy(g_queue_pop_head(&inbox->events));
    link_event_destroy(inbox->stop);
    g_clear_pointer(&inbox->mappings, g_array_unref);
}

void link_event_destroy(struct link_event *event)
{
    if (!event)
        return;
    g_clear_pointer(&event->stop.hits, g_array_unref);
    g_clear_pointer(&event->stop.mappings, g_array_unref);
    receipt_clear(&event->receipt);
    g_bytes_unref(event->text);
    g_clear_error(&event->error);
    g_free(event);
}

const struct fueldbg_mapping *link_stop_mapping_at(const struct link_stop *stop, uint64_t address)
{
    for (guint i = stop->mappings->len; i-- > 0;) {
        const struct fueldbg_mapping *mapping =
            &g_array_index(stop->mappings, struct fueldbg_mapping, i);
        if (address >= mapping->address && address - mapping->address < mapping->size)
            return mapping;
    }
    return NULL;
}

bool inbox_read_mapping(const fueldbg_Mapping *message, struct fueldbg_mapping *ret)
{
    if (message->id.size != FUELDBG_ID_SIZE || (uint32_t)message->kind > FUELDBG_CODE_LOADED_MEMORY)
        return false;
    *ret = (struct fueldbg_mapping){
        .kind = message->kind,
        .address = message->address,
        .offset = message->offset,
        .size = message->size,
    };
    memcpy(ret->id, message->id.data, FUELDBG_ID_SIZE);
    return true;
}

static struct link_stop *gathering_stop(struct inbox *inbox)
{
    if (!inbox->stop) {
        inbox->stop = g_new0(struct link_event, 1);
        inbox->stop->kind = LINK_STOP;
        inbox->stop->stop.hits = g_array_new(false, false, sizeof(struct link_hit));
        inbox->stop->stop.mappings = g_array_new(false, false, sizeof(struct fueldbg_mapping));
    }
    return &inbox->stop->stop;
}

static bool gather(GArray *parts, const void *part)
{
    return g_array_append_vals(parts, part, 1)->len <= LINK_STOP_PARTS_LIMIT;
}

// Puts those that the agent held back in front.
static bool complete_mappings(struct inbox *inbox, struct link_stop *stop, uint32_t count)
{
    GArray *mappings = stop->mappings;
    guint spared = count - MIN(count, mappings->len);
    if (spared > (inbox->mappings ? inbox->mappings->len : 0) || count > LINK_STOP_PARTS_LIMIT)
        return false;
    stop->old_mappings = spared;
    if (spared > 0)
        g_array_prepend_vals(mappings, inbox->mappings->data, spared);
    g_clear_pointer(&inbox->mappings, g_array_unref);
    inbox->mappings = g_array_ref(mappings);
    return true;
}

// Going backward, each of the traps that share an id tells its own hit.
static bool is_repeated(const GArray *hits, uint32_t id)
{
    return hits->len > 0 && g_array_index(hits, struct link_hit, hits->len - 1).id == id;
}

static bool finish_stop(struct inbox *inbox, const fueldbg_Stop *message)
{
    struct link_stop *stop = gathering_stop(inbox);
    if (message->registers.size != sizeof(stop->registers) ||
        (uint32_t)message->reason > FUELDBG_ENDED || (uint32_t)message->phase > FUELDBG_REJECTED ||
        !complete_mappings(inbox, stop, message->mappings))
        return false;
    stop->reason = (enum fueldbg_reason)message->reason;
    stop->phase = (enum fueldbg_phase)message->phase;
    stop->count = message->count;
    stop->receipts = message->receipts;
    stop->panic_reason = message->panic_reason;
    for (size_t i = 0; i < FUELDBG_REGISTER_COUNT; i++)
        stop->registers[i] = load_be64(message->registers.data + 8 * i);
    g_queue_push_tail(&inbox->events, g_steal_pointer(&inbox->stop));
    return true;
}

static bool take_report(struct inbox *inbox, const fueldbg_Event *message)
{
    g_autoptr(link_event) event = g_new0(struct link_event, 1);
    if (message->which_body == fueldbg_Event_entered_tag) {
        event->kind = LINK_ENTERED;
        if (!inbox_read_mapping(&message->body.entered, &event->mapping))
            return false;
    } else if (message->which_body == fueldbg_Event_receipt_tag) {
        const fueldbg_Receipt *receipt = &message->body.receipt;
        event->kind = LINK_RECEIPT;
        event->index = receipt->index;
        if (!receipt_decode(receipt->encoded.data, receipt->encoded.size, &event->receipt, NULL))
            return false;
    } else {
        event->kind = LINK_PRINTED;
        event->text = g_bytes_new(message->body.printed.text.data, message->body.printed.text.size);
    }
    g_queue_push_tail(&inbox->events, g_steal_pointer(&event));
    return true;
}

static bool take_event(struct inbox *inbox, const fueldbg_Event *message)
{
    switch (message->which_body) {
    case fueldbg_Event_reply_tag: {
        const fueldbg_Reply *from = &message->body.reply;
        struct link_reply reply = {(enum fueldbg_status)from->status,
                                   g_bytes_new(from->data.data, from->data.size)};
        g_array_append_val(inbox->replies, reply);
        return true;
    }
    case fueldbg_Event_hit_tag: {
        const fueldbg_Hit *hit = &message->body.hit;
        return is_repeated(gathering_stop(inbox)->hits, hit->id) ||
               gather(gathering_stop(inbox)->hits,
                      &(struct link_hit){hit->id, hit->hits, hit->faulted});
    }
    case fueldbg_Event_mapping_tag: {
        struct fueldbg_mapping mapping;
        return inbox_read_mapping(&message->body.mapping, &mapping) &&
               gather(gathering_stop(inbox)->mappings, &mapping);
    }
    case fueldbg_Event_stop_tag:
        return finish_stop(inbox, &message->body.stop);
    case fueldbg_Event_entered_tag:
    case fueldbg_Event_receipt_tag:
    case fueldbg_Event_printed_tag:
        return take_report(inbox, message);
    default:
        return true; // a later agent may have more to say
    }
}

static bool take_message(struct inbox *inbox, struct fueldbg_bytes body)
{
    fueldbg_Event message;
    if (!fueldbg_wire_decode(body.data, body.size, fueldbg_Event_fields, &message))
        return false;
    if (inbox->greeted)
        return take_event(inbox, &message);
    inbox->greeted = message.which_body == fueldbg_Event_hello_tag;
    if (inbox->greeted)
        inbox->hello = message.body.hello;
    return inbox->greeted;
}

bool inbox_split(struct fueldbg_bytes *rest, size_t limit, struct fueldbg_bytes *body_ret)
{
    *body_ret = (struct fueldbg_bytes){0};
    size_t seen = MIN(rest->size, MAX_LENGTH_BYTES);
    pb_istream_t stream = pb_istream_from_buffer(rest->data, seen);
    uint32_t length;
    if (!pb_decode_varint32(&stream, &length))
        return seen < MAX_LENGTH_BYTES;
    size_t start = seen - stream.bytes_left;
    if (length > limit || length > rest->size - start)
        return length <= limit;
    *body_ret = (struct fueldbg_bytes){rest->data + start, length};
    *rest = (struct fueldbg_bytes){body_ret->data + length, rest->size - start - length};
    return true;
}

bool inbox_feed(struct inbox *inbox, const uint8_t *data, size_t size, GError **error)
{
    g_byte_array_append(inbox->partial, data, (guint)size);
    struct fueldbg_bytes rest = {inbox->partial->data, inbox->partial->len};
    struct fueldbg_bytes body;
    do {
        if (!inbox_split(&rest, inbox->greeted ? LINK_MESSAGE_LIMIT : LINK_GREETING_LIMIT, &body) ||
            (body.data && !take_message(inbox, body)))
            return error_fail(error, "%s",
                              inbox->greeted ? "the agent sent a malformed or oversized message"
                                             : "what answers there is not a fueldbg agent");
    } while (body.data);
    if (rest.size < inbox->partial->len)
        g_byte_array_remove_range(inbox->partial, 0, (guint)(inbox->partial->len - rest.size));
    return true;
}
