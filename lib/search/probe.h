/* Exact values of a few templates at any times, in one segment of each of several detectors. */
#ifndef CS_LIB_SEARCH_PROBE_H
#define CS_LIB_SEARCH_PROBE_H

#include "kernels/search.h"
#include "lib/condition/chunk.h"
#include "lib/search/settings.h"

enum { CS_PROBE_SITES = 3 };

typedef struct cs_probe cs_probe;

/* About the device memory for so many sites and templates. */
size_t cs_probe_memory(const cs_search_settings *settings, int sites, int32_t templates);

/* Destroy *probe after a failure too. */
cs_status cs_probe_create(cs_device *device, const cs_search_settings *settings, cs_probe **probe);
void cs_probe_destroy(cs_probe *probe);

/* At least one. They become the table's members, in order, and stay valid until the next call. */
cs_status cs_probe_load_templates(cs_probe *probe, const cs_template *templates, int32_t count,
                                  const cs_template_table **table);

/* After the templates. Stores each one's sigma^2 in the host array `sigmasq`. */
cs_status cs_probe_load_segment(cs_probe *probe, int site, const cs_chunk *chunk, int32_t segment,
                                float *sigmasq);

/* Completes points on the host that have only a member and a position, which counts from the
 * segment's analyse_begin and may lie in its pads. `vetoes` adds both chi-squareds. */
cs_status cs_probe_evaluate(cs_probe *probe, int site, bool vetoes, cs_point *points,
                            int64_t count);

#endif
