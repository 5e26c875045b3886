#include <stdlib.h>

#include "lib/condition/conditioner.h"
#include "lib/strain/catalog.h"

struct cs_strain_reader {
    const cs_strain *strain;
    cs_strain_cursor cursor;
    cs_conditioner *conditioner;
};

static const cs_strain_run *run_holding(const cs_strain *strain, int64_t second) {
    int32_t low = 0, high = strain->good_count - 1;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        if (strain->good[middle].span.end <= second)
            low = middle + 1;
        else
            high = middle;
    }
    return &strain->good[low];
}

/* The samples must be those that the survey saw, on whichever rank. */
static cs_status check_unchanged(const cs_strain_cursor *cursor, cs_span seconds,
                                 const double *samples) {
    const cs_strain_part *part = cursor->part;
    const uint32_t *checksums = part->checksums + (seconds.start - part->used.start);
    const int64_t count = cs_span_length(seconds);
    int64_t changed = count;
#pragma omp parallel for num_threads(cursor->threads) reduction(min : changed) if (count > 1)
    for (int64_t i = 0; i < count; i++)
        if (cs_second_checksum(samples + i * part->rate, part->rate) != checksums[i])
            changed = CS_MIN(changed, i);
    return changed == count ? CS_OK
                            : cs_fail(CS_BAD_INPUT, "GPS second %lld now holds other samples",
                                      (long long)(seconds.start + changed));
}

/* A constant second has no state of its own for being too large, so its first sample tells. */
static cs_status check_size(const cs_strain *strain, const cs_strain_part *part, cs_span seconds,
                            const double *samples) {
    const double largest = cs_largest_strain(strain);
    for (int64_t second = seconds.start; second < seconds.end; second++, samples += part->rate)
        if (part->states[second - part->used.start] == CS_SECOND_TOO_LARGE ||
            fabs(samples[0]) > largest)
            return cs_fail(CS_BAD_INPUT,
                           "%s: GPS second %lld holds values beyond %g, which cannot be strain; "
                           "check --channel-name, or divide them with --normalize-strain",
                           part->name, (long long)second, largest);
    return CS_OK;
}

static cs_status read_again(cs_strain_cursor *cursor, const cs_strain_part *part, cs_span seconds,
                            double *samples) {
    CS_TRY(cs_strain_cursor_move(cursor, part));
    CS_TRY(cs_strain_cursor_read(cursor, seconds, samples));
    return check_unchanged(cursor, seconds, samples);
}

static cs_status read_span(void *source, cs_span span, double *samples) {
    cs_strain_reader *reader = source;
    for (const cs_strain_run *run = run_holding(reader->strain, span.start);
         cs_span_length(span) > 0; run++) {
        const cs_span seconds = cs_span_overlap(span, run->span);
        const cs_status status = read_again(&reader->cursor, run->part, seconds, samples);
        if (status == CS_BAD_INPUT)
            return cs_fail(status, "%s changed during the run (%s); put it back, or start afresh",
                           run->part->name, cs_error_message());
        CS_TRY(status);
        CS_TRY(check_size(reader->strain, run->part, seconds, samples));
        samples += cs_span_length(seconds) * run->part->rate;
        span.start = seconds.end;
    }
    return CS_OK;
}

cs_status cs_strain_reader_create(const cs_strain *strain, cs_device *device,
                                  const cs_chunk_hooks *hooks, cs_strain_reader **reader) {
    cs_strain_reader *created = *reader = calloc(1, sizeof *created);
    if (!created)
        return cs_fail(CS_FAILED, "out of host memory");
    created->strain = strain;
    created->cursor.threads = device->threads;
    const cs_conditioning conditioning = {.settings = &strain->options->condition,
                                          .input_rate = strain->parts[0].rate,
                                          .read = read_span,
                                          .source = created,
                                          .psd = strain->plan.psd,
                                          .gates = strain->plan.file_gates,
                                          .gate_count = strain->plan.file_gate_count,
                                          .hooks = hooks ? *hooks : (cs_chunk_hooks){0}};
    return cs_conditioner_create(device, &conditioning, &created->conditioner);
}

void cs_strain_reader_destroy(cs_strain_reader *reader) {
    if (!reader)
        return;
    cs_strain_cursor_move(&reader->cursor, NULL);
    cs_conditioner_destroy(reader->conditioner);
    free(reader);
}

cs_status cs_strain_read_chunk(cs_strain_reader *reader, const cs_chunk_layout *layout,
                               cs_chunk *chunk, cs_stage_times *times) {
    return cs_conditioner_run(reader->conditioner, layout, chunk, times);
}
