#include "lib/pipeline/unit_record.h"

_Static_assert(sizeof(cs_unit_record) == 48 && sizeof(cs_trigger) == 40 &&
                   sizeof(cs_timing_row) == 240 && sizeof(cs_strain_gate) == 24 &&
                   sizeof(cs_psd_sketch) == 16408,
               "the checkpoint format has changed: raise its version and update docs/formats.md");

size_t cs_record_item_size(cs_record_part part) {
    static const size_t sizes[CS_PART_COUNT] = {sizeof(cs_trigger), sizeof(cs_timing_row),
                                                sizeof(cs_strain_gate), sizeof(cs_psd_sketch)};
    return sizes[part];
}

size_t cs_record_offset(const cs_unit_record *record, cs_record_part part) {
    size_t offset = sizeof *record;
    for (cs_record_part before = 0; before < part; before++)
        offset += record->counts[before] * cs_record_item_size(before);
    return offset;
}
