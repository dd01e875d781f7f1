#include "host/link/link.h"

#include "common/bytes.h"
#include "common/token.h"
#include "common/tx/receipt_bytes.h"
#include "common/wire_buffer.h"
#include "host/link/channel.h"
#include "host/link/refusal.h"

// A request whose reply has not been looked at yet.
struct question {
    const char *subject;
    GBytes **result; // for a read
};

struct link {
    GByteArray *outbox; // requests not sent yet
    GArray *questions;  // struct question, for the sent requests and then for those in the outbox
    struct fueldbg_features features;
    GHashTable *trap_sizes; // by id: no less than what those traps take of the agent's memory
    size_t trap_total;
    bool may_be_refused; // one of the queued traps
    uint64_t round_trips;
    uint64_t pauses;
    bool loss_told;
    struct channel channel;
};

// Returns the size of the request.
static size_t queue(struct link *link, const fueldbg_Request *request, GBytes **result)
{
    g_array_append_vals(link->questions, &(struct question){refusal_subject(request), result}, 1);
    return wire_buffer_append(link->outbox, fueldbg_Request_fields, request);
}

static void flush(struct link *link)
{
    channel_send(&link->channel, link->outbox, link->questions->len - link->channel.awaited);
}

static bool take_replies(struct link *link, GError **error)
{
    for (guint i = 0; i < link->questions->len; i++) {
        const struct question *question = &g_array_index(link->questions, struct question, i);
        const struct link_reply *reply =
            &g_array_index(link->channel.inbox.replies, struct link_reply, i);
        if (question->result && reply->status == FUELDBG_OK)
            *question->result = g_bytes_ref(reply->data);
        else if (question->result && reply->status == FUELDBG_UNKNOWN)
            return refusal_explain_unknown(reply->data, error);
        else if (reply->status != (question->result ? FUELDBG_ABSENT : FUELDBG_OK))
            return refusal_explain(reply->status, question->subject, error);
    }
    return true;
}

bool link_commit(struct link *link, GError **error)
{
    if (link->questions->len == 0)
        return !link->channel.lost || error_fail(error, "%s", link->channel.lost->message);
    flush(link);
    link->round_trips++;
    bool ok = channel_wait(&link->channel, error) && take_replies(link, error);
    g_array_set_size(link->questions, 0);
    g_array_set_size(link->channel.inbox.replies, 0);
    link->channel.awaited = 0;
    link->may_be_refused = false;
    return ok;
}

bool link_confirm_traps(struct link *link, GError **error)
{
    return (!link->may_be_refused && !link->channel.lost) || link_commit(link, error);
}

static bool ask(struct link *link, const fueldbg_Request *request, GError **error)
{
    queue(link, request, NULL);
    return link_commit(link, error);
}

static char *find_token(const struct link *link, GError **error)
{
    if (token_from_environment())
        return g_strdup(token_from_environment());
    // A token that belongs to an agent on this machine must not go to another machine.
    unsigned port = channel_local_port(&link->channel);
    char *token = port ? token_load(port, NULL) : NULL;
    if (!token)
        return error_null(error, "its token is not known here; set %s to it", TOKEN_VARIABLE);
    return token;
}

static bool log_in(struct link *link, const char *given_token, GError **error)
{
    const fueldbg_Hello *hello = &link->channel.inbox.hello;
    if (hello->version != FUELDBG_PROTOCOL_VERSION)
        return error_fail(error, "the agent speaks version %u of the protocol, and fueldbg %d",
                          hello->version, FUELDBG_PROTOCOL_VERSION);
    link->features = (struct fueldbg_features){hello->triggers, hello->readable, hello->writable,
                                               hello->rewinds};
    g_autofree char *token = given_token ? g_strdup(given_token) : find_token(link, error);
    if (!token)
        return false;
    if (strlen(token) > FUELDBG_MAX_TOKEN_SIZE)
        return refusal_explain(FUELDBG_DENIED, NULL, error);
    fueldbg_Request request = {.which_body = fueldbg_Request_login_tag,
                               .body.login.token = {(const uint8_t *)token, strlen(token)}};
    return ask(link, &request, error);
}

struct link *link_connect(uv_loop_t *loop, const char *address, const char *token, GError **error)
{
    g_autoptr(link_ptr) link = g_malloc(sizeof(*link));
    memset(link, 0, offsetof(struct link, channel));
    link->outbox = g_byte_array_new();
    link->questions = g_array_new(false, false, sizeof(struct question));
    link->trap_sizes = g_hash_table_new(NULL, NULL);
    channel_init(&link->channel, loop);
    if (!channel_open(&link->channel, address, error) || !log_in(link, token, error)) {
        g_prefix_error(error, "cannot attach to %s: ", address);
        return NULL;
    }
    return g_steal_pointer(&link);
}

void link_destroy(struct link *link)
{
    if (!link)
        return;
    channel_deinit(&link->channel);
    g_byte_array_unref(link->outbox);
    g_array_unref(link->questions);
    g_hash_table_unref(link->trap_sizes);
    g_free(link);
}

bool link_detach(struct link *link, GError **error)
{
    link->loss_told = true; // the agent hangs up, as it should
    return ask(link, &(fueldbg_Request){fueldbg_Request_detach_tag, {.detach = true}}, error);
}

const struct fueldbg_features *link_features(const struct link *link)
{
    return &link->features;
}

uint64_t link_round_trips(const struct link *link)
{
    return link->round_trips;
}

static int compare_ranges(const void *a, const void *b)
{
    const struct link_range *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

static bool is_sorted(const struct link_range *ranges, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (ranges[i].start < ranges[i - 1].start)
            return false;
    }
    return true;
}

// Sorts and merges the ranges in place, into their form on the wire. Returns how many are left.
static size_t pack_ranges(struct link_range *ranges, size_t count)
{
    if (!is_sorted(ranges, count))
        qsort(ranges, count, sizeof(*ranges), compare_ranges);
    size_t packed = 0;
    for (size_t i = 0; i < count;) {
        uint32_t start = ranges[i].start, end = start;
        for (; i < count && ranges[i].start <= end; i++)
            end = MAX(end, ranges[i].end);
        ranges[packed++] = (struct link_range){GUINT32_TO_LE(start), GUINT32_TO_LE(end)};
    }
    return packed;
}

static struct fueldbg_bytes id_view(const uint8_t *id)
{
    return (struct fueldbg_bytes){id, id ? FUELDBG_ID_SIZE : 0};
}

static size_t size_of_traps(const struct link *link, uint32_t id)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(link->trap_sizes, GUINT_TO_POINTER(id)));
}

// The greeting tells which traps the agent is sure to accept.
static void account_for_trap(struct link *link, const struct link_trap *trap, size_t request_size)
{
    const fueldbg_Hello *hello = &link->channel.inbox.hello;
    size_t size = request_size + FUELDBG_TRAP_OVERHEAD;
    link->trap_total += size;
    g_hash_table_insert(link->trap_sizes, GUINT_TO_POINTER(trap->id),
                        GSIZE_TO_POINTER(size_of_traps(link, trap->id) + size));
    link->may_be_refused |=
        trap->id == 0 || !(hello->triggers >> trap->trigger & 1) ||
        trap->trigger == FUELDBG_ON_MEMORY_CHANGE || trap->trigger == FUELDBG_ON_SLOT_CHANGE ||
        request_size > hello->max_request || link->trap_total > hello->trap_memory;
}

void link_set_trap(struct link *link, const struct link_trap *trap)
{
    g_autofree struct link_range *ranges =
        g_memdup2(trap->ranges, trap->range_count * sizeof(*ranges));
    size_t count = pack_ranges(ranges, trap->range_count);
    fueldbg_Request request = {.which_body = fueldbg_Request_set_trap_tag};
    request.body.set_trap = (fueldbg_Trap){
        .id = trap->id,
        .trigger = (fueldbg_Trigger)trap->trigger,
        .skip = trap->skip,
        .code = id_view(trap->code),
        .keys = {trap->keys, trap->key_count * FUELDBG_ID_SIZE},
        .ranges = {(const uint8_t *)ranges, count * sizeof(*ranges)},
        .condition = trap->condition,
    };
    account_for_trap(link, trap, queue(link, &request, NULL));
}

void link_clear_traps(struct link *link, uint32_t id)
{
    // The agent would go through all of its traps.
    if (id && size_of_traps(link, id) == 0)
        return;
    queue(link, &(fueldbg_Request){fueldbg_Request_clear_traps_tag, {.clear_traps = id}}, NULL);
    link->trap_total -= id ? size_of_traps(link, id) : link->trap_total;
    if (id)
        g_hash_table_remove(link->trap_sizes, GUINT_TO_POINTER(id));
    else
        g_hash_table_remove_all(link->trap_sizes);
}

static void queue_pause(struct link *link)
{
    queue(link, &(fueldbg_Request){fueldbg_Request_pause_tag, {.pause = true}}, NULL);
}

bool link_resume(struct link *link, const struct link_resume *resume, GError **error)
{
    uint64_t pauses = link->pauses;
    // The program must not run without a trap that it was meant to have.
    if (link->may_be_refused && !link_commit(link, error))
        return false;
    fueldbg_Resume body = {(fueldbg_Motion)resume->motion,
                           resume->count,
                           resume->mute,
                           resume->profile,
                           resume->least_trap,
                           resume->spares_mappings ? UINT32_MAX : 0};
    queue(link, &(fueldbg_Request){fueldbg_Request_resume_tag, {.resume = body}}, NULL);
    if (link->pauses != pauses)
        queue_pause(link); // the one that came during the commit was too early
    return link_commit(link, error);
}

void link_pause(struct link *link)
{
    link->pauses++;
    queue_pause(link);
    flush(link);
}

static struct link_event *tell_loss(struct link *link)
{
    link->loss_told = true;
    struct link_event *event = g_new0(struct link_event, 1);
    event->kind = LINK_LOST;
    event->error = g_error_copy(link->channel.lost);
    return event;
}

struct link_event *link_take_event(struct link *link)
{
    struct link_event *event = g_queue_pop_head(&link->channel.inbox.events);
    return !event && link->channel.lost && !link->loss_told ? tell_loss(link) : event;
}

struct link_event *link_wait_event(struct link *link)
{
    while (link->channel.inbox.events.length == 0 && !link->channel.lost)
        uv_run(link->channel.loop, UV_RUN_ONCE);
    struct link_event *event = g_queue_pop_head(&link->channel.inbox.events);
    return event ? event : tell_loss(link);
}

static fueldbg_Access access_message(const struct fueldbg_access *access)
{
    bool has_key = access->space == FUELDBG_SPACE_STORAGE || access->space == FUELDBG_SPACE_BALANCE;
    return (fueldbg_Access){
        .space = (fueldbg_Space)access->space,
        .address = access->address,
        .length = access->length,
        .id = id_view(has_key || access->space == FUELDBG_SPACE_CODE ? access->id : NULL),
        .key = id_view(has_key ? access->key : NULL),
    };
}

// Callers index into what they have read, so its size is not taken on trust.
static bool has_its_size(const struct fueldbg_access *access, GBytes *result)
{
    if (!result || access->space > FUELDBG_SPACE_MEMORY)
        return !result || access->space != FUELDBG_SPACE_BALANCE || g_bytes_get_size(result) == 8;
    return g_bytes_get_size(result) == access->length;
}

void link_read_later(struct link *link, const struct fueldbg_access *access, GBytes **result)
{
    *result = NULL;
    queue(link, &(fueldbg_Request){fueldbg_Request_read_tag, {.read = access_message(access)}},
          result);
}

bool link_read_batch(struct link *link, const struct fueldbg_access *accesses, size_t count,
                     GBytes **results, GError **error)
{
    for (size_t i = 0; i < count; i++)
        link_read_later(link, &accesses[i], &results[i]);
    bool ok = link_commit(link, error);
    for (size_t i = 0; ok && i < count; i++) {
        if (!has_its_size(&accesses[i], results[i]))
            ok = error_fail(error, "the agent answered a read with the wrong number of bytes");
    }
    for (size_t i = 0; !ok && i < count; i++)
        g_clear_pointer(&results[i], g_bytes_unref);
    return ok;
}

GBytes *link_read(struct link *link, const struct fueldbg_access *access, GError **error)
{
    GBytes *result;
    if (!link_read_batch(link, access, 1, &result, error) || result)
        return result;
    if (access->space == FUELDBG_SPACE_MEMORY)
        return error_null(error, "cannot read %u bytes at 0x%x: that memory is not allocated",
                          access->length, access->address);
    fueldbg_Request request = {fueldbg_Request_read_tag, {.read = access_message(access)}};
    refusal_explain(FUELDBG_ABSENT, refusal_subject(&request), error);
    return NULL;
}

static bool append_receipt(GArray *receipts, GBytes *encoded, GError **error)
{
    if (!encoded)
        return error_fail(error, "cannot read a receipt that has not been made");
    struct receipt receipt;
    if (!receipt_decode(g_bytes_get_data(encoded, NULL), g_bytes_get_size(encoded), &receipt,
                        error))
        return false;
    g_array_append_val(receipts, receipt);
    return true;
}

bool link_read_receipts(struct link *link, uint32_t first, uint32_t count, GArray *receipts,
                        GError **error)
{
    if (count > UINT16_MAX)
        return error_fail(error, "no transaction has %u receipts", count);
    g_autofree struct fueldbg_access *accesses = g_new(struct fueldbg_access, count);
    g_autofree GBytes **results = g_new(GBytes *, count);
    for (uint32_t i = 0; i < count; i++)
        accesses[i] = (struct fueldbg_access){.space = FUELDBG_SPACE_RECEIPT, .address = first + i};
    bool ok = link_read_batch(link, accesses, count, results, error);
    for (uint32_t i = 0; i < count; i++) {
        ok = ok && append_receipt(receipts, results[i], error);
        g_bytes_unref(results[i]);
    }
    return ok;
}

bool link_write(struct link *link, const struct fueldbg_access *access, const void *data,
                size_t size, GError **error)
{
    fueldbg_Request request = {fueldbg_Request_write_tag, {.write = access_message(access)}};
    request.body.write.data = (struct fueldbg_bytes){data, size};
    return ask(link, &request, error);
}

bool link_write_register(struct link *link, unsigned index, uint64_t value, GError **error)
{
    uint8_t word[8];
    store_be64(word, value);
    struct fueldbg_access access = {.space = FUELDBG_SPACE_REGISTERS, .address = 8 * index};
    return link_write(link, &access, word, sizeof word, error);
}
