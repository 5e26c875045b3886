/* A second in which one part ends and another begins is a part of its own, read from both. */
#include "lib/strain/catalog.h"

/* Each piece takes over where the one before it ends. */
typedef struct {
    const cs_strain_part **pieces;
    int32_t count;
} join;

/* The state is a cursor on the pieces. */
static cs_status move_to_piece(const cs_strain_cursor *cursor, int32_t index) {
    cs_strain_cursor *inner = cursor->state;
    inner->threads = cursor->threads;
    return cs_strain_cursor_move(inner, ((const join *)cursor->part->object)->pieces[index]);
}

static cs_status rule_out(cs_strain_cursor *cursor, const char *quality_flags, cs_span seconds,
                          uint8_t *states) {
    for (int32_t i = 0; i < ((const join *)cursor->part->object)->count; i++) {
        CS_TRY(move_to_piece(cursor, i));
        CS_TRY(cs_strain_cursor_rule_out(cursor->state, quality_flags, seconds, states));
    }
    return CS_OK;
}

static cs_status read_samples(cs_strain_cursor *cursor, int64_t first, int64_t count,
                              double *samples) {
    const join *self = cursor->part->object;
    int64_t next = cursor->part->first_sample + first;
    const int64_t end = next + count;
    for (int32_t i = 0; i < self->count; i++) {
        const cs_strain_part *piece = self->pieces[i];
        const int64_t taken = CS_MIN(piece->end_sample, end) - next;
        if (taken <= 0)
            continue;
        CS_TRY(move_to_piece(cursor, i));
        CS_TRY(piece->format->read(cursor->state, next - piece->first_sample, taken, samples));
        samples += taken;
        next += taken;
    }
    return CS_OK;
}

static void close_pieces(cs_strain_cursor *cursor) {
    cs_strain_cursor_move(cursor->state, NULL);
}

static const cs_strain_format format = {sizeof(cs_strain_cursor), NULL, rule_out, read_samples,
                                        close_pieces};

/* Goes through the parts once, in order of time. */
typedef struct {
    const cs_strain_part *next, *end;
    const cs_strain_part *furthest; /* of those before `next` */
} part_walk;

/* Of the parts that hold the sample, the one that lasts longest; or NULL. */
static const cs_strain_part *part_holding(part_walk *walk, int64_t sample) {
    for (; walk->next < walk->end && walk->next->first_sample <= sample; walk->next++)
        if (!walk->furthest || walk->next->end_sample > walk->furthest->end_sample)
            walk->furthest = walk->next;
    return walk->furthest && walk->furthest->end_sample > sample ? walk->furthest : NULL;
}

static cs_status join_second(cs_strain *strain, part_walk *walk, int64_t second, int32_t rate) {
    join found = {0};
    for (int64_t sample = second * rate; sample < (second + 1) * rate;) {
        const cs_strain_part *piece = part_holding(walk, sample);
        if (!piece)
            return CS_OK;
        CS_TRY(CS_GROW_HOST_ARRAY(&strain->pool, found.pieces, found.count + 1));
        found.pieces[found.count++] = piece;
        sample = piece->end_sample;
    }
    if (found.count < 2)
        return CS_OK;
    join *kept;
    CS_TRY(CS_HOST_ARRAY(&strain->pool, kept, 1));
    *kept = found;
    cs_strain_part *part = &strain->parts[strain->part_count++];
    *part = (cs_strain_part){.name = found.pieces[found.count - 1]->name,
                             .format = &format,
                             .object = kept,
                             .channel = found.pieces[0]->channel};
    return cs_strain_part_set_times(part, (double)second, 1.0 / rate, rate);
}

cs_status cs_strain_add_joins(cs_strain *strain) {
    const cs_strain_part *parts = strain->contents.parts;
    part_walk walk = {.next = parts, .end = parts + strain->contents.part_count};
    int64_t done = INT64_MIN;
    for (const cs_strain_part *part = parts; part < walk.end; part++) {
        const int64_t second = cs_second_of(part->first_sample, part->rate);
        if (second < part->span.start && second > done) {
            CS_TRY(join_second(strain, &walk, second, part->rate));
            done = second;
        }
    }
    return CS_OK;
}
