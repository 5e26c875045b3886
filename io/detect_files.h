/* What a network search reads and writes, for the program and for the public library. */
#ifndef CS_IO_DETECT_FILES_H
#define CS_IO_DETECT_FILES_H

#include "io/hdf.h"
#include "io/strain.h"
#include "lib/pipeline/detect.h"

/* The detectors that have strain in the time asked for, less their vetoes. *detector_count is that
 * of `files`, and becomes that of `inputs`. */
cs_status cs_detect_inputs_make(cs_pool *pool, const cs_detect_options *given,
                                cs_detector_files *files, cs_detect_input inputs[CS_NETWORK_SIZE],
                                int *detector_count);

/* The request's population and injections. */
cs_status cs_detect_sources_read(cs_pool *pool, const cs_detect_options *given,
                                 cs_detect_request *request);

/* All of a candidate file but its provenance and timing. */
cs_status cs_detect_write(cs_hdf *file, const cs_detect *detect, const cs_candidates *result,
                          cs_pool *pool);

/* From the finished candidate file, if --report asks for one. */
cs_status cs_detect_write_report(const cs_detect *detect, cs_pool *pool);

#endif
