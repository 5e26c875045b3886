/* What a search keeps of its strain. */
#include "io/provenance.h"
#include "io/psd_file.h"
#include "io/strain.h"
#include "lib/condition/segments.h"

uint64_t cs_strain_plan_hash(const cs_strain_options *options, const cs_strain_plan *plan) {
    uint64_t hash = 0;
    for (int32_t i = 0; i < plan->chunk_count; i++) {
        const cs_span spans[] = {plan->chunks[i].data, plan->chunks[i].analysed};
        hash = cs_hash_bytes(spans, sizeof spans, hash);
    }
    if (plan->file_gate_count > 0)
        hash =
            cs_hash_bytes(plan->file_gates, plan->file_gate_count * sizeof *plan->file_gates, hash);
    if (plan->psd)
        hash = cs_hash_bytes(plan->psd, cs_segment_bins(&options->condition) * sizeof *plan->psd,
                             hash);
    return hash;
}

cs_status cs_strain_write_psd(const cs_strain_options *options, const cs_chunk *chunk) {
    const int64_t bins = cs_segment_bins(&options->condition);
    if (!options->psd_output || chunk->psd_count == 0)
        return CS_OK;
    return cs_psd_file_write(options->psd_output,
                             chunk->inverse_psds + (chunk->psd_count - 1) * bins, bins,
                             1.0 / options->condition.segment_length);
}
