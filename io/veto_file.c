#include "io/veto_file.h"

#include "base/log.h"
#include "io/time_spans.h"

cs_status cs_vetoes_apply(cs_pool *pool, const char *path, cs_texts names, cs_singles *detectors,
                          int count) {
    cs_time_spans spans;
    CS_TRY(cs_time_spans_read(pool, path, &spans));
    for (cs_singles *singles = detectors; singles < detectors + count; singles++) {
        cs_intervals vetoed;
        CS_TRY(cs_time_spans_select(pool, &spans, singles->detector, names, &vetoed));
        const double before = cs_intervals_seconds(singles->searched);
        CS_TRY(cs_intervals_subtract(pool, singles->searched, vetoed, &singles->searched));
        cs_note("%s vetoes %g s of %s", path, before - cs_intervals_seconds(singles->searched),
                singles->detector);
    }
    return CS_OK;
}
