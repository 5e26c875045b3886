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

static cs_status read_span(void *source, cs_span span, double *samples) {
    cs_strain_reader *reader = source;
    for (const cs_strain_run *run = run_holding(reader->strain, span.start);
         cs_span_length(span) > 0; run++) {
        const cs_span seconds = cs_span_overlap(span, run->span);
        CS_TRY(cs_strain_cursor_move(&reader->cursor, run->part));
        CS_TRY(run->part->format->read(&reader->cursor, seconds, samples));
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
