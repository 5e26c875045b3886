/* Autogating removes a very loud signal as it does a glitch, but in several detectors at once. */
#include "base/log.h"
#include "base/text.h"
#include "lib/pipeline/detect.h"

enum { TIMES_SHOWN = 5 };
static const double COINCIDENCE_WINDOW = 0.1; /* s */

static cs_status find_coincidences(const cs_detect *detect, cs_pool *pool, cs_intervals *shared) {
    cs_intervals gated[CS_NETWORK_SIZE] = {0};
    for (int d = 0; d < detect->observing.count; d++) {
        cs_strain_gate *gates = NULL;
        int64_t count = 0;
        CS_TRY(cs_detect_load(detect, d, CS_PART_GATES, pool, &gates, &count));
        for (int64_t i = 0; i < count; i++)
            CS_TRY(cs_intervals_add(pool, &gated[d], gates[i].time - COINCIDENCE_WINDOW / 2,
                                    gates[i].time + COINCIDENCE_WINDOW / 2));
        cs_intervals_tidy(&gated[d]);
    }
    return cs_intervals_shared(pool, gated, detect->observing.count, shared);
}

cs_status cs_detect_warn_of_shared_gates(cs_detect *detect) {
    if (detect->request.queue.rank != 0)
        return CS_OK;
    cs_intervals shared = {0};
    CS_TRY(find_coincidences(detect, &detect->pool, &shared));
    const char *times = "";
    for (int64_t i = 0; i < CS_MIN(shared.count, TIMES_SHOWN); i++)
        CS_TRY(cs_text_format(&detect->pool, &times, "%s%s%.2f", times, i > 0 ? ", " : "",
                              (shared.items[i].start + shared.items[i].end) / 2));
    if (shared.count > 0)
        cs_warn("autogating removed GPS %s%s from several detectors at once, which may be a very "
                "loud signal; search round it with --gps-start-time, --gps-end-time and "
                "--autogating-threshold 0",
                times, shared.count > TIMES_SHOWN ? " and more (see /gating)" : "");
    return CS_OK;
}
