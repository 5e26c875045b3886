#include "app/provenance.h"

cs_status cs_record_provenance(cs_hdf *file, const cs_options *options, cs_provenance provenance) {
    const cs_resolved_option *resolved = cs_options_resolved(options, &provenance.option_count);
    cs_pool pool = {0};
    cs_provenance_option *pairs = NULL;
    CS_TRY(CS_HOST_ARRAY(&pool, pairs, provenance.option_count));
    for (int i = 0; i < provenance.option_count; i++)
        pairs[i] = (cs_provenance_option){resolved[i].name, resolved[i].value};
    provenance.options = pairs;
    const cs_status status = cs_provenance_write(file, &provenance);
    cs_pool_release(&pool);
    return status;
}
