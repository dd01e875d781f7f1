#include "host/engine/past.h"

#include "common/bytes.h"
#include "host/engine/detour.h"
#include "host/engine/internal.h"

enum { SIGHTING_LIMIT = 4096 };

struct reading {
    struct location place;
    uint8_t *bytes;
};

// The last run of an instruction, as seen from any moment after `count` and up to `checked`.
struct last_run {
    const struct code *code;
    uint64_t fp;
    uint32_t address;
    uint64_t count, checked;
    GArray *readings;
};

struct past {
    GHashTable *sightings;
};

static guint sighting_hash(const void *key)
{
    const struct last_run *sighting = key;
    return sighting->address * 31 + (guint)sighting->fp;
}

static gboolean sighting_equal(const void *left, const void *right)
{
    const struct last_run *a = left, *b = right;
    return a->code == b->code && a->fp == b->fp && a->address == b->address;
}

static void reading_clear(void *reading)
{
    g_free(((struct reading *)reading)->bytes);
}

static void sighting_destroy(void *sighting)
{
    g_array_unref(((struct last_run *)sighting)->readings);
    g_free(sighting);
}

struct past *past_create(void)
{
    struct past *past = g_new(struct past, 1);
    past->sightings = g_hash_table_new_full(sighting_hash, sighting_equal, sighting_destroy, NULL);
    return past;
}

void past_destroy(struct past *past)
{
    g_hash_table_unref(past->sightings);
    g_free(past);
}

void past_forget(struct past *past)
{
    g_hash_table_remove_all(past->sightings);
}

// One trip, for all the questions about a frame.
struct trip {
    struct session *session;
    const struct frame *frame;
    const struct past_question *questions;
    size_t count;
    uint64_t now;
};

static struct last_run key_of(const struct trip *trip, uint32_t address)
{
    return (struct last_run){trip->frame->code, trip->frame->registers.values[REG_FP],
                             .address = address};
}

static struct last_run *find_sighting(const struct trip *trip, uint32_t address)
{
    struct last_run key = key_of(trip, address);
    struct last_run *sighting = g_hash_table_lookup(trip->session->past->sightings, &key);
    return sighting && sighting->count < trip->now ? sighting : NULL;
}

static const struct reading *find_reading(const struct last_run *sighting,
                                          const struct location *place)
{
    for (guint i = 0; sighting && i < sighting->readings->len; i++) {
        const struct reading *reading = &g_array_index(sighting->readings, struct reading, i);
        if (memcmp(&reading->place, place, sizeof *place) == 0)
            return reading;
    }
    return NULL;
}

// The earliest moment at which its instruction may have run unseen: 0 if it is still to be found.
static uint64_t unseen_from(const struct trip *trip, const struct piece *piece)
{
    const struct last_run *sighting = find_sighting(trip, piece->moment);
    return find_reading(sighting, &piece->place) ? sighting->checked : 0;
}

// The session stands before one of the instructions.
static void take_sighting(const struct trip *trip)
{
    struct session *session = trip->session;
    const struct link_stop *stop = session_stop(session);
    struct registers registers = {.known = UINT64_MAX};
    memcpy(registers.values, stop->registers, sizeof registers.values);
    uint32_t address = (uint32_t)(stop->registers[REG_PC] - trip->frame->base);
    struct last_run *sighting = find_sighting(trip, address);
    if (!sighting || sighting->count != stop->count) {
        struct last_run key = key_of(trip, address);
        sighting = g_memdup2(&key, sizeof key);
        sighting->count = stop->count;
        sighting->readings = g_array_new(false, false, sizeof(struct reading));
        g_array_set_clear_func(sighting->readings, reading_clear);
        g_hash_table_add(session->past->sightings, sighting);
    }
    sighting->checked = MAX(sighting->checked, trip->now);
    for (size_t i = 0; i < trip->count; i++) {
        const struct piece *piece = &trip->questions[i].piece;
        if (piece->moment != address || find_reading(sighting, &piece->place))
            continue;
        g_autofree uint8_t *bytes = g_malloc(piece->place.end - piece->place.start);
        if (session_read_place(session, &registers, &piece->place, bytes))
            g_array_append_vals(sighting->readings,
                                &(struct reading){piece->place, g_steal_pointer(&bytes)}, 1);
    }
}

// Goes back from one instruction to the next. For those that were seen at an earlier stop, it goes
// only as far as that stop, to be sure that they have not run again.
static void travel(const struct trip *trip, uint64_t *floors)
{
    g_autoptr(detour) detour = detour_begin(trip->session);
    while (detour) {
        g_autoptr(GArray) ranges = ranges_create();
        uint64_t floor = 0;
        for (size_t i = 0; i < trip->count; i++) {
            if (floors[i] < trip->now) {
                ranges_add(ranges, trip->questions[i].piece.moment);
                floor = MAX(floor, floors[i]);
            }
        }
        enum detour_result result = detour_back_since(
            detour, trip->frame, (struct link_range *)ranges->data, ranges->len, floor);
        if (result == DETOUR_GAVE_UP || (result == DETOUR_NEVER && floor == 0))
            return;
        if (result == DETOUR_ARRIVED)
            take_sighting(trip);
        uint64_t reached = session_stop(trip->session)->registers[REG_PC] - trip->frame->base;
        for (size_t i = 0; i < trip->count; i++) {
            uint32_t address = trip->questions[i].piece.moment;
            if (result == DETOUR_ARRIVED ? address != reached : floors[i] != floor)
                continue;
            floors[i] = trip->now;
            struct last_run *sighting = find_sighting(trip, address);
            sighting->checked = MAX(sighting->checked, trip->now);
        }
    }
}

void past_answer(struct session *session, const struct frame *frame,
                 struct past_question *questions, size_t count)
{
    if (g_hash_table_size(session->past->sightings) > SIGHTING_LIMIT)
        past_forget(session->past);
    struct trip trip = {session, frame, questions, count, session_stop(session)->count};
    g_autofree uint64_t *floors = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        floors[i] = unseen_from(&trip, &questions[i].piece);
    travel(&trip, floors);
    for (size_t i = 0; i < count; i++) {
        const struct location *place = &questions[i].piece.place;
        const struct last_run *sighting = find_sighting(&trip, questions[i].piece.moment);
        const struct reading *reading = find_reading(sighting, place);
        questions[i].is_answered = reading && sighting->checked >= trip.now;
        if (!questions[i].is_answered)
            continue;
        questions[i].count = sighting->count;
        if (questions[i].bytes)
            memcpy(questions[i].bytes, reading->bytes, place->end - place->start);
    }
}
